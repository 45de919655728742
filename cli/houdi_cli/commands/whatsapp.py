"""`houdi whatsapp`."""

import click


@click.group("whatsapp")
def command() -> None:
    """Conecta una cuenta de WhatsApp Business."""


@command.command("subscribe")
def subscribe() -> None:
    """Suscribe tu app de Meta a la cuenta; sin eso, no llega ningún mensaje."""
    from houdi.features.doctor import whatsapp
    from houdi_cli.errors import Problem
    from houdi_cli.home import load_settings
    from houdi_cli.onboard.setup import in_words

    settings = load_settings()
    if "WHATSAPP_ACCESS_TOKEN" not in settings.variables:
        raise Problem("Falta WHATSAPP_ACCESS_TOKEN. Ponlo en .env, o ejecuta «houdi onboard».")
    found = whatsapp.subscribe(settings)
    if found.level != "ok":
        raise Problem(in_words(found))
    print(in_words(found))
