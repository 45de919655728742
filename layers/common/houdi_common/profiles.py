"""Agent profiles: which programs may run, and whether the kernel holds them inside the workspace."""

import json
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Annotated, Self

from pydantic import AfterValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from houdi_common.bundled import bundled
from houdi_common.commandline import CommandLine, NeedsBash, Program, Unsupported, parse_plan
from houdi_common.near_misses import misspelt
from houdi_common.records import Record
from houdi_common.settings import BadSetting, InstallSettings, expectation, read_text

ANY_PROGRAM = "*"
SYSADMIN = "sysadmin"
GMAIL = "gmail-api"
"""A permission, not a program."""

# What a profile that does not list its own `readOnlyCommands` gets: the original's `operator` list.
_READERS = ("pwd", "ls", "whoami", "date", "uptime", "uname", "df", "free", "ps", "rg", "cat", "head", "tail")
# Options that make a reader write. Missing one is safe, since the kernel refuses the write; naming it saves a round.
_WRITING_OPTIONS = {
    "sed": re.compile(r"-[a-zA-Z]*i.*|--in-place.*"),
    "sort": re.compile(r"-[a-zA-Z]*o.*|--output.*"),
    "find": re.compile(r"-(delete|fprint0?|fprintf|fls)|rm|mv|cp|chmod|touch"),
}

Names = Annotated[list[str], AfterValidator(lambda names: list(dict.fromkeys(n.strip().lower() for n in names)))]


class Profile(Record):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)

    name: Annotated[str, AfterValidator(str.strip), Field(min_length=1, max_length=40)]
    description: str = ""
    cwd: str = "."
    workspace_only: bool = False
    looks: bool = False
    """Commands are bash scripts over the whole machine: confined if they only look, and free once approved."""
    allow_commands: Annotated[Names, Field(min_length=1)]
    read_only_commands: Names = Field(default_factory=lambda: list(_READERS))

    @model_validator(mode="after")
    def _only_allowed_readers(self) -> Self:
        if ANY_PROGRAM not in (allowed := set(self.programs)):
            self.read_only_commands = [name for name in self.read_only_commands if name in allowed]
        return self

    @model_validator(mode="after")
    def _bash_has_no_list(self) -> Self:
        if self.looks and (self.workspace_only or ANY_PROGRAM not in self.allow_commands):
            raise ValueError('con «looks», bash ejecuta cualquier programa: pide "*" y no admite «workspaceOnly»')
        return self

    @property
    def programs(self) -> list[str]:
        return [name for name in self.allow_commands if name != GMAIL]

    @property
    def allows_gmail(self) -> bool:
        return GMAIL in self.allow_commands

    def allows(self, program: str) -> bool:
        """A path is never an allowlisted name: `./ls` could be anything."""
        return (program in self.allow_commands and program != GMAIL) or ANY_PROGRAM in self.allow_commands

    def check(self, lines: list[CommandLine]) -> None:
        """Raises `Unsupported`, naming the first program that this profile does not allow."""
        for program in (program for line in lines for program in line.programs):
            if program.name != "cd" and not self.allows(program.name):
                bare = PurePosixPath(program.name).name
                hint = f" Escribe solo «{bare}», sin ruta." if self.allows(bare) else " /policy muestra cuáles sí."
                refusal = Unsupported if self.allows(bare) else NeedsBash
                raise refusal(f"El perfil {self.name} no permite el programa «{program.name}».{hint}")

    def only_reads(self, lines: list[CommandLine]) -> bool:
        return all(self._only_reads(program) for line in lines for program in line.programs)

    def _only_reads(self, program: Program) -> bool:
        writing = _WRITING_OPTIONS.get(program.name)
        return (
            program.name in ("cd", *self.read_only_commands)
            and not program.writes_files
            and not (writing and any(writing.fullmatch(word.text) for word in program.words[1:]))
        )


def only_looks(commands: list[str]) -> bool:
    """Whether unconfined commands plainly change nothing. It words a warning, and decides no approval."""
    readers = load_profile(bundled("agents") / "operator.json")
    try:
        lines = parse_plan(commands)
    except Unsupported:
        return False
    # These read only because the kernel sees to it: given arguments, and left free, each can change something.
    two_faced = ("awk", "sed", "find", "hostname", "date", "uniq", "tree")
    programs = (program for line in lines for program in line.programs)
    return readers.only_reads(lines) and not any(one.name in two_faced and one.words[1:] for one in programs)


def profiles_folder(install: InstallSettings) -> Path:
    if install.houdi_agents_dir:
        return install.houdi_agents_dir.expanduser()
    if install.houdi_home and (install.houdi_home / "agents").is_dir():
        return install.houdi_home / "agents"
    return bundled("agents")


def load_profiles(folder: Path) -> dict[str, Profile]:
    profiles: dict[str, Profile] = {}
    for path in sorted(folder.glob("[!.]*.json")):
        profile = load_profile(path)
        if profile.name in profiles:
            raise BadSetting(f"Hay dos perfiles llamados «{profile.name}» en {folder}.")
        profiles[profile.name] = profile
    if not profiles:
        raise BadSetting(f"No hay ningún perfil (*.json) en {folder}.")
    if SYSADMIN not in profiles:  # An owner's folder may be older than it.
        profiles[SYSADMIN] = load_profile(bundled("agents") / f"{SYSADMIN}.json")
    return profiles


def load_profile(path: Path) -> Profile:
    try:
        text = path.read_text(encoding="utf-8") if path.parent == bundled("agents") else read_text(path)
        fields = json.loads(text)
        _refuse_typos(path, fields if isinstance(fields, dict) else ())
        return Profile.model_validate(fields)
    except json.JSONDecodeError as error:
        raise BadSetting(f"El perfil {path} no es JSON válido: revisa la línea {error.lineno}.") from None
    except ValidationError as error:
        detail = error.errors()[0]
        field = f"«{detail['loc'][0]}» " if detail["loc"] else ""
        raise BadSetting(f"El perfil {path} no es válido: {field}{expectation(detail)}.") from None


def _refuse_typos(path: Path, keys: Iterable[str]) -> None:
    """A mistyped key would leave its default in force, and the default of `workspaceOnly` confines nothing."""
    known = [to_camel(name) for name in Profile.model_fields]
    for key in keys:
        if key not in (*known, *Profile.model_fields) and (meant := misspelt(key, known)):
            raise BadSetting(f"El perfil {path} no es válido: no existe la clave «{key}». ¿Querías «{meant}»?")
