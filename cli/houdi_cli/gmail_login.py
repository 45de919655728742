"""The OAuth consent, from a terminal. Its answer comes to a loopback port, or is pasted from another machine."""

import os
import re
import sys
from pathlib import Path

import click
import httpx

from houdi.base.errors import Refusal
from houdi.features.gmail.oauth import Consent
from houdi.features.gmail.settings import GmailSettings
from houdi_cli.errors import Problem
from houdi_cli.home import home_of, load_settings
from houdi_cli.redirect import HOW_TO_PASTE, Redirect
from houdi_common.causes import cause_of
from houdi_common.files import write_atomically
from houdi_common.limits import gmail as limits
from houdi_common.settings import InstallSettings, Settings, read_env_file, read_text

_SETUP = """Necesitas un cliente OAuth propio. Se crea una sola vez, en https://console.cloud.google.com:
  1. Habilita la API de Gmail en un proyecto.
  2. Configura la pantalla de consentimiento y publica la app.
  3. Crea un cliente OAuth de tipo «App de escritorio»."""
_INSTRUCTIONS = """Abre este enlace y acepta con tu cuenta de Gmail:

{url}

{how_to_paste}
Ojo: mientras tu app de Google Cloud esté «En prueba», el permiso vence a los 7 días."""


def log_in(*, port: int, open_browser: bool) -> None:
    settings = _with_client(load_settings())
    gmail = settings(GmailSettings)
    consent, answer = _consent(gmail, port, open_browser)
    try:
        with httpx.Client() as http:
            token = consent.redeem(http, answer)
    except Refusal as refusal:
        raise Problem(str(refusal).replace("`", "")) from None
    values = {
        "ENABLE_GMAIL_ACCOUNT": "true",
        "GMAIL_CLIENT_ID": gmail.gmail_client_id or "",
        "GMAIL_CLIENT_SECRET": gmail.gmail_client_secret or "",
        "GMAIL_REFRESH_TOKEN": token,
    }
    nearer = Path(".env").absolute()
    path = nearer if values.keys() & read_env_file(nearer).keys() else home_of(settings) / ".env"
    _save(path, values)
    print(f"Gmail quedó conectado. Guardé el permiso en {path}. Reinicia Houdi y compruébalo con /gmail status.")
    for name, value in values.items():
        if os.environ.get(name, "").strip() not in ("", value):
            print(f"Ojo: la variable de entorno {name} tiene otro valor y manda sobre ese archivo. Quítala.")
    if settings(InstallSettings).houdi_stack:
        print("Tu stack de AWS no lee ese archivo: copia esos cuatro ajustes a su configuración.")


def _with_client(settings: Settings) -> Settings:
    missing = [name for name in settings(GmailSettings).missing if name != "GMAIL_REFRESH_TOKEN"]
    if not missing:
        return settings
    if not sys.stdin.isatty():
        raise Problem(f"{_SETUP}\nDespués pon {' y '.join(missing)} en {home_of(settings) / '.env'} y repite esto.")
    click.echo(_SETUP, err=True)
    typed = {name: click.prompt(name, hide_input=name.endswith("SECRET"), err=True) for name in missing}
    return _with_client(settings.replace(**{name: value.strip(" \"'") for name, value in typed.items()}))


def _consent(settings: GmailSettings, port: int, open_browser: bool) -> tuple[Consent, dict[str, str]]:
    try:
        redirect = Redirect(port)
    except OSError as error:
        raise Problem(f"No puedo escuchar en el puerto {port}: {cause_of(error)}. Elige otro con --port.") from None
    with redirect:
        consent = Consent(settings, redirect.origin)
        address = redirect.ask(
            _INSTRUCTIONS.format(url=consent.url, how_to_paste=HOW_TO_PASTE),
            consent.answer_in,
            seconds=limits.GMAIL_LOGIN_SECONDS,
            opening=consent.url if open_browser else None,
        )
    if not (answer := consent.answer_in(address or "")):
        raise Problem("No llegó la respuesta de Google a tiempo. Ejecuta houdi gmail login de nuevo.")
    return consent, answer


def _save(path: Path, values: dict[str, str]) -> None:
    """Every other line stays as it was."""
    replaced = re.compile(rf"\s*(?:export\s+)?(?:{'|'.join(values)})\s*=")
    lines = read_text(path).removesuffix("\n").split("\n") if path.is_file() else []
    lines = [line for line in lines if not replaced.match(line)] + [f"{n}={value}" for n, value in values.items()]
    try:
        write_atomically(path.resolve(), "\n".join([*lines, ""]).encode())
    except OSError as error:
        raise Problem(f"No puedo escribir {path}: {cause_of(error)}. Corrígelo y repite houdi gmail login.") from None
