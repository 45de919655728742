"""The approval of a change, written to be read on a phone."""

from houdi.actions.context import Context
from houdi.actions.output import whole_output
from houdi.base.ids import digest
from houdi.base.markdown import block, code, command_lines, plain
from houdi.chats.events import File
from houdi_common.limits import host as limits
from houdi_common.ports import TEMPORARY
from houdi_common.text import duration_in_words, list_in_words, shorten, visible
from houdi_common.work.changes import Change, Preview


def shown(ctx: Context, change: Change, previews: dict[str, Preview]) -> tuple[str, list[File]]:
    parts, files = [plain(visible(shorten(" ".join(change.explanation.split()), 600)))], []
    hosts_by_diff: dict[str, list[str]] = {}
    for name, preview in previews.items():
        if preview.diff:
            hosts_by_diff.setdefault(whole_output(ctx, name, preview.blob, preview.diff), []).append(name)
    for diff, hosts in hosts_by_diff.items():
        where = f" en {list_in_words([code(name) for name in hosts])}" if len(previews) > 1 else ""
        text, attached = diff_shown(
            ctx, diff, f"cambio-{hosts[0]}.diff", limits.PREVIEWED_DIFF_CHARS // len(hosts_by_diff)
        )
        parts.append(f"**Archivos{where}**\n{text}")
        files += attached
    for title, scripts in (
        ("Comandos", change.commands),
        ("Comprobación", change.check),
        ("Rollback", change.rollback),
    ):
        parts += [f"**{title}**\n{block(command_lines(scripts))}"] if scripts else []
    return "\n\n".join([*parts, " ".join(_way_back(change, previews)), *_confirmation(previews)]), files


def diff_shown(ctx: Context, diff: str, name: str, room: int) -> tuple[str, list[File]]:
    """A long one is cut, and also comes as a file."""
    if len(diff) <= room:
        return block(diff), []
    file = File(name=name, blob=f"{TEMPORARY}diffs/{digest(ctx.chat.id, diff)}")
    ctx.services.blobs.put(file.blob, diff.encode())
    start = diff[:room].rpartition("\n")[0]
    missing = diff.count("\n") - start.count("\n") - 1
    return f"{block(start)}\nFaltan {missing} líneas: el diff completo va en {code(name)}.", [file]


def _way_back(change: Change, previews: dict[str, Preview]) -> list[str]:
    notes = ["Voy de a un equipo, y me detengo en el primero que falle."] * (len(previews) > 1)
    if checkers := sorted({checker for preview in previews.values() for checker in preview.checkers}):
        notes.append(f"Reviso la sintaxis con {list_in_words([code(checker) for checker in checkers])}.")
    steps = ["restauro los archivos"] * bool(change.files) + ["ejecuto el rollback"] * bool(change.rollback)
    notes += [f"Si algo falla, {list_in_words(steps)}."] if steps else []
    if change.commands:
        undone = "no tienen copia: solo los deshace el rollback" if change.rollback else "**no se pueden deshacer**"
        notes.append(f"Los efectos de los comandos {undone}.")
    return notes + ["No trae comprobación."] * (not change.check)


def _confirmation(previews: dict[str, Preview]) -> list[str]:
    asking = {name: preview for name, preview in previews.items() if preview.confirm_seconds}
    if not asking:
        return []
    first = next(iter(asking.values()))
    why = f"Como toca {plain(first.delicate)}, después" if first.delicate else "Después"
    within = duration_in_words(first.confirm_seconds or 0)
    note = f"{why} te pediré confirmarlo. Si no lo haces en {within}, se revierte solo."
    if unguarded := [code(name) for name, preview in asking.items() if not preview.kept_by_systemd]:
        note += (
            f" En {list_in_words(unguarded)} no puedo usar systemd, así que el plazo lo lleva el runner: si se cae, "
            "no se revierte hasta que vuelva."
        )
    return [note]
