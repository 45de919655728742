"""`houdi memory`."""

import json
import os
import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from houdi_cli import options
from houdi_cli.errors import Problem
from houdi_common.limits import memory as limits

if TYPE_CHECKING:
    from houdi.chats.transaction import ChatTransaction
    from houdi.memory.folder import Folder
    from houdi_cli.memory import Memory


@click.group("memory", subcommand_metavar="COMANDO", options_metavar="[OPCIONES]")
def command() -> None:
    """Consulta, edita, importa y exporta la memoria."""


@command.command("status")
@options.chat_id
@options.user_id
def status(chat_id: int, user_id: int | None) -> None:
    """Muestra qué hay en la memoria."""
    from houdi_cli.memory import opened

    with opened(chat_id, user_id) as memory:
        print("\n".join(_folder(memory).status()))


@command.command("view")
@click.argument("path", default="MEMORY.md", metavar="[ARCHIVO]")
@click.argument("start", type=click.IntRange(1), default=1, metavar="[DESDE]")
@click.argument("lines", type=click.IntRange(1), required=False, metavar="[LÍNEAS]")
@options.chat_id
@options.user_id
def view(path: str, start: int, lines: int | None, chat_id: int, user_id: int | None) -> None:
    """Imprime un archivo de memoria.

    Hay AGENTS.md, SOUL.md, USER.md, HEARTBEAT.md, MEMORY.md, CONTINUITY.md y memory/AAAA-MM-DD.md.
    """
    from houdi_cli.memory import opened
    from houdi_common.text import visible

    with opened(chat_id, user_id) as memory:
        folder = _folder(memory)
        print(visible("\n".join(folder.read(folder.resolve(path)).split("\n")[start - 1 :][:lines]), keep="\n\t"))


@command.command("edit")
@click.argument("path", default="MEMORY.md", metavar="[ARCHIVO]")
@click.option("--from", "source", type=click.Path(path_type=Path), metavar="RUTA", help="Toma el texto de ese archivo.")
@options.chat_id
@options.user_id
def edit(path: str, source: Path | None, chat_id: int, user_id: int | None) -> None:
    """Abre un archivo de memoria en tu editor. Si lo dejas vacío, vuelve a su contenido inicial."""
    from houdi.base.errors import Refusal
    from houdi.memory import files
    from houdi_cli.memory import opened

    with opened(chat_id, user_id) as memory:
        name = _folder(memory).resolve(path)
        if name in files.FOR_EVERYONE and not memory.is_admin:
            raise Problem(f"{name} vale para todos, así que solo lo cambia un administrador.")
        before = _folder(memory).read(name)
        draft = None if source else _in_editor(name, before)
        text = _read(source or draft or Path(), 10 * limits.SKILL_BYTES)

        def save(changes: "ChatTransaction") -> None:
            if draft and _folder(memory, changes).read(name) != before:
                raise Refusal(f"{name} cambió mientras lo editabas, así que no lo pisé.")
            _folder(memory, changes).write(name, text)

        changed = text.strip() != before
        try:
            if changed:
                memory.change(save)
        except Refusal as refusal:
            raise Refusal(f"{refusal} Tu texto quedó en {source or draft}.") from None
        if draft:
            draft.unlink()
        print(f"Guardé {name}.{files.overflow(memory.services.settings, name, text)}" if changed else "Sin cambios.")


@command.command("export")
@click.argument("destination", type=click.Path(path_type=Path), default="houdi-memoria", metavar="[CARPETA]")
@options.user_id
def export(destination: Path, user_id: int | None) -> None:
    """Exporta tu memoria a una carpeta nueva, en Markdown."""
    from houdi_cli.memory import opened

    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise Problem(f"{destination} ya existe y no es una carpeta vacía. Elige otra: no piso archivos.")
    with opened(user_id=user_id) as memory:
        pages = dict(_folder(memory).everything())
    destination.mkdir(mode=0o700, parents=True, exist_ok=True)
    for path, text in pages.items():
        (destination / path).parent.mkdir(parents=True, exist_ok=True)
        (destination / path).write_text(text + "\n", encoding="utf-8")
    print(f"Exporté {len(pages)} archivos a {destination}.")


@command.command("import")
@click.argument("file", type=click.Path(path_type=Path), metavar="ARCHIVO")
@options.chat_id
@options.user_id
def import_(file: Path, chat_id: int, user_id: int | None) -> None:
    """Agrega mensajes al historial de un chat. ARCHIVO es un JSON Lines de {"id", "date", "speaker", "text"}."""
    from houdi.memory import archive, importing
    from houdi_cli.memory import opened

    source = _read(file, limits.IMPORT_BYTES)
    with opened(chat_id, user_id) as memory:
        entries = importing.parse(source, memory.zone, memory.services.clock())
        added = archive.add_all(memory.services, memory.shelf, entries)
    repeated = f" Ya estaban: {len(entries) - added}." if added < len(entries) else ""
    print(f"Mensajes importados al chat {chat_id}: {added}.{repeated}")


@command.command("search")
@click.argument("words", nargs=-1, metavar="[TEXTO]")
@click.option(
    "--limit", type=click.IntRange(1, limits.SEARCH_RESULTS), default=5, metavar="N", help="Resultados. Por defecto, 5."
)
@options.chat_id
@options.user_id
@options.as_json
def search(words: tuple[str, ...], limit: int, chat_id: int, user_id: int | None, as_json: bool) -> None:
    """Busca en el historial de un chat y en tus notas. Sin TEXTO, lee una consulta por línea."""
    from houdi.base.transaction import Transaction
    from houdi.memory import briefing, files
    from houdi.memory.search import search as find
    from houdi_cli.memory import opened
    from houdi_common.text import visible

    with opened(chat_id, user_id) as memory:
        services, zone, shelf = memory.services, memory.zone, memory.shelf_to_search
        for question in [" ".join(words)] if words else _typed_lines():
            facts = files.facts(Transaction(services.store), shelf.owner)
            hits = find(services, shelf, question, datetime.fromtimestamp(services.clock(), zone), limit, facts=facts)
            if as_json:
                print(json.dumps({"results": [hit.as_json(zone) for hit in hits]}), flush=True)
            else:
                lines = (visible(briefing.line(hit, question, zone, 400)) for hit in hits)
                print("\n".join(lines) or "No encontré nada sobre eso en la memoria.", flush=True)


def _folder(memory: "Memory", changes: "ChatTransaction | None" = None) -> "Folder":
    from houdi.chats.transaction import ChatTransaction
    from houdi.memory.folder import Folder

    return Folder(changes or ChatTransaction(memory.services), memory.shelf, memory.zone)


def _typed_lines() -> Iterator[str]:
    from houdi_common.decoding import decode

    return (decode(raw).text.strip() for raw in sys.stdin.buffer)


def _read(path: Path, limit: int) -> str:
    from houdi_common.settings import read_text
    from houdi_common.text import size_in_words

    path = Path("/dev/stdin") if str(path) == "-" else path
    if not path.exists():
        raise Problem(f"No existe el archivo {path}.")
    if path.is_file() and path.stat().st_size > limit:
        raise Problem(f"{path} es demasiado grande: admito hasta {size_in_words(limit)}.")
    return read_text(path)


def _in_editor(name: str, text: str) -> Path:
    """The edited copy. It stays until it has been saved, so that a refusal loses nothing."""
    import tempfile

    if not (sys.stdin.isatty() or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise Problem("No hay una terminal donde abrir el editor. Usa --from RUTA, o --from - si el texto llega por |.")
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=f"-{Path(name).name}", delete=False) as draft:
        draft.write(text + "\n")
    try:
        click.edit(filename=draft.name)
    except click.ClickException:
        raise Problem(f"El editor falló, y no guardé nada. Revisa EDITOR, o usa --from {draft.name}.") from None
    return Path(draft.name)
