"""`mcp.json`: the servers that the host's owner allows, written as any MCP client's README would have them."""

import json
import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from houdi_common.limits import plugins as limits
from houdi_common.ports import Json
from houdi_common.settings import BadSetting, InstallSettings, Settings, expectation, read_text
from houdi_common.text import shorten, size_in_words

SECTION = "mcpServers"
VARIABLE = re.compile(r"\$\{(?:env:|input:)?([\w-]+)(?::-([^}]*))?\}")
"""A blank that READMEs leave for a key: `${NAME}`, `${env:NAME}`, `${input:name}` or `${NAME:-default}`."""
_FORMAT = 1
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//.*|/\*[\s\S]*?(?:\*/|\Z)|(?m:^```.*)")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*(?:[}}\]]|\Z))")
_SECRET_NAME = re.compile(
    r"(?i)key|token|secret|pass|pwd|auth(?!or(?!iz))|credential|cookie|headers?$|dsn|(?<![a-z])pat(?![a-z])"
)
_FLAG = re.compile(r"--?+(?!no-)[\w-]+")
_ADDRESS = re.compile(r"\w+://\S+")
_SHORTEST_SECRET = 6

Text = Annotated[str, BeforeValidator(lambda given: json.dumps(given) if isinstance(given, int | float) else given)]


class Server(BaseModel):
    """Other clients' fields are ignored, and so `autoApprove` approves nothing."""

    model_config = ConfigDict(defer_build=True, frozen=True)

    name: str
    command: str = ""
    args: list[Text] = []
    env: dict[str, Text] = {}
    cwd: str = ""
    path: str = ""
    """The `PATH` of the terminal that added it. A service's own lacks nvm and `~/.local/bin`."""
    url: str = Field("", validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    type: str = ""
    headers: dict[str, Text] = {}
    read_only: list[str] = Field([], alias="readOnly")
    disabled: bool = False
    disabled_tools: list[str] = Field([], alias="disabledTools")

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("necesita «command» o «url», y solo uno de los dos")
        if self.url and not re.fullmatch(r"https?://(?:[^\s/\[\]]+|\[[\da-fA-F:]+\](?::\d+)?)(?:/\S*)?", self.url):
            raise ValueError("«url» debe empezar con http:// o https://")
        for value in (self.url, *self.headers.values(), *self.env.values()):
            if blank := VARIABLE.search(value):
                raise ValueError(f"falta poner el valor de {blank[0]}")
        if wrong := [name for name, value in self.headers.items() if not re.fullmatch(r"[ -~]*", name + value)]:
            raise ValueError(f"el encabezado «{wrong[0]}» tiene caracteres que un encabezado no lleva")
        return self

    @property
    def command_line(self) -> list[str]:
        """Some READMEs put the arguments in `command`, and many start a path with `~`."""
        is_a_line = not self.args and shutil.which(self.command) is None
        try:
            words = shlex.split(self.command) if is_a_line else [self.command, *self.args]
        except ValueError:
            raise ValueError("«command» tiene comillas sin cerrar") from None
        return [str(Path.home()) + word[1:] if word.partition("/")[0] == "~" else word for word in words]

    @property
    def launch(self) -> Json:
        """What it must be restarted for, if it changes."""
        return self.model_dump(exclude={"read_only", "disabled_tools"})

    @property
    def is_remote(self) -> bool:
        return bool(self.url) and urlsplit(self.url).hostname not in ("localhost", "127.0.0.1", "::1")

    @property
    def secrets(self) -> set[str]:
        """The values in its configuration that are named as keys, or that an address carries as a password."""
        named = [*self.env.items(), *self.headers.items()]
        named += [(flag, value) for flag, value in zip(self.args, self.args[1:], strict=False) if _FLAG.fullmatch(flag)]
        named += [(name, value) for name, _, value in (word.partition("=") for word in self.args)]
        for address in _ADDRESS.findall(" ".join([self.url, *self.args, *self.env.values()])):
            named += parse_qsl(address.partition("?")[2])
            if login := re.match(r"\w+://[^:/]*:([^/]+)@", address):
                named += [("password", login[1]), ("password", unquote(login[1]))]
        values = (value for name, value in named if _SECRET_NAME.search(name) and not value.startswith(("--", "${")))
        bare = (re.sub(r"(?i)^.*\b(?:bearer|basic|token) ", "", value).strip() for value in values)
        return {value for value in bare if len(value) >= _SHORTEST_SECRET}


def config_file(settings: Settings) -> Path:
    return settings(InstallSettings).home / "mcp.json"


def state_folder(settings: Settings) -> Path:
    """For the servers' tokens, and the tools that each was last seen to have."""
    return settings(InstallSettings).home / "mcp"


def read_document(path: Path) -> Json:
    if not path.exists():
        return {SECTION: {}}
    if path.stat().st_size > limits.CONFIG_BYTES:
        raise BadSetting(f"{path} pesa más de {size_in_words(limits.CONFIG_BYTES)}, que es el límite.")
    with suppress(ValueError, RecursionError, OSError):  # Plain JSON spares every runner the 30 MB of `read_text`.
        return _checked(json.loads(path.read_bytes(), object_pairs_hook=_object), str(path))
    return parse(read_text(path), str(path))


def parse(text: str, source: str) -> Json:
    """The document, with its servers under `mcpServers`. Comments, last commas and missing outer braces are fine."""
    text = _COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text.replace("\xa0", " "))
    text = _LAST_COMMA.sub(lambda match: match[1] or "", text)
    try:
        document = json.loads(text if text.lstrip()[:1] not in ('"', "") else f"{{{text}}}", object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise BadSetting(f"{source} no es JSON válido: revisa la línea {error.lineno}.") from None
    except RecursionError:
        raise BadSetting(f"{source} no es válido: tiene demasiados niveles.") from None
    except ValueError as error:
        raise BadSetting(f"{source} no es válido: {error}.") from None
    return _checked(document, source)


def _checked(document: object, source: str) -> Json:
    if not isinstance(document, dict):
        raise BadSetting(f'{source} debe tener la forma {{"{SECTION}": {{"nombre": {{…}}}}}}.')
    if document.get("v", _FORMAT) != _FORMAT:
        raise BadSetting(f"{source} es de una versión más nueva de Houdi; actualízalo.")
    document = _in_our_shape(document)
    if not isinstance(document[SECTION], dict):
        raise BadSetting(f"En {source}, «{SECTION}» debe ser un objeto con un servidor por nombre.")
    if len(document[SECTION]) > limits.SERVERS:
        raise BadSetting(f"{source} tiene más de {limits.SERVERS} servidores, que es el límite.")
    return document


def has_comments(text: str) -> bool:
    return any(not match[1] for match in _COMMENT.finditer(text))


def dump(document: Json) -> bytes:
    return (json.dumps({"v": _FORMAT, **document}, indent=2, ensure_ascii=False) + "\n").encode()


def server_of(name: str, entry: object) -> Server:
    """Each is read apart, so that a mistake in one leaves the others working."""
    try:
        if not (name.strip() and name.isprintable() and len(name) <= 100):
            raise ValueError("su nombre debe tener de 1 a 100 caracteres visibles")
        if not isinstance(entry, dict):
            raise ValueError("debe ser un objeto con «command» o «url»")
        server = Server.model_validate({**{k: v for k, v in entry.items() if v is not None}, "name": name})
        if server.command and not server.command_line:
            raise ValueError("«command» está vacío")
    except ValidationError as error:
        detail = error.errors()[0]
        problem = (f"«{detail['loc'][0]}» " if detail["loc"] else "") + expectation(detail)
    except ValueError as error:
        problem = str(error)
    else:
        return server
    raise BadSetting(f"El servidor «{shorten(name, 100)}» está mal configurado: {problem}.")


def _object(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"«{shorten(name, 100)}» aparece dos veces en el mismo objeto")
        found[name] = value
    return found


def _in_our_shape(document: Json) -> Json:
    """VS Code keeps them under `servers`, or `mcp.servers`; and a README may show only the entries."""
    if SECTION in document:
        return document
    if isinstance(document.get("mcp"), dict) and "servers" in document["mcp"]:
        document = document["mcp"]
    if "servers" in document:
        return {SECTION if key == "servers" else key: value for key, value in document.items()}
    return {SECTION: {name: entry for name, entry in document.items() if name != "v"}}
