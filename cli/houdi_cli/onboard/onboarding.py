"""The whole of `houdi onboard`, with questions or without."""

import os
import sys
import time
from pathlib import Path

from houdi.channels.telegram.client import Client
from houdi.chats.channel import SendError
from houdi.features.doctor.probe import UNREACHABLE
from houdi.models.providers import PROVIDERS
from houdi.roster.people import owner_account
from houdi_cli.errors import Problem
from houdi_cli.home import ServerNote, all_sections, home_of, load_settings, on_this_machine, open_services
from houdi_cli.hosting import service
from houdi_cli.onboard import wizard
from houdi_cli.onboard.setup import Setup, check_credential, in_words
from houdi_cli.progress import tell
from houdi_common.sections import variables_of
from houdi_common.settings import anchored

_CHANNEL_TOKENS = ("TELEGRAM_BOT_TOKEN", "WHATSAPP_ACCESS_TOKEN", "SLACK_BOT_TOKEN")
_GREETING = "¡Hola! Soy Houdi, y ya quedé configurado. {} Prueba con «¿cuánto disco queda?» o con /help."


def onboard(*, yes: bool, accept_risk: bool, advanced: bool, mode: str | None) -> None:
    setup = Setup(load_settings())
    if yes:
        _unattended(setup, accept_risk=accept_risk)
    else:
        _guided(setup, accept_risk=accept_risk, advanced=advanced)
    if wrong := setup.wrong():
        raise Problem("\n".join([*wrong, f"Corrígelo en {setup.path}."]))
    print(f"Guardé la configuración en {setup.path}; solo tu usuario puede leerla.", flush=True)
    mode = mode or ("none" if yes else wizard.how_to_run(setup))
    if mode == "aws":
        from houdi_cli.deploy.deploying import Options, deploy

        deploy(setup.settings, Options())
    elif mode != "none":
        unit = service.Unit(service.what_to_run(setup.settings), mode)
        service.install(setup.settings, unit)
        print(f"Houdi quedó en marcha como {unit.name}. Su registro: {unit.logs_command}")
    already_up = ServerNote(home_of(setup.settings)).read() is not None
    _greet(setup, running=mode != "none" or already_up)
    if mode == "none" and already_up:
        print("Houdi ya está en marcha. Para que tome los cambios, reinícialo o envíale /selfrestart.")
    elif mode == "none":
        print(f"Inícialo con «houdi {service.what_to_run(setup.settings)}», o conversa aquí mismo con «houdi chat».")
    print("Si algo no anda, «houdi doctor» dice qué y cómo arreglarlo.")


def _from_environment(setup: Setup) -> dict[str, str]:
    """A service will not inherit this shell's variables, so they go into the file."""
    names = variables_of(all_sections()).keys() & os.environ.keys() - {"HOUDI_HOME"}
    return anchored({name: setup.get(name) for name in sorted(names)}, Path.cwd())


def _guided(setup: Setup, *, accept_risk: bool, advanced: bool) -> None:
    if not sys.stdin.isatty():
        raise Problem("El asistente necesita una terminal. Sin ella: houdi onboard --yes --accept-risk")
    tell(wizard.RISK)
    if not (accept_risk or wizard.confirm("¿Seguimos?", default=False)):
        raise Problem("No cambié nada.")
    setup.save(**_from_environment(setup))
    setup.drop_retired_models(time.time())
    wizard.repair(setup)
    wizard.telegram(setup)
    wizard.model(setup)
    wizard.profile(setup)
    if advanced:
        wizard.advanced(setup)


def _unattended(setup: Setup, *, accept_risk: bool) -> None:
    if not accept_risk:
        raise Problem(f"{wizard.RISK}\nCon --yes hace falta --accept-risk. No cambié nada.")
    if wrong := setup.wrong():
        raise Problem("\n".join([*wrong, "No cambié nada."]))
    models = [p.key_variable for p in PROVIDERS if p.is_configured(setup.settings)]
    credentials = [*filter(setup.get, _CHANNEL_TOKENS), *models]
    if not credentials:
        raise Problem(
            "Faltan TELEGRAM_BOT_TOKEN y TELEGRAM_ALLOWED_USER_IDS, o al menos la clave de un modelo. Defínelos en el "
            "entorno o en .env. No cambié nada."
        )
    if setup.get("TELEGRAM_BOT_TOKEN") and not (setup.get("TELEGRAM_ALLOWED_USER_IDS") or setup.get("HOUDI_OWNER")):
        raise Problem("Falta TELEGRAM_ALLOWED_USER_IDS, con tu id numérico; sin --yes lo averiguo yo. No cambié nada.")
    for name in credentials:
        if found := check_credential(setup.settings, name):
            if found.level == "failure" and found.text != UNREACHABLE:
                raise Problem(f"{in_words(found)} No cambié nada.")
            tell(in_words(found))
    setup.save(**_from_environment(setup))
    setup.drop_retired_models(time.time())


def _greet(setup: Setup, *, running: bool) -> None:
    channel, _, id_ = owner_account(setup.settings).partition(":")
    if channel != "telegram" or not setup.get("TELEGRAM_BOT_TOKEN"):
        return
    text = _GREETING.format("Ya puedes escribirme." if running else "Te respondo apenas me inicies con «houdi up».")
    try:
        Client(open_services(on_this_machine(setup.settings))).call("sendMessage", {"chat_id": int(id_), "text": text})
    except SendError as error:
        tell(f"No pude enviarte el mensaje de prueba ({error}). Abre el chat con tu bot y toca Iniciar.")
    else:
        print("Te envié un mensaje de prueba por Telegram.")
