"""Working out what a change would do to its files. Nothing is written."""

import base64
import difflib
import hashlib
import os
from dataclasses import dataclass

from houdi_common import delicate
from houdi_common.limits import host as limits
from houdi_common.masks import mask_in
from houdi_common.text import shorten, size_in_words
from houdi_common.work.changes import Change, FileEdit
from houdi_runner import masking
from houdi_runner.changes import keeper, syntax
from houdi_runner.config import RunnerSettings
from houdi_runner.editing import TextFile
from houdi_runner.errors import Failed, Refused
from houdi_runner.performing import Machine


@dataclass
class DraftFile:
    before: TextFile | None
    after: TextFile
    seen: str
    needs_root: bool


@dataclass(frozen=True)
class Draft:
    files: dict[str, DraftFile]
    """By real path."""
    as_root: bool
    delicate: str | None
    must_confirm: bool
    guarded: bool
    diff: str


def draft(machine: Machine, change: Change) -> Draft:
    """Raises `Failed` for whatever should not even be offered."""
    machine.require_changes()
    texts = [*change.commands, *change.check, *change.rollback, *(e.new or e.content or "" for e in change.files)]
    if marker := mask_in(*texts):
        raise Refused(
            f"{marker} es un valor que oculté, no el real, y no lo escribo. Edita con old y new, sin tocarlo."
        )
    files: dict[str, DraftFile] = {}
    for edit in change.files:
        _edit(machine, edit, files)
    for path, file in list(files.items()):
        if file.before == file.after:
            del files[path]
        elif (fault := syntax.fault_in(file.after)) and not (file.before and syntax.fault_in(file.before)):
            raise Failed(f"Con ese cambio, «{path}» {fault}. No toqué nada.")
    if not (files or change.commands):
        raise Failed("Ese cambio no cambia nada: no trae comandos, y los archivos ya están así.")
    by_commands = delicate.of_command("\n".join(change.commands))
    if not change.rollback and (by_commands or (change.confirm and not files)):
        what = f"tocan {by_commands}" if by_commands else "necesitan confirmación"
        raise Refused(f"Los comandos {what}, y el cambio no tiene vuelta atrás. Agrega el rollback que los deshace.")
    named = [*files, *(edit.path for edit in change.files)]
    area = by_commands or next(filter(None, map(delicate.of_file, named)), None)
    must_confirm = change.confirm or area is not None
    guarded = must_confirm and keeper.has_systemd(machine) and keeper.can_be_root(machine)
    diff = "".join(_diff(machine, path, file) for path, file in files.items())
    return Draft(files, any(file.needs_root for file in files.values()) or guarded, area, must_confirm, guarded, diff)


def _edit(machine: Machine, edit: FileEdit, files: dict[str, DraftFile]) -> None:
    path, data, as_root = _read(machine, edit.path)
    if path not in files:
        before = None if data is None else TextFile.of(path, data)
        seen = "" if data is None else hashlib.sha256(data).hexdigest()
        files[path] = DraftFile(before, before or TextFile(path), seen, as_root)
    file = files[path]
    if edit.content is not None:
        mark = "\ufeff" * file.after.text.startswith("\ufeff")
        file.after = file.after.holding(mark + file.after.in_its_style(edit.content))
    elif file.before is None and not file.after.text:
        raise Failed(f"«{path}» no existe. Para crearlo, usa content.")
    elif not edit.old or edit.new is None:
        raise Failed(f"Para «{path}» indica old y new, o content.")
    elif limits.MASK in edit.old:
        raise Failed(
            f"{limits.MASK} no está en el archivo: es un valor que oculté. Elige un fragmento que no lo incluya."
        )
    else:
        file.after = file.after.replacing(edit.old, edit.new)


def _read(machine: Machine, name: str) -> tuple[str, bytes | None, bool]:
    on_host = machine.settings(RunnerSettings).houdi_enter_host
    if not name.isprintable() or not name.strip() or (on_host and not name.startswith("/")):
        raise Failed(f"«{shorten(name, 200)}» no es una ruta válida. Usa una absoluta.")
    name = str(machine.workspace.root / os.path.expanduser(name))  # noqa: PTH111  `Path` raises for an unknown user.
    for as_root in (False, True):
        answer = keeper.Keeper(machine, "-", as_root)("read", name, str(limits.CHANGE_FILE_BYTES + 1))
        if answer.code != 0:
            break
        _, said, _ = os.fsdecode(answer.raw).split("\0")  # Around it there may be warnings of sudo's or of bash's.
        path, kind, content = f"{said}\n".split("\n", 2)
        if machine.sandbox.is_hidden(machine.view, path, on_host=on_host):
            raise Refused(f"«{path}» está oculto, y no lo edito con files. Se puede con un comando aprobado.")
        if kind == "odd":
            raise Failed(f"«{path}» no es un archivo común.")
        if kind != "denied":
            data = base64.b64decode(content) if kind == "file" else None
            if len(data or b"") > limits.CHANGE_FILE_BYTES:
                raise Failed(f"«{path}» supera los {size_in_words(limits.CHANGE_FILE_BYTES)} que edito con files.")
            return path, data, as_root
    if os.geteuid() == 0:
        raise Failed(f"No puedo escribir «{name}» ni como root: el disco es de solo lectura o el archivo es inmutable.")
    raise Refused(f"No tengo permiso para escribir «{name}», y «sudo -n» no está permitido. Nunca pido contraseñas.")


def _diff(machine: Machine, path: str, file: DraftFile) -> str:
    """The real lines are compared, and the masked ones shown. So a secret that changes is still seen to change."""
    texts = [(version.text if version else "").replace("\r\n", "\n") for version in (file.before, file.after)]
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in texts)
    shown_old, shown_new = (machine.settings.mask(masking.mask(text)).split("\n") for text in texts)
    lines = [f"--- {path}" + ("" if file.before else " (nuevo)")]
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(2):
        lines.append(f"@@ línea {group[0][1] + 1}")
        for tag, old_start, old_end, new_start, new_end in group:
            lines += [f"{' ' if tag == 'equal' else '-'}{line}" for line in shown_old[old_start:old_end]]
            lines += [f"+{line}" for line in shown_new[new_start:new_end] if tag != "equal"]
    return "\n".join(lines) + "\n"
