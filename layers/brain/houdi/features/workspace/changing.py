"""Making, editing, moving and deleting files, and undoing that."""

from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done, Instead, Prepared
from houdi.actions.context import Context
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.markdown import block, code, plain
from houdi.chats.events import Invocation
from houdi.chats.risk import Risk
from houdi.features.workspace.paths import FILE, NAME, PATH, QUOTED, THING, WORKSPACE, AtPath, hearing, resolved
from houdi.spanish.hearing import Utterance
from houdi_common.limits import host as limits
from houdi_common.ports import Json
from houdi_common.text import head_and_tail, size_in_words
from houdi_common.work.workspace import Changed, EditText, Entry, Inspect, MakeFolder, Move, Remove, WriteText

_MAKE = r"(?:crea|crear|creame|create|arma|armame|haz|hazme|hace|haceme|genera|generame)"
_CALLED = r"(?:nuev[oa] )?(?:(?:llamad[oa]|que se llame|de nombre|con el nombre) )?"
_THERE = rf"(?: en {WORKSPACE})?"
_DELETE = r"(?:elimina|eliminar|eliminame|borra|borrar|borrame|bota|botame|suprime|suprimi)"
_DESCRIBED = (
    r"(?:del?|que|lo|el|la|los|las|mis?|tus?|una?|algo|cuant\w+|como|cual\w*|si|anterior|es[teoa]+)\b|.* y \w+l[oa]\b"
)
"""In "que diga la fecha de hoy" the words describe the text, and are not it."""
_PREVIEWED_CHARS = 1_500


def _changed(ctx: Context, text: str, changed: Changed) -> Done:
    listing.focus_on(ctx, FILE, changed.path)
    lost = "" if changed.undoable else f"No se podrá deshacer: {plain(changed.why_not or 'era demasiado grande')}."
    return Done(" ".join(filter(None, [text, lost, plain(changed.news)])))


def _new_path(ctx: Context, name: str) -> str:
    """A name that is being given is never a list's number."""
    return name if ctx.call.asked_by == "model" else unquote(name)


def prepare_folder(ctx: Context, args: AtPath) -> Prepared[AtPath]:
    path = _new_path(ctx, args.path)
    return Prepared(AtPath(path=path), f"Crear la carpeta {code(path)}.")


def make_folder(ctx: Context, args: AtPath) -> Done:
    made = ctx.on_host(MakeFolder(path=args.path))
    return _changed(
        ctx,
        f"La carpeta {code(made.path)} ya existía." if made.replaced else f"Creé la carpeta {code(made.path)}.",
        made,
    )


class Writing(AtPath):
    content: str = Field("", max_length=limits.WRITE_CHARS)
    overwrite: bool = Field(False, description="Reemplaza el archivo si ya existe.")
    append: bool = Field(False, description="Agrega al final.")


def prepare_write(ctx: Context, args: Writing) -> Prepared[Writing]:
    content = args.content if ctx.call.asked_by == "model" else unquote(args.content)
    verb = "Agregar a" if args.append else "Escribir" if args.overwrite else "Crear"
    shown = f"\n\n{block(head_and_tail(content, _PREVIEWED_CHARS))}" if content else ""
    path = resolved(ctx, args.path) if args.append else args.path
    return Prepared(args.model_copy(update={"content": content, "path": path}), f"{verb} {code(path)}.{shown}")


def write(ctx: Context, args: Writing) -> Done:
    saved = ctx.on_host(WriteText(path=args.path, text=args.content, overwrite=args.overwrite, append=args.append))
    verb = "Creé" if not saved.replaced else "Agregué el texto a" if args.append else "Reemplacé"
    way_back = " Lo anterior vuelve con /undo." if saved.replaced and saved.undoable and not args.append else ""
    return _changed(ctx, f"{verb} {code(saved.path)} ({size_in_words(saved.size)}).{way_back}", saved)


_hear_new_file = hearing(
    rf"{_MAKE} (?:el |un )?(?:nuevo )?(?:archivo|fichero) (?:vacio )?{_CALLED}(?P<path>{PATH}){_THERE}"
    r"(?: (?:con (?:el |este )?(?:contenido|texto)|que diga)(?: ?:\s*| (?=[\"“«]))(?P<content>.+))?",
    rf"{_MAKE} (?:el |un )?archivo {_CALLED}(?P<path>{PATH}) (?:con el texto|que diga) (?!{_DESCRIBED})(?P<content>.+)",
)
_hear_addition = hearing(
    rf"(?:agrega|anade|anadi|suma)(?:le)? (?:la linea |el texto )?(?P<content>{QUOTED}) (?:al final del?|al?|en) "
    r"(?:archivo )?(?P<path>[\w./-]+\.(?:txt|csv|log))"
)


def hear_write(utterance: Utterance) -> Json | None:
    if isinstance(args := _hear_addition(utterance), dict):
        return {**args, "append": True}
    return args if isinstance(args := _hear_new_file(utterance), dict) else None


class Editing(AtPath):
    old: str = Field(
        min_length=1, max_length=limits.WRITE_CHARS, description="Texto exacto; debe aparecer una sola vez."
    )
    new: str = Field(max_length=limits.WRITE_CHARS)


def prepare_edit(ctx: Context, args: Editing) -> Prepared[Editing]:
    path = resolved(ctx, args.path)
    old, new = (block(head_and_tail(text, _PREVIEWED_CHARS)) for text in (args.old, args.new))
    return Prepared(args.model_copy(update={"path": path}), f"En {code(path)}, cambiar\n\n{old}\n\npor\n\n{new}")


def edit(ctx: Context, args: Editing) -> Done:
    saved = ctx.on_host(EditText(path=args.path, old=args.old, new=args.new))
    return _changed(ctx, f"Edité {code(saved.path)}.", saved)


class Moving(AtPath):
    destination: str = Field(description="La ruta nueva, o una carpeta.")
    rename: SkipJsonSchema[bool] = False
    """A bare new name then stays in the same folder."""


def prepare_move(ctx: Context, args: Moving) -> Prepared[Moving]:
    source, destination = resolved(ctx, args.path), args.destination
    if args.rename and "/" not in destination:
        destination = str(PurePosixPath(source).parent / destination)
    return Prepared(Moving(path=source, destination=destination), f"Mover {code(source)} a {code(destination)}.")


def move(ctx: Context, args: Moving) -> Done:
    moved = ctx.on_host(Move(source=args.path, destination=args.destination))
    verb = "Renombré" if PurePosixPath(args.path).parent == PurePosixPath(moved.path).parent else "Moví"
    return _changed(ctx, f"{verb} {code(args.path)} a {code(moved.path)}.", moved)


_SOURCE = rf"(?: {THING} (?P<named>{NAME})| (?P<path>{PATH})| el (?P<number>\d{{1,3}})|(?P<it>lo|la))"
_hear_rename = hearing(
    rf"renombra(?:r|me)?{_SOURCE} (?:a|como|por) (?P<destination>{NAME})",
    rf"cambia(?:le)? el nombre (?:a|de) (?P<path>{PATH}) (?:a|por) (?P<destination>{PATH})",
    rf"cambia(?:le)? el nombre (?:(?:a|de) la carpeta|(?:al|del) archivo) (?P<path>{NAME}) (?:a|por) "
    rf"(?P<destination>{NAME})",
)
_hear_move = hearing(
    rf"(?:mueve|move|mover|moveme|mueveme){_SOURCE} a (?:la carpeta (?P<folder>{NAME})|(?P<destination>{PATH}))",
    rf"(?:pasa|lleva|mete|traslada){_SOURCE} (?:a|en|para) la carpeta (?P<folder>{NAME})",
)


def hear_move(utterance: Utterance) -> Json | None:
    if isinstance(args := _hear_rename(utterance), dict):
        return {**args, "rename": True}
    if not isinstance(args := _hear_move(utterance), dict):
        return None
    return {"destination": f"{args.pop('folder')}/", **args} if "folder" in args else args


class Removing(Arguments):
    paths: Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)] = Field(
        min_length=1, max_length=50, description="Rutas exactas, sin comodines."
    )
    undo_promised: SkipJsonSchema[bool] = False
    not_copied: SkipJsonSchema[str] = ""
    """Why a first try, which promised an undo, removed nothing."""


def prepare_remove(ctx: Context, args: Removing) -> Prepared[Removing]:
    """The runner says what each name really is, and that is what gets approved."""
    found = ctx.on_host(Inspect(paths=[resolved(ctx, name) for name in args.paths]))
    paths = [entry.path for entry in found.entries]
    if "." in paths:
        raise Refusal("Eso nombra el workspace entero; indica un archivo o una carpeta.")
    why_not = args.not_copied or found.why_not or "no puedo respaldar tanto" * (not found.undoable)
    way_back = f"**No se puede deshacer**: {plain(why_not)}." if why_not else "Podrás deshacerlo con /undo."
    preview = "Borrar del workspace:\n" + "\n".join(f"- {_described(entry)}" for entry in found.entries)
    removing = Removing(paths=paths, undo_promised=not why_not)
    return Prepared(removing, f"{preview}\n\n{way_back}", summary=f"borrar {', '.join(paths)}")


def _described(entry: Entry) -> str:
    if entry.kind == "folder":
        files = "1 archivo" if entry.files == 1 else f"{entry.files} archivos"
        return f"la carpeta {code(entry.path)}, con {files} ({size_in_words(entry.size)})"
    return f"{code(entry.path)} ({'solo el enlace' if entry.kind == 'link' else size_in_words(entry.size)})"


def remove(ctx: Context, args: Removing) -> Done | Instead:
    removed = ctx.on_host(Remove(paths=args.paths, must_be_undoable=args.undo_promised))
    if not removed.entries:
        again = Invocation(action=ctx.call.action, args={"paths": args.paths, "not_copied": removed.why_not})
        return Instead(again, say="No borré nada, porque no pude guardar la copia que prometí.")
    way_back = " Se recupera con /undo." if removed.undoable else ""
    names = ", ".join(code(entry.path) for entry in removed.entries)
    return Done(f"Borré {names}.{way_back} {plain(removed.news)}".strip())


_hear_remove = hearing(rf"{_DELETE}{_SOURCE}(?: del workspace)?")


def hear_remove(utterance: Utterance) -> Json | None:
    args = _hear_remove(utterance)
    return {"paths": [args["path"]]} if isinstance(args, dict) else None


ACTIONS: list[Action[Any]] = [
    Action(
        name="workspace.mkdir",
        domain="workspace",
        summary="Crea una carpeta",
        arguments=AtPath,
        risk=Risk.CHANGE,
        run=make_folder,
        prepare=prepare_folder,
        slash=["/workspace mkdir <ruta:path...>"],
        examples=[
            "crea carpeta reportes/2026",
            "creá una carpeta llamada facturas",
            "haceme una carpeta que se llame fotos",
            "crea el directorio respaldos en el workspace",
            "hazme la carpeta clientes",
            "nueva carpeta apuntes",
        ],
        counterexamples=["crea una carpeta para cada mes", "¿cómo se crea una carpeta?"],
        hear=hearing(
            rf"(?:(?:{_MAKE}|necesito(?=.* (?:llam|nombre))) (?:la |una |el |un )?(?:nuev[oa] )?|nuev[oa] )"
            rf"(?:carpeta|directorio) {_CALLED}(?P<path>{NAME}){_THERE}"
        ),
        tool="make_folder",
        on_host=True,
    ),
    Action(
        name="workspace.write",
        domain="workspace",
        summary="Crea un archivo de texto; /workspace write lo reemplaza si existe",
        description="Crea o escribe un archivo de texto en el workspace.",
        arguments=Writing,
        risk=Risk.CHANGE,
        run=write,
        prepare=prepare_write,
        slash=[
            "/mkfile <ruta:path> [contenido:content...]",
            "/workspace touch <ruta:path> [contenido:content...]",
            "/workspace write <ruta:path> <contenido:content...> {overwrite=true}",
            "/workspace append <ruta:path> <contenido:content...> {append=true}",
        ],
        examples=[
            "crea archivo notas.txt",
            "crea archivo datos.csv con contenido: id,nombre\\n1,Ana",
            'crea archivo config.json con contenido: {"modo":"demo"}',
            "creá un archivo llamado compras.md",
            "haceme un archivo pendientes.txt con el texto: llamar al banco",
            "hazme el archivo ideas.txt",
            'agregá "comprar pan" al final de notas.txt',
            "crea un archivo saludo.txt que diga hola mundo",
        ],
        counterexamples=[
            "crea un archivo con un poema sobre el mar",
            "crea archivo resumen.md con lo que hablamos",
            "crea un archivo hoy.txt que diga la fecha de hoy",
            "crea un archivo a.txt que diga hola y mándamelo",
        ],
        hear=hear_write,
        tool="write_file",
        on_host=True,
    ),
    Action(
        name="workspace.edit",
        domain="workspace",
        summary="Cambia un fragmento de un archivo de texto",
        arguments=Editing,
        risk=Risk.CHANGE,
        run=edit,
        prepare=prepare_edit,
        slash=["/workspace edit <ruta:path> <antes:old> <después:new>"],
        tool="edit_file",
        on_host=True,
    ),
    Action(
        name="workspace.move",
        domain="workspace",
        summary="Mueve o renombra un archivo o una carpeta",
        arguments=Moving,
        risk=Risk.CHANGE,
        run=move,
        prepare=prepare_move,
        slash=[
            "/workspace mv <origen:path> <destino:destination>",
            "/workspace rename <origen:path> <destino:destination> {rename=true}",
        ],
        examples=[
            'mueve "files/reporte.pdf" a "archivados/reporte.pdf"',
            'renombra "archivados/reporte.pdf" a "archivados/reporte-final.pdf"',
            "mové notas.txt a la carpeta viejos",
            "renombrá el archivo a.txt como b.txt",
            "mueve el archivo datos.csv a respaldos/datos.csv",
            "pasá informe.pdf a la carpeta viejos",
        ],
        counterexamples=["mueve la reunión al viernes", "mueve todos los pdf a archivados"],
        hear=hear_move,
        tool="move_file",
        on_host=True,
    ),
    Action(
        name="workspace.remove",
        domain="workspace",
        summary="Borra un archivo o una carpeta",
        arguments=Removing,
        risk=Risk.DANGER,
        run=remove,
        prepare=prepare_remove,
        slash=["/workspace rm <ruta|número:paths...>"],
        examples=[
            'elimina "archivados/reporte-final.pdf"',
            "borrá el archivo notas.txt",
            "borra la carpeta temporales",
            "elimina viejo.log del workspace",
            "bórrame el archivo 2",
            "bota el archivo viejo.log",
        ],
        counterexamples=["borra todos los archivos viejos", "no borres notas.txt", "elimina la tarea 2"],
        hear=hear_remove,
        tool="delete_files",
        on_host=True,
    ),
]
