"""Listing, reading and sending files."""

from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import block, code
from houdi.base.settings import FileSettings
from houdi.chats.events import File
from houdi.chats.risk import Risk
from houdi.features.workspace.paths import FILE, NAME, PATH, WORKSPACE, AtPath, hearing, with_path_resolved
from houdi.spanish.hearing import Utterance
from houdi_common.jobs import is_file_of
from houdi_common.limits import core as core_limits
from houdi_common.limits import host as limits
from houdi_common.ports import Json
from houdi_common.text import size_in_words
from houdi_common.work.workspace import Entries, Entry, ListFolder, ReadText, Upload

_LISTED = 60
_SHOW = r"(?:mostrame|muestrame|mostra|muestra|ensename|decime|dime|lista|listame|listar|ver|dejame ver|quiero ver)"
_TOP = (
    r"(?:(?:la|mi|tu) carpeta|(?:el|mi|tu) directorio) (?:actual|principal|raiz|base|inicial|de trabajo|del workspace)"
    r"|esta carpeta|este directorio"
)
"""These describe the workspace, and name no folder in it."""
_FOLDER = rf"(?:{WORKSPACE}|{_TOP}|(?:la carpeta|el directorio) (?P<path>{NAME}))"
_SEND = r"(?:envia|manda|pasa)"


def _row(entry: Entry) -> str:
    if entry.kind == "folder":
        return code(f"{entry.path}/")
    return f"{code(entry.path)} ({'enlace' if entry.kind == 'link' else size_in_words(entry.size)})"


def _numbered(ctx: Context, title: str, found: Entries, when_empty: str) -> Done:
    if not found.entries:
        return Done(when_empty)
    listing.show(ctx, FILE, [entry.path for entry in found.entries])
    rows = "\n".join(f"{number}. {_row(entry)}" for number, entry in enumerate(found.entries, 1))
    return Done(f"{title}\n{rows}" + (f"\n\nY {found.more} más." if found.more else ""), content="output")


class Folder(AtPath):
    path: str = Field(".", description="Relativa al workspace.")


def list_folder(ctx: Context, args: Folder) -> Done:
    found = ctx.on_host(ListFolder(path=args.path, limit=_LISTED))
    if args.path == ".":
        return _numbered(ctx, "**Workspace**", found, "El workspace está vacío.")
    return _numbered(ctx, f"**En** {code(args.path)}", found, f"La carpeta {code(args.path)} está vacía.")


class Received(Arguments):
    folder: Literal["files", "images"]
    limit: int = Field(20, ge=1, le=limits.LISTING_ENTRIES)


def list_received(ctx: Context, args: Received) -> Done:
    found = ctx.on_host(ListFolder(path=args.folder, newest_files=True, limit=args.limit))
    title, what = ("Últimos archivos", "archivos") if args.folder == "files" else ("Últimas imágenes", "imágenes")
    return _numbered(
        ctx, f"**{title}**", found, f"No hay {what} en {code(args.folder + '/')}. Lo que me envíes queda ahí."
    )


def hear_received(utterance: Utterance) -> Json | None:
    kind, sent = "(?:(?P<images>imagenes|fotos)|archivos)", "te (?:mande|envie|pase|subi|he (?:mandado|enviado|pasado))"
    heard = utterance.match(rf"(?:{_SHOW} l[ao]s|que|cuales) {kind} (?:que )?{sent}")
    return None if heard is None else {"folder": "images" if heard else "files"}


class Reading(AtPath):
    first_line: int = Field(1, ge=1)


def read(ctx: Context, args: Reading) -> Done:
    work = ReadText(path=args.path, first_line=args.first_line, chars=core_limits.RESULT_CHARS - 1_000)
    text = ctx.on_host(work)
    listing.focus_on(ctx, FILE, text.path)
    whole = text.first_line == 1 and text.last_line == text.lines
    extent = "" if whole else f", líneas {text.first_line} a {text.last_line} de {text.lines}"
    return Done(
        f"{code(text.path)}{extent}:\n\n{block(text.text)}",
        for_model=f"{text.path}{extent}:\n{text.text}",
        content="outside",
    )


def send(ctx: Context, args: AtPath) -> Done:
    uploaded = ctx.on_host(Upload(path=args.path, max_bytes=ctx.settings(FileSettings).houdi_file_max_file_bytes))
    if not is_file_of(ctx.host.name, uploaded.blob):
        raise Refusal("El equipo respondió con un archivo que no es suyo, así que no lo envié.")
    listing.focus_on(ctx, FILE, uploaded.path)
    file = File(name=PurePosixPath(uploaded.path).name, blob=uploaded.blob)
    return Done(f"Aquí está {code(uploaded.path)} ({size_in_words(uploaded.size)}).", files=[file])


ACTIONS: list[Action[Any]] = [
    Action(
        name="workspace.list",
        domain="workspace",
        summary="Lista una carpeta del workspace",
        arguments=Folder,
        risk=Risk.READ,
        run=list_folder,
        prepare=with_path_resolved,
        slash=["/workspace list [ruta:path...]", "/workspace ls [ruta:path...]", "/workspace"],
        examples=[
            "mostrame que hay en workspace",
            "¿qué hay en el workspace?",
            "lista mis archivos",
            "muéstrame los archivos del workspace",
            "¿qué archivos tengo?",
            "¿qué hay en la carpeta reportes?",
            "enséñame el contenido de la carpeta fotos",
            "listame la carpeta reportes/2026",
            "¿qué archivos hay en docs?",
        ],
        counterexamples=[
            "¿qué ocupa más espacio en mi workspace?",
            "ordena el workspace",
            "¿qué archivos hay en /etc?",
        ],
        hear=hearing(
            rf"(?:{_SHOW} )?(?:que|lo que) (?:archivos |cosas )?(?:hay|tengo) en {_FOLDER}",
            rf"{_SHOW} (?:(?:el contenido|los archivos) (?:del?|en) )?{_FOLDER}",
            rf"(?:que|cuales) archivos (?:hay|tengo) en (?![/~]|total|drive|dropbox|gmail)(?P<path>{NAME})",
            r"que hay en (?P<path>[\w-]+/[\w/-]*)",
            rf"(?:{_SHOW}|cuales son) (?:todos )?(?:mis |los |las )?(?:archivos|carpetas)",
            r"(?:que|cuales) archivos (?:tengo|hay)(?: guardados)?",
        ),
        tool="list_folder",
        on_host=True,
        working="Mirando el workspace",
    ),
    Action(
        name="workspace.received",
        domain="workspace",
        summary="Lista los últimos archivos que me enviaste; /images, las imágenes",
        arguments=Received,
        risk=Risk.READ,
        run=list_received,
        slash=["/files [cantidad:limit] {folder=files}", "/images [cantidad:limit] {folder=images}"],
        examples=["mostrame las imágenes que te mandé", "¿qué archivos te envié?", "¿qué fotos te pasé?"],
        hear=hear_received,
        tool="list_received_files",
        on_host=True,
        working="Mirando el workspace",
    ),
    Action(
        name="workspace.read",
        domain="workspace",
        summary="Muestra un archivo de texto",
        arguments=Reading,
        risk=Risk.READ,
        run=read,
        prepare=with_path_resolved,
        slash=["/workspace read <ruta:path> [línea:first_line]"],
        tool="read_file",
        on_host=True,
        working="Leyendo",
    ),
    Action(
        name="workspace.send",
        domain="workspace",
        summary="Te envía un archivo del workspace",
        arguments=AtPath,
        risk=Risk.READ,
        run=send,
        prepare=with_path_resolved,
        slash=["/getfile <ruta|número:path...>", "/workspace send <ruta|número:path...>"],
        examples=[
            'enviame "files/reporte.pdf"',
            "enviame el archivo 2",
            "mándame el archivo notas.txt",
            "pasame informe.docx",
            "pásame el 3",
            "envíame reportes/enero.csv",
            "mandame el archivo presupuesto.xlsx",
            "mándamelo",
        ],
        counterexamples=["mandale informe.pdf a Ana", "envía el archivo por correo"],
        hear=hearing(
            rf"{_SEND}me (?:el (?:archivo|fichero|documento) (?P<named>{NAME})|(?:el )?(?P<path>{PATH}))",
            rf"(?:necesito|dame|comparteme|descargame) el archivo (?P<path>{PATH})",
            rf"{_SEND}me (?:el|la) (?:numero |imagen |foto )?(?P<number>\d{{1,3}})",
            rf"{_SEND}me(?P<it>lo|la)",
        ),
        tool="send_file",
        description="Le envía a la persona, en este chat, un archivo del workspace.",
        on_host=True,
        working="Buscando el archivo",
    ),
]
