"""Installed skills, in the `SKILL.md` format. The model always sees their descriptions, and loads a body on demand."""

import re

from pydantic import Field

from houdi.base.errors import Refusal
from houdi.base.transaction import Transaction
from houdi.memory.entries import SHARED
from houdi_common.limits import memory as limits
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.text import size_in_words, well_formed

MAIN_FILE = "SKILL.md"
CATALOG = Key(f"files#{SHARED}", "skills")

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)(.*)", re.DOTALL)
_FIELD = re.compile(r"^[\"']?(\w[\w-]*)[\"']?[ \t]*:(.*(?:\n(?:[ \t].*)?$)*)", re.MULTILINE)
_QUOTED = re.compile(r"\"((?:[^\"\\]|\\.)*)\"(?: #.*)?|'((?:[^']|'')*)'(?: #.*)?")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)")
_NAME = re.compile(r"\w[\w .-]{0,63}")


class Catalog(Record):
    descriptions: dict[str, str] = Field(default_factory=dict)


class Skill(Record):
    name: str
    description: str
    files: dict[str, str]
    """By path inside its folder. `SKILL.md` is there without its front matter."""


def skill_key(name: str) -> Key:
    return Key(f"skill#{name}")


def catalog(records: Transaction) -> dict[str, str]:
    return (records.read(Catalog, CATALOG) or Catalog()).descriptions


def parse(folder_name: str, files: dict[str, str]) -> Skill:
    """Only `name` and `description` are read from the front matter, in any of YAML's ways of writing a string."""
    found = _FRONT_MATTER.fullmatch(files[MAIN_FILE])
    if found is None:
        raise Refusal(f"{MAIN_FILE} debe empezar con un encabezado entre dos líneas ---, con name y description.")
    fields = {key.lower(): _scalar(value) for key, value in _FIELD.findall(found[1])}
    name, description = fields.get("name") or folder_name, fields.get("description", "")
    if not _NAME.fullmatch(name):
        raise Refusal("El nombre de la habilidad (name) admite hasta 64 letras, números y guiones.")
    if not description:
        raise Refusal(f"A {MAIN_FILE} le falta description, que es lo que le dice al modelo cuándo usarla.")
    if len(description) > limits.SKILL_DESCRIPTION_CHARS:
        raise Refusal(f"La descripción admite hasta {limits.SKILL_DESCRIPTION_CHARS} caracteres.")
    if not found[2].strip():
        raise Refusal(f"{MAIN_FILE} no tiene instrucciones después del encabezado.")
    skill = Skill(name=name, description=description, files={**files, MAIN_FILE: found[2].strip()})
    if len(skill.model_dump_json().encode()) > limits.SKILL_BYTES:
        raise Refusal(f"Los textos de una habilidad admiten hasta {size_in_words(limits.SKILL_BYTES)} en total.")
    return skill


def install(records: Transaction, skill: Skill) -> bool:
    """Whether it replaced one of the same name."""
    known = catalog(records)
    if skill.name not in known and len(known) >= limits.SKILLS:
        raise Refusal(f"Ya hay {limits.SKILLS} habilidades instaladas, el límite. Quita una con «houdi skills remove».")
    records.put(CATALOG, Catalog(descriptions=dict(sorted({**known, skill.name: skill.description}.items()))))
    records.put(skill_key(skill.name), skill)
    return skill.name in known


def uninstall(records: Transaction, name: str) -> None:
    known = catalog(records)
    if known.pop(name, None) is None:
        raise Refusal(f"No hay una habilidad instalada que se llame «{name}».")
    records.put(CATALOG, Catalog(descriptions=known))
    records.delete(skill_key(name))


def _scalar(source: str) -> str:
    first, _, rest = source.strip(" \t").partition("\n")
    if re.fullmatch(r"[|>][-+\d]*\s*(#.*)?", first):
        return " ".join(rest.split())
    text = " ".join(source.split())
    if quoted := _QUOTED.fullmatch(text):
        text = quoted[2].replace("''", "'") if quoted[1] is None else _ESCAPE.sub(_unescape, quoted[1])
        return " ".join(well_formed(text).split())
    return re.sub(r"(^| )# .*", "", text)


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else " " if code in "nrt" else code
