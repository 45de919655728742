"""Which settings the brain gets, as SSM parameters."""

import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from houdi import app
from houdi_cli.errors import Problem
from houdi_common.sections import variables_of
from houdi_common.settings import Settings

_GENERATED = ("HOUDI_RUNNER_KEY", "HOUDI_LOCAL_API_TOKEN", "TELEGRAM_WEBHOOK_SECRET")
_OF_THIS_MACHINE = {
    *("HOUDI_STACK", "HOUDI_BUCKET", "HOUDI_QUEUE_URL_PREFIX", "HOUDI_RUNNER_NAME", "HOUDI_BRIDGE_URL"),
    *("HOUDI_HOME", "HOUDI_AGENTS_DIR", "HOUDI_WORKSPACE_DIR", "HOUDI_LOCAL_API_HOST", "HOUDI_LOCAL_API_PORT"),
}
_VALUE_BYTES = 4096


@dataclass(frozen=True)
class Parameters:
    wanted: dict[str, str]
    changed: list[str]
    stale: list[str]
    """In SSM, and no longer set here."""
    warnings: list[str]


def plan(settings: Settings, stored: dict[str, str]) -> Parameters:
    fields = variables_of(app.catalog().settings)
    wanted, warnings = {}, []
    for name in sorted(fields.keys() & settings.variables.keys() - _OF_THIS_MACHINE):
        value = settings.variables[name]
        if "Path" in str(fields[name].annotation):
            warnings.append(f"{name} es un archivo de este equipo, y el cerebro en AWS no lo verá.")
            continue
        if len(value.encode()) > _VALUE_BYTES or "{{" in value:
            raise Problem(f"SSM no admite el valor de {name}: pasa de {_VALUE_BYTES} bytes o contiene «{{{{».")
        if name.endswith("_URL") and urlsplit(value).hostname in ("localhost", "127.0.0.1", "::1"):
            warnings.append(f"{name} apunta a este equipo, adonde el cerebro en AWS no llega.")
        wanted[name] = value
    for name in _GENERATED:
        wanted.setdefault(name, stored.get(name) or secrets.token_urlsafe(32))
    changed = [name for name, value in wanted.items() if stored.get(name) != value]
    return Parameters(wanted, changed, sorted(stored.keys() & fields.keys() - wanted.keys()), warnings)
