"""Settings: one set of variables, read through a typed section for each part of the product.

A field `daily_budget_usd` of any section is the variable `DAILY_BUDGET_USD`, so fields carry the whole name.
"""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from houdi_common.causes import cause_of
from houdi_common.decoding import decode
from houdi_common.masks import SETTING_MASK
from houdi_common.text import shorten

SECRET_NAME = re.compile(r"(_KEY|_TOKEN|_SECRET|_PASSWORD)$")
_SHORTEST_SECRET = 8


class BadSetting(Exception):
    """Its text, in Spanish, names each variable that is wrong and why."""


class Section(BaseModel):
    """A feature's settings. Each field's description, in Spanish, goes into the generated reference."""

    model_config = ConfigDict(defer_build=True, frozen=True, allow_inf_nan=False)


S = TypeVar("S", bound=Section)


def _split(value: object) -> object:
    return [part for part in re.split(r"[,;\s]+", value) if part] if isinstance(value, str) else value


def _address(value: str) -> str:
    if not re.fullmatch(r"https?://[^\s/]+(/\S*)?", value):
        raise ValueError("debe ser una dirección que empiece con http:// o https://")
    return value.rstrip("/")


def _token(value: str) -> str:
    if not re.fullmatch(r"[!-~]+", value):
        raise ValueError("tiene espacios o caracteres que una clave no lleva")
    return value


Token = Annotated[str, AfterValidator(_token)]
"""A secret that travels in a header."""
Words = Annotated[tuple[str, ...], BeforeValidator(_split)]
"""A list separated by commas, semicolons or spaces."""
Address = Annotated[str, AfterValidator(_address)]
RunnerName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,29}$")]


class Settings:
    def __init__(self, variables: Mapping[str, str]) -> None:
        # An empty value means "not set", as in a copied example file.
        self.variables = {name: value.strip() for name, value in variables.items() if value.strip()}
        self._sections: dict[type[Section], Section] = {}

    def __call__(self, section: type[S]) -> S:
        if section not in self._sections:
            given = {
                name: self.variables[name.upper()] for name in section.model_fields if name.upper() in self.variables
            }
            try:
                self._sections[section] = section.model_validate(given)
            except ValidationError as error:
                raise BadSetting("\n".join(self._explain(detail) for detail in error.errors())) from None
        return cast(S, self._sections[section])

    def replace(self, **variables: str) -> "Settings":
        return Settings({**self.variables, **variables})

    def mask(self, text: str) -> str:
        """`text` with the value of every configured secret hidden."""
        secrets = (value for name, value in self.variables.items() if SECRET_NAME.search(name))
        for secret in sorted(secrets, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, SETTING_MASK)
        return text

    def _explain(self, detail: ErrorDetails) -> str:
        if not detail["loc"]:
            return f"La configuración no es válida: {expectation(detail)}."
        name = str(detail["loc"][0]).upper()
        shown = "" if SECRET_NAME.search(name) else f" (vale «{shorten(self.variables.get(name, ''), 60)}»)"
        return f"El ajuste {name} no es válido: {expectation(detail)}{shown}."


_EXPECTATIONS = {
    "missing": "falta",
    "int_parsing": "debe ser un número entero",
    "int_type": "debe ser un número entero",
    "int_from_float": "debe ser un número entero",
    "float_parsing": "debe ser un número, con punto decimal",
    "finite_number": "debe ser un número",
    "bool_parsing": "debe ser true o false",
    "string_type": "debe ser un texto",
    "list_type": "debe ser una lista",
    "literal_error": "debe ser {expected}",
    "enum": "debe ser {expected}",
    "greater_than": "debe ser mayor que {gt}",
    "greater_than_equal": "debe ser al menos {ge}",
    "less_than_equal": "debe ser como máximo {le}",
    "string_too_short": "no puede quedar vacío ni tener menos de {min_length} caracteres",
    "string_too_long": "admite hasta {max_length} caracteres",
    "too_short": "necesita al menos {min_length}",
    "too_long": "admite hasta {max_length}",
    "string_pattern_mismatch": "debe tener la forma {pattern}",
    "value_error": "{error}",
}


def expectation(detail: ErrorDetails) -> str:
    """What a value that failed validation should have been, in Spanish."""
    context: dict[str, Any] = dict(detail.get("ctx", {}))
    if "expected" in context:
        context["expected"] = context["expected"].replace("' or '", "' o '").replace("'", "")
    return _EXPECTATIONS.get(detail["type"], "no tiene la forma esperada").format(**context)


def read_text(path: Path) -> str:
    """A file that someone edited by hand, in whichever encoding their editor chose."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise BadSetting(f"No puedo leer {path}: {cause_of(error)}.") from None
    return io.StringIO(decode(raw).text, newline=None).read()


def read_env_file(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    from dotenv.parser import parse_stream

    variables = {}
    for binding in parse_stream(io.StringIO(read_text(path))):
        if binding.error or (binding.key and binding.value is None):
            source = binding.original.string
            line = binding.original.line + source[: len(source) - len(source.lstrip())].count("\n")
            raise BadSetting(
                f"No entiendo la línea {line} de {path}. Debe ser NOMBRE=valor, con las comillas cerradas."
            )
        if binding.key and "\0" in f"{binding.key}{binding.value}":
            name = binding.key.replace("\0", "")
            raise BadSetting(f"El ajuste {name} de {path} tiene un carácter nulo. Escribe de nuevo esa línea.")
        if binding.key and binding.value:
            variables[binding.key] = binding.value
    return variables


def _check_users(variables: Mapping[str, str]) -> None:
    for name, value in variables.items():
        if name.startswith("HOUDI_") and name.endswith(("_HOME", "_DIR", "_FILE")):
            try:
                Path(value).expanduser()
            except RuntimeError:
                raise BadSetting(f"El ajuste {name} no es válido: «{value}» es de un usuario que no existe.") from None


def anchored(variables: Mapping[str, str], folder: Path) -> dict[str, str]:
    """With relative paths starting at `folder`, so that they name the same place wherever a command is run."""
    return {
        name: str(folder / value) if name.endswith(("_DIR", "_FILE")) and not value.startswith("~") else value
        for name, value in Settings(variables).variables.items()
    }


def load(environ: Mapping[str, str] = os.environ) -> Settings:
    """The environment, then `.env` in the current folder, then `.env` in the home. `HOUDI_HOME` is always set."""
    nearer = Settings({**read_env_file(Path(".env").absolute()), **Settings(environ).variables}).variables
    _check_users(nearer)
    if "HOUDI_HOME" in nearer:
        home = Path(nearer["HOUDI_HOME"]).expanduser().absolute()
    else:
        from platformdirs import user_data_path

        home = user_data_path("houdi")
    settings = Settings({**anchored(read_env_file(home / ".env"), home), **nearer, "HOUDI_HOME": str(home)})
    _check_users(settings.variables)
    return settings


class InstallSettings(Section):
    """Instalación"""

    houdi_home: Path | None = Field(None, description="Carpeta del estado local. Por defecto, la de datos del usuario.")
    houdi_stack: str | None = Field(None, description="Stack de AWS. Sin él, todo se guarda en `HOUDI_HOME`.")
    houdi_bucket: str | None = Field(None, description="Bucket del stack.")
    houdi_queue_url_prefix: str | None = Field(None, description="Lo que comparten las direcciones de sus colas.")
    houdi_runner_name: RunnerName = Field("principal", description="Nombre del runner; en el cerebro, el primero.")
    houdi_runner_key: str | None = Field(None, description="Clave con que firma el runner. En local se genera sola.")
    houdi_runner_offline_seconds: float = Field(
        300, ge=1, description="Silencio tras el cual un runner cuenta como desconectado. Late cada tercio de eso."
    )
    houdi_agents_dir: Path | None = Field(
        None, description="Carpeta de perfiles. Por defecto, `agents` en `HOUDI_HOME` si existe, o los incluidos."
    )
    houdi_log_level: (
        Annotated[str, BeforeValidator(str.upper), Field(pattern="^(DEBUG|INFO|WARNING|ERROR)$")] | None
    ) = Field(None, description="Detalle del registro: DEBUG, INFO, WARNING o ERROR.")

    @property
    def home(self) -> Path:
        if self.houdi_home is None:
            raise BadSetting("Falta el ajuste HOUDI_HOME.")
        return self.houdi_home
