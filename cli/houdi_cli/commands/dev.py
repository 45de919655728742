"""`houdi dev`."""

import click

from houdi_cli.errors import Problem


@click.command("dev")
def command() -> None:
    """Como up, pero sobre AWS emulado en este equipo."""
    from houdi_cli import server
    from houdi_cli.home import load_settings, on_this_machine, start_logging, warn_of_typos

    settings = on_this_machine(load_settings())
    start_logging(settings, "WARNING")
    warn_of_typos(settings)
    try:
        from houdi_cli.dev.cloud import emulated
    except ModuleNotFoundError as error:
        advice = 'Instala el extra desde la carpeta del proyecto: pip install ".[dev]"'
        raise Problem(f"«houdi dev» necesita {error.name}. {advice}") from None
    with server.claimed(settings, "moto") as listener, emulated(settings) as gateway:
        server.serve(gateway, listener)
