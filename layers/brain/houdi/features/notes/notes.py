"""Noting, finding, reading and editing."""

from datetime import datetime
from typing import Any

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.base.markdown import block, plain
from houdi.base.transaction import until_settled
from houdi.chats.risk import Risk
from houdi.features.notes import phrases
from houdi.memory import archive, briefing, files, keeping, search
from houdi.memory.access import check_may_change, shelf_in, unless_no_memory, unless_no_remember
from houdi.memory.entries import Entry
from houdi.memory.folder import Folder
from houdi.memory.settings import MemorySettings
from houdi.roster.people import Role
from houdi_common.limits import memory as limits
from houdi_common.text import shorten

LISTING = "memory"
_SHOWN_RESULTS, _LISTED_NOTES, _VIEWED_CHARS = 6, 20, 12_000
_WORTH_SHOWING = 0.55
"""Of the best score. Below it are mere neighbours and look-alikes, which only a model can make use of."""


class Note(Arguments):
    text: str


def prepare_note(ctx: Context, args: Note) -> Prepared[Note]:
    check_may_change(ctx)
    return Prepared(args, f"Anotar en la memoria:\n\n{block(keeping.checked_note(args.text))}", "Anotar en la memoria")


def remember(ctx: Context, args: Note) -> Done:
    message, by_model = ctx.turn.message, ctx.call.asked_by == "model"
    outside = by_model and (ctx.turn.read_outside or ctx.turn.outside_in_history)
    speaker = message.sender.name if message.group else ""
    is_new = keeping.add_note(ctx.step, shelf_in(ctx).owner, args.text, ctx.now, speaker=speaker, outside=outside)
    shown = plain(shorten(" ".join(args.text.split()), 200))
    return Done(f"Anotado: {shown}" if is_new else "Ya lo tenía anotado.", for_model="Anotado.")


def status(ctx: Context, args: Arguments) -> Done:
    lines = "\n".join(f"- {plain(line)}" for line in _folder(ctx).status())
    whose = "Memoria de este grupo" if ctx.turn.message.group else "Tu memoria"
    usage = "Anota con /remember, consulta con `/memory list`, `search` o `view`, y borra con /forget."
    return Done(f"**{whose}**\n{lines}\n\n{usage}")


class Query(Arguments):
    query: str


def find(ctx: Context, args: Query) -> Done:
    shelf, now = shelf_in(ctx), datetime.fromtimestamp(ctx.turn.at, ctx.zone)
    hits = search.search(ctx.services, shelf, args.query, now, _SHOWN_RESULTS, facts=files.facts(ctx.step, shelf.owner))
    if not hits:
        return Done("No encontré nada sobre eso en la memoria.")
    if ctx.call.asked_by != "model":
        hits = [hit for hit in hits if hit.score >= _WORTH_SHOWING * hits[0].score]
    return _numbered(ctx, "Esto es lo que recuerdo", hits, args.query)


def list_notes(ctx: Context, args: Arguments) -> Done:
    def read() -> tuple[list[Entry], int]:
        snapshot = archive.Snapshot(ctx.services, shelf_in(ctx).notes)
        return snapshot.newest(_LISTED_NOTES), snapshot.count

    notes, count = until_settled(read)
    if not notes:
        return Done("Todavía no tengo notas. Anota con /remember, o busca en lo conversado con `/memory search`.")
    title = "Esto tengo anotado" if len(notes) == count else f"Las últimas {len(notes)} de {count} notas"
    return _numbered(ctx, title, [search.Hit(note, 0, is_note=True) for note in notes], "")


def _numbered(ctx: Context, title: str, hits: list[search.Hit], question: str) -> Done:
    listing.show(ctx, LISTING, [digest(hit.entry.text) for hit in hits])
    limit = ctx.settings(MemorySettings).houdi_memory_snippet_max_chars
    lines = [briefing.line(hit, question, ctx.zone, limit) for hit in hits]
    numbered = "\n".join(f"{number}. {plain(line[1:].replace('] ', ': ', 1))}" for number, line in enumerate(lines, 1))
    return Done(
        f"{title}:\n\n{numbered}\n\nPara borrar uno: `/forget N`.",
        for_model="\n".join(lines),
        content="outside" if any(hit.entry.outside for hit in hits) else None,
    )


class Page(Arguments):
    path: str = Field(files.MEMORY, description="USER.md, MEMORY.md, SOUL.md, AGENTS.md, memory/AAAA-MM-DD.md…")
    start: int = Field(1, ge=1)
    lines: int = Field(limits.VIEW_LINES, ge=1)


def view(ctx: Context, args: Page) -> Done:
    folder = _folder(ctx)
    name = folder.resolve(args.path)
    lines = folder.read(name).split("\n")
    if args.start > len(lines):
        raise Refusal(f"{name} llega hasta la línea {len(lines)}.")
    shown = lines[args.start - 1 :][: min(args.lines, limits.VIEW_LINES)]
    while len(shown) > 1 and sum(map(len, shown)) > _VIEWED_CHARS:
        shown.pop()
    last = args.start + len(shown) - 1
    more = f"\n\nLíneas {args.start} a {last} de {len(lines)}. Sigue con `/memory view {name} {last + 1}`."
    text = block("\n".join(shown)) + (more if last < len(lines) else "")
    return Done(text, content="outside" if name.startswith("memory/") else None)


class Edit(Arguments):
    path: str = Field(description="USER.md, MEMORY.md, SOUL.md, AGENTS.md, HEARTBEAT.md o CONTINUITY.md")
    new: str = Field("", description="Texto que se agrega al final, o que reemplaza a `old`")
    old: str = Field("", description="Texto exacto que se reemplaza")


def prepare_edit(ctx: Context, args: Edit) -> Prepared[Edit]:
    name = _folder(ctx).resolve(args.path)
    check_may_change(ctx, everyone=name in files.FOR_EVERYONE)
    _edited(ctx, name, args)
    old = f"\n\nQuitar:\n\n{block(args.old)}" if args.old else ""
    new = f"\n\nAgregar:\n\n{block(args.new)}" if args.new else ""
    return Prepared(args.model_copy(update={"path": name}), f"Cambiar {name}.{old}{new}", f"Cambiar {name}")


def edit(ctx: Context, args: Edit) -> Done:
    text = _edited(ctx, args.path, args)
    _folder(ctx).write(args.path, text)
    reach = " Vale para todos los chats." if args.path in files.FOR_EVERYONE else ""
    return Done(f"Actualicé {args.path}.{reach}{files.overflow(ctx.settings, args.path, text)}")


def _edited(ctx: Context, name: str, args: Edit) -> str:
    if name.startswith("memory/"):
        raise Refusal("Las notas diarias se agregan con /remember y se borran con /forget.")
    text = _folder(ctx).read(name)
    if not args.old:
        if not args.new.strip():
            raise Refusal("Falta el texto que hay que agregar.")
        own, heading, taught = text.partition("\n\n## Dynamic Skills") if name == files.AGENTS else (text, "", "")
        return f"{own}\n{args.new.strip()}{heading}{taught}"
    if text.count(args.old) != 1:
        raise Refusal(f"Ese texto aparece {text.count(args.old)} veces en {name}, y debe aparecer exactamente una.")
    return text.replace(args.old, args.new)


def _folder(ctx: Context) -> Folder:
    return Folder(ctx.step, shelf_in(ctx), ctx.zone)


ACTIONS: list[Action[Any]] = [
    Action(
        name="memory.remember",
        domain="memory",
        summary="Anota algo para recordarlo siempre",
        description="Guarda un dato duradero de la persona, en una frase. No es para avisos con hora.",
        arguments=Note,
        risk=Risk.SETTING,
        run=remember,
        prepare=prepare_note,
        slash=["/remember <nota:text...>"],
        examples=[
            "acordate que soy alérgico al maní",
            "recuerda que mi hija se llama Emilia",
            "acuérdate de que prefiero el café sin azúcar",
            "recordá que el servidor de producción es atlas",
            "guarda en tu memoria que vivo en Ñuñoa",
            "anota que la placa del carro es ABC-123",
            "no olvides que soy vegetariana",
            "tené en cuenta que uso Debian",
            "memoriza que mi contador se apellida Rojas",
            "quiero que recuerdes que trabajo desde casa",
            "guardá que las llaves están en la guantera",
            "guarda que el portero se llama Raúl",
            "que no se te olvide que soy zurdo",
            "toma nota de que mi talla es M",
        ],
        counterexamples=[
            "recuérdame que mañana tengo dentista",
            "acordate que mañana a las 9 tengo que llamar al banco",
            "recuerda que tengo que comprar pan",
            "¿recuerdas qué te dije del auto?",
            "recuerda qué comí",
            "anota en notas.txt que falta leche",
        ],
        hear=phrases.note,
        tool="remember",
        offered_if_room=True,
        needs=unless_no_remember,
        guarded=True,
        private=True,
        working="Anotando",
        in_view=True,
    ),
    Action(
        name="memory.status",
        domain="memory",
        summary="Muestra qué hay en la memoria",
        arguments=Arguments,
        risk=Risk.READ,
        run=status,
        slash=["/memory", "/memory status"],
        examples=[
            "estado de tu memoria",
            "¿cómo está tu memoria?",
            "mostrame el estado de tu memoria",
            "¿qué tienes en tu memoria?",
            "¿qué tenés guardado en tu memoria?",
            "¿cuántas notas tienes guardadas?",
            "¿cuántos recuerdos tenés?",
            "muéstrame tu memoria",
        ],
        counterexamples=["¿cuánta memoria libre queda?", "estado de la memoria del servidor", "¿cómo está la memoria?"],
        hear=phrases.status,
        role=Role.GUEST,
        private=True,
        in_view=True,
    ),
    Action(
        name="memory.list",
        domain="memory",
        summary="Lista las últimas notas",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_notes,
        slash=["/memory list"],
        examples=[
            "¿qué tienes anotado?",
            "¿qué tenés anotado de mí?",
            "¿qué llevas apuntado?",
            "¿qué te pedí que recuerdes?",
            "¿qué cosas te he pedido recordar?",
            "mostrame tus notas",
            "lista tus recuerdos",
            "muéstrame lo que anotaste",
        ],
        counterexamples=["¿qué tengo anotado para mañana?", "lista las notas de la carpeta"],
        hear=phrases.note_list,
        role=Role.GUEST,
        private=True,
        in_view=True,
    ),
    Action(
        name="memory.search",
        domain="memory",
        summary="Busca en las notas y en lo ya conversado",
        arguments=Query,
        risk=Risk.READ,
        run=find,
        slash=["/memory search <texto:query...>"],
        examples=[
            "buscá en memoria sobre el contrato",
            "busca en tu memoria el nombre del plomero",
            "¿te acordás de lo que hablamos del viaje?",
            "¿te acuerdas de la dirección de la bodega?",
            "¿recordás el presupuesto de la obra?",
            "¿qué recuerdas sobre mi auto?",
            "¿qué te dije sobre la mudanza?",
            "checa en tus recuerdos lo del seguro",
            "¿qué hablamos de la pega nueva?",
        ],
        counterexamples=["busca en la web memoria ram barata", "busca memoria.pdf", "¿te acordás?"],
        hear=phrases.query,
        role=Role.GUEST,
        tool="search_memory",
        needs=unless_no_memory,
        private=True,
        working="Buscando en la memoria",
        in_view=True,
    ),
    Action(
        name="memory.view",
        domain="memory",
        summary="Muestra un archivo de memoria",
        arguments=Page,
        risk=Risk.READ,
        run=view,
        slash=["/memory view [archivo:path] [desde:start] [líneas:lines]"],
        examples=[
            "mostrame MEMORY.md",
            "muéstrame tu SOUL.md",
            "lee USER.md",
            "¿qué dice HEARTBEAT.md?",
            "abrí el AGENTS.md",
            "enséñame CONTINUITY.md",
            "muestra las notas de hoy",
            "mostrame mis notas de ayer",
        ],
        counterexamples=["lee README.md", "muéstrame notas.md", "lee proyecto/AGENTS.md"],
        hear=phrases.page,
        tool="read_memory_file",
        needs=unless_no_memory,
        private=True,
    ),
    Action(
        name="memory.edit",
        domain="memory",
        summary="Agrega texto a un archivo de memoria",
        description="Cambia un archivo de memoria: perfil (USER.md), datos fijos (MEMORY.md), personalidad (SOUL.md).",
        arguments=Edit,
        risk=Risk.SETTING,
        run=edit,
        prepare=prepare_edit,
        slash=["/memory add <archivo:path> <texto:new...>"],
        examples=[
            "agregá a USER.md que me llamo Inés",
            "añade a MEMORY.md: el backup corre los domingos",
            "pon en SOUL.md que hables de usted",
            "suma a HEARTBEAT.md revisar los certificados",
            "escribe en USER.md que vivo en Puebla",
            "agrega a mi perfil que soy enfermera",
            "cambia tu personalidad para que sea más formal",
            "saca de MEMORY.md lo del backup",
        ],
        counterexamples=["agrega a notas.md que falta pan"],
        hear=phrases.addition,
        tool="edit_memory_file",
        needs=unless_no_remember,
        guarded=True,
        private=True,
    ),
]
