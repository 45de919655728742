"""The questions. Enter keeps what is there, so the wizard can be run again to change one thing."""

import shutil
from pathlib import Path

import click

from houdi.base.settings import PolicySettings
from houdi.channels.telegram.client import Client
from houdi.chats.channel import SendError
from houdi.features.doctor.probe import UNREACHABLE
from houdi.models.errors import WORKSPACE_ADVICE
from houdi.models.providers import OLLAMA_ADVICE, PROVIDERS
from houdi_cli.home import on_this_machine, open_services
from houdi_cli.onboard import owner
from houdi_cli.onboard.setup import Setup, check_credential, in_words
from houdi_cli.progress import tell
from houdi_common.profiles import SYSADMIN
from houdi_common.settings import SECRET_NAME, anchored
from houdi_common.text import fold

RISK = (
    "Houdi ejecuta comandos en este equipo y le envía tus mensajes al proveedor del modelo que elijas.\n"
    "Leer es inmediato, y solo en su workspace si no eliges otro perfil; lo que cambia algo pide tu aprobación."
)
_KEY_PREFIXES = {
    "sk-ant-": "ANTHROPIC_API_KEY",
    "sk-": "OPENAI_API_KEY",
    "AIza": "GEMINI_API_KEY",
    "AQ.": "GEMINI_API_KEY",
}
_GENERAL = {
    "HOUDI_TIMEZONE": "Zona horaria",
    "HOUDI_DAILY_BUDGET_USD": "Tope de gasto diario en modelos, en dólares",
    "HOUDI_WORKSPACE_DIR": "Carpeta del workspace",
    "HOUDI_SECURITY_PROFILE": "Perfiles aceptados (moderated: operator; observe: también mirar; full-control: todos)",
    "ENABLE_REBOOT_COMMAND": "Permitir /reboot (true o false)",
    "HOUDI_LOCAL_API_PORT": "Puerto local",
}
_PROFILES = {
    "operator": "operator: solo su workspace, con una lista de comandos",
    "sysadmin": "sysadmin: mira todo el equipo con bash, sin preguntar; cada cambio pide tu aprobación",
    "observe": "sysadmin, solo para mirar: no cambia nada fuera del workspace, ni aunque lo apruebes",
}
_OTHER_CHANNELS = {
    "WhatsApp": {
        "WHATSAPP_PHONE_NUMBER_ID": "Id del número de la empresa",
        "WHATSAPP_ACCESS_TOKEN": "Token permanente",
        "WHATSAPP_BUSINESS_ACCOUNT_ID": "Id de la cuenta de WhatsApp Business, para suscribirle tu app",
        "WHATSAPP_APP_SECRET": "Clave secreta de la app",
        "WHATSAPP_VERIFY_TOKEN": "Token de verificación (lo inventas tú)",
        "WHATSAPP_ALLOWED_FROM": "Tu número, con código de país",
    },
    "Slack": {
        "SLACK_BOT_TOKEN": "Token del bot (xoxb-…)",
        "SLACK_APP_TOKEN": "Token de la app (xapp-…), para usarlo sin AWS",
        "SLACK_SIGNING_SECRET": "Signing secret, para usarlo con AWS",
        "SLACK_ALLOWED_USER_IDS": "Tu id de miembro",
    },
}


def confirm(question: str, *, default: bool) -> bool:
    while True:
        answer = fold(_typed(f"{question} [{'S/n' if default else 's/N'}]"))
        if answer in ("", "s", "si", "y", "yes", "n", "no"):
            return answer[0] != "n" if answer else default
        tell("Responde sí o no.")


def choose(question: str, options: dict[str, str], default: str) -> str:
    tell(question + "".join(f"\n  {number}. {text}" for number, text in enumerate(options.values(), 1)))
    by_number = {str(number): name for number, name in enumerate(options, 1)} | {"": default}
    while (answer := _typed(f"Elige [{list(options).index(default) + 1}]").rstrip(".")) not in by_number:
        tell(f"Escribe un número del 1 al {len(options)}.")
    return by_number[answer]


def _typed(question: str, *, secret: bool = False) -> str:
    """Less the spaces and quotes that come with a pasted value."""
    answer: str = click.prompt(question, default="", show_default=False, hide_input=secret, err=True)
    return answer.strip(" \t\"'“”«»`\u00a0\u200b\ufeff")


def _accept(setup: Setup, name: str, value: str, **with_it: str) -> bool:
    """Saves all of them, or none."""
    changes = {name: value, **with_it}
    if wrong := [line for line in setup.wrong(**changes) if any(changed in line for changed in changes)]:
        tell(f"✗ {wrong[0]}")
        return False
    if found := check_credential(setup.settings.replace(**changes), name):
        tell(in_words(found))
        if found.level == "failure" and not (found.text == UNREACHABLE and confirm("¿Lo guardo igual?", default=False)):
            return False
    setup.save(**{changed: new for changed, new in changes.items() if new != setup.get(changed)})
    return True


def ask(setup: Setup, name: str, question: str) -> None:
    secret = bool(SECRET_NAME.search(name))
    while True:
        current = setup.get(name)
        hint = f"Enter deja {'el actual' if secret else current}" if current else "Enter lo omite"
        value = _typed(f"{question} ({hint})", secret=secret).removeprefix(f"{name}=")
        value = anchored({name: value}, Path.cwd()).get(name, "")
        if not (value or current) or _accept(setup, name, value or current):
            return
        if not value and confirm("¿Sigo sin eso?", default=False):
            setup.save(**{name: ""})
            return


def telegram(setup: Setup) -> None:
    tell("\nTelegram. Crea un bot con /newbot en https://t.me/BotFather y pega su token; no se verá al escribirlo.")
    ask(setup, "TELEGRAM_BOT_TOKEN", "Token del bot")
    if not setup.get("TELEGRAM_BOT_TOKEN"):
        return
    client = Client(open_services(on_this_machine(setup.settings)))
    try:
        if not setup.get("HOUDI_STACK") and client.call("getWebhookInfo", {}).get("url"):
            tell("Este bot tiene un webhook: mientras exista, sus mensajes van a otro lado.")
            if confirm("¿Lo quito?", default=False):
                client.call("deleteWebhook", {})
        if not setup.get("TELEGRAM_ALLOWED_USER_IDS") and (id_ := owner.learn(client)):
            setup.save(TELEGRAM_ALLOWED_USER_IDS=id_)
    except SendError as error:
        tell(f"No puedo leer los mensajes del bot ({error}).")
    except KeyboardInterrupt:
        tell()
    if not setup.get("TELEGRAM_ALLOWED_USER_IDS"):
        ask(setup, "TELEGRAM_ALLOWED_USER_IDS", "Tu id numérico de Telegram")


def model(setup: Setup) -> None:
    tell("\nModelo. Pega una clave de OpenAI, Claude o Gemini, o la dirección de un servidor como Ollama.")
    has_one = any(provider.is_configured(setup.settings) for provider in PROVIDERS)
    hint = "Enter deja la actual" if has_one else "Enter sigue sin modelo: solo comandos y pedidos simples"
    while value := _typed(f"Clave ({hint})", secret=True):
        name = _variable_for(value)
        if _accept(setup, name, value, **_with_the_key(setup, name, value)):
            if has_one:
                setup.save(AI_PROVIDER=name.partition("_")[0].lower())
            return


def _with_the_key(setup: Setup, name: str, value: str) -> dict[str, str]:
    if name == "OPENAI_BASE_URL":
        return _of_the_server()
    if name == "ANTHROPIC_API_KEY" and not setup.wrong(**{name: value}):
        found = check_credential(setup.settings.replace(**{name: value}), name)
        if found and found.fix == WORKSPACE_ADVICE:
            tell("Esa clave sirve para varios workspaces. Sus ids están en Settings → Workspaces de la consola.")
            return {"ANTHROPIC_WORKSPACE_ID": _typed("Id del workspace (wrkspc_…)")}
    return {}


def _of_the_server() -> dict[str, str]:
    tell(OLLAMA_ADVICE.replace("`", ""))
    answers = {
        "OPENAI_MODEL": _typed("Nombre del modelo en ese servidor"),
        "OPENAI_API_KEY": _typed("Su clave, si pide una", secret=True),
    }
    return {name: answer for name, answer in answers.items() if answer}


def _variable_for(value: str) -> str:
    if value.startswith(("http://", "https://")):
        return "OPENAI_BASE_URL"
    known = next((name for prefix, name in _KEY_PREFIXES.items() if value.startswith(prefix)), None)
    return known or choose("¿De quién es?", {p.key_variable: p.title for p in PROVIDERS}, PROVIDERS[0].key_variable)


def profile(setup: Setup) -> None:
    """With `sysadmin` comes the runner's ceiling that accepts it."""
    current = setup.settings(PolicySettings).default_agent
    if current == SYSADMIN and setup.get("HOUDI_SECURITY_PROFILE") == "observe":
        current = "observe"
    options = _PROFILES if current in _PROFILES else _PROFILES | {current: f"{current}, el que tienes"}
    chosen = choose("\n¿Qué perfil uso en este equipo? Cada chat puede cambiarlo con /agent set.", options, current)
    if chosen == current:
        return
    if chosen == "operator":
        setup.save(DEFAULT_AGENT="")
        return
    setup.save(DEFAULT_AGENT=SYSADMIN, HOUDI_SECURITY_PROFILE="observe" if chosen == "observe" else "full-control")
    tell("Los logs y la configuración que lea van al modelo. Oculto las claves que reconozco; alguna puede pasar.")
    if (listed := setup.get("HOUDI_RUNNER_PROFILES")) and SYSADMIN not in listed:
        tell(f"Agrega {SYSADMIN} a HOUDI_RUNNER_PROFILES, o el runner no lo aceptará.")


def advanced(setup: Setup) -> None:
    tell("\nAjustes generales.")
    for provider in PROVIDERS:
        if provider.is_configured(setup.settings):
            ask(setup, f"{provider.name.upper()}_MODEL", f"Modelo de {provider.title}")
    for name, question in _GENERAL.items():
        ask(setup, name, question)
    if setup.get("TELEGRAM_BOT_TOKEN"):
        ask(setup, "TELEGRAM_ALLOWED_USER_IDS", "Ids de Telegram que administran, el tuyo primero")
    for channel, questions in _OTHER_CHANNELS.items():
        if confirm(f"¿Configuro {channel}?", default=False):
            for name, question in questions.items():
                ask(setup, name, question)


def repair(setup: Setup) -> None:
    """Values that a `.env` already had wrong."""
    for line in setup.wrong():
        if name := next((word for word in line.split() if word in setup.settings.variables), None):
            tell(f"✗ {line}")
            ask(setup, name, name)


def how_to_run(setup: Setup) -> str:
    options = {
        "user": "En este equipo, como servicio de tu usuario",
        "system": "En este equipo, como servicio del sistema (pide sudo)",
        "aws": "Con el cerebro en tu cuenta de AWS (necesita Docker y la CLI de SAM)",
        "none": "Lo inicio yo",
    }
    has_systemd = bool(shutil.which("systemctl")) and Path("/run/systemd/system").is_dir()
    offered = {name: text for name, text in options.items() if has_systemd or name in ("aws", "none")}
    default = "aws" if setup.get("HOUDI_STACK") else "user" if has_systemd else "none"
    return choose("\n¿Cómo lo dejo funcionando?", offered, default)
