"""`/forget`: deleting words wherever they are kept, and saying where they stay."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.actions.forgetting import Forgetting, Mention
from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.base.markdown import plain
from houdi.base.transaction import Transaction, until_settled
from houdi.chats import audit
from houdi.chats.chat import Chat, chat_key
from houdi.chats.events import Event, Invocation, Status
from houdi.chats.outbox import Outgoing, dead_replies
from houdi.chats.risk import Risk
from houdi.chats.step import SYSTEM, Step
from houdi.features.notes import phrases
from houdi.features.notes.notes import LISTING
from houdi.memory import archive, erasing, files
from houdi.memory.access import check_may_change, shelf_in
from houdi.memory.entries import SHARED
from houdi.roster.people import Role
from houdi_common.limits import memory as limits
from houdi_common.limits.host import AUDIT_DAYS
from houdi_common.ports import Delete
from houdi_common.text import fold, list_in_words, shorten

FORGET, _DELETE_MENTIONS = "memory.forget", "memory.delete-mentions"
_EVERYTHING = ("todo", "all")
_SHOWN_NOTES = 5
_KINDS = {
    erasing.NOTES: ("nota", "notas"),
    erasing.MESSAGES: ("mensaje", "mensajes"),
    erasing.LINES: ("línea de tus archivos de memoria", "líneas de tus archivos de memoria"),
    erasing.RULES: ("habilidad", "habilidades"),
    "others": ("dato más", "datos más"),
}


class Forget(Arguments):
    what: str = Field(description="Palabras que aparecen en lo que hay que borrar")
    unsure: SkipJsonSchema[bool] = False
    """«Olvida lo del informe» may only mean "never mind", so nothing goes without a yes."""


def prepare_forget(ctx: Context, args: Forget) -> Prepared[Forget]:
    check_may_change(ctx)
    ctx.turn.message.remember = False  # Or this very turn would keep the words.
    owner, what = shelf_in(ctx).owner, args.what.strip()
    if not what:
        raise Refusal("Dime qué debo olvidar.")
    if fold(what) in _EVERYTHING:
        preview = "Borrar para siempre **toda** esta memoria: notas, conversaciones, resúmenes, perfil y habilidades."
        return Prepared(Forget(what=""), preview, risk=Risk.DANGER)
    known = list(erasing.texts(ctx.services, owner, archive.chats_of(ctx.step, owner)))
    if re.fullmatch(r"#?\d\d?", what):
        picked = listing.pick(ctx, LISTING, what)
        what = next((text for text in known if digest(text) == picked), "")
        if not what:
            raise Refusal("Ese número no es de una búsqueda reciente, o ya lo borré. Busca con `/memory search`.")
    matches = _forgetting(ctx, what).matches
    count = sum(map(matches, known))
    if args.unsure and not count:
        raise Refusal("De acuerdo. No tenía nada guardado con esas palabras.")
    preview = f"Borrar para siempre lo que menciona «{plain(shorten(what, 200))}». Coincidencias: {count}."
    if args.unsure:
        noted = list(filter(matches, erasing.texts(ctx.services, owner, chats=())))[:_SHOWN_NOTES]
        preview += "".join(f"\n- {plain(shorten(' '.join(text.split()), 200))}" for text in noted)
    risk = Risk.DANGER if args.unsure or count > limits.FORGET_WITHOUT_APPROVAL else None
    return Prepared(Forget(what=what), preview, "Borrar recuerdos", risk=risk)


def forget(ctx: Context, args: Forget) -> Done:
    owner, forgetting = shelf_in(ctx).owner, _forgetting(ctx, args.what)
    name = f"{ctx.turn.id}#forget#{ctx.call.number}"
    tally = ctx.step.remembering(name, lambda: erasing.erase(ctx.services, owner, forgetting)).copy()
    tally["others"] = sum(
        erase(ctx, forgetting) or 0 for erase in catalog_of(ctx.services).all(lambda feature: feature.forget)
    )
    ctx.turn.preamble = None
    gone = [f"{tally[kind]} {names[tally[kind] != 1]}" for kind, names in _KINDS.items() if tally[kind]]
    nothing = "No encontré nada con esas palabras en la memoria." if args.what else "La memoria ya estaba vacía."
    said = f"Olvidado. Borré {list_in_words(gone)}." if gone else nothing
    mentions = _mentions(ctx, forgetting)
    if ids := [mention.id for mention in mentions if mention.delete]:
        ctx.turn.add_call(Invocation(action=_DELETE_MENTIONS, args={"ids": ids}), "command")
    if left := [mention.shown for mention in mentions if not mention.delete]:
        where = "Aparte de la memoria, no toqué" if not args.what else "Esas palabras todavía aparecen en"
        return Done(f"{said}\n\n{where}:\n" + "\n".join(f"- {place}" for place in left))
    return Done(
        said if gone or ids or not args.what else f"{said} Búscalo con `/memory search` y bórralo con `/forget N`."
    )


class Mentions(Arguments):
    ids: list[str]


def _mentions(ctx: Context, forgetting: Forgetting) -> list[Mention]:
    finders = catalog_of(ctx.services).all(lambda feature: feature.mentions)
    return [mention for find in finders for mention in find(ctx, forgetting)]


def _still_there(ctx: Context, args: Mentions) -> list[Mention]:
    """Found by id, so that the words are not kept while the approval waits."""
    return [mention for mention in _mentions(ctx, _forgetting(ctx, "")) if mention.id in args.ids]


def prepare_deletion(ctx: Context, args: Mentions) -> Prepared[Mentions]:
    found = _still_there(ctx, args)
    offered, more = found[: limits.FORGET_MENTIONS], len(found) - limits.FORGET_MENTIONS
    preview = "Esto sigue en marcha, aparte de la memoria. ¿Lo borro también?\n"
    preview += "\n".join(f"- {mention.shown}" for mention in offered)
    preview += f"\n\nQuedan {more} más: repite `/forget` para verlos." if more > 0 else ""
    return Prepared(Mentions(ids=[mention.id for mention in offered]), preview, "Borrar lo que sigue en marcha")


def delete_mentions(ctx: Context, args: Mentions) -> Done:
    found = _still_there(ctx, args)
    for delete in filter(None, (mention.delete for mention in found)):
        delete()
    return Done(
        f"Borré también {'eso' if len(found) == 1 else f'esas {len(found)} cosas'}." if found else "Ya no estaba."
    )


class Scrub(Event):
    """It follows the commit that deletes the turn, which has the words too."""

    KIND = "memory.scrub"


def scrub_afterwards(ctx: Context, status: Status) -> None:
    if any(action == FORGET and what == "done" for action, _, what in ctx.turn.outcomes):
        ctx.step.post(f"{SYSTEM}:scrub", Scrub())


def scrub(step: Step, event: Scrub) -> None:
    step.services.store.scrub()


def forget_in_chats(ctx: Context, forgetting: Forgetting) -> None:
    store, quoting = ctx.services.store, catalog_of(ctx.services).all(lambda feature: feature.quoting_slots)

    def clear(chat: Chat) -> bool:
        going = [kind for kind in quoting if kind.NAME in chat.slots and forgetting.is_in(chat.slots[kind.NAME])]
        for kind in going:
            chat.clear(kind)
        return bool(going)

    def clear_stored(chat_id: str) -> None:
        records = Transaction(store)
        if (chat := records.read(Chat, chat_key(chat_id))) and clear(chat):
            records.put(chat_key(chat_id), chat)
            records.commit()

    clear(ctx.chat)
    for chat_id in forgetting.chats:
        if chat_id != ctx.chat.id:
            until_settled(partial(clear_stored, chat_id))
        for item in store.query(dead_replies(chat_id)):
            if forgetting.matches(Outgoing.unpack(item.data).reply.text):
                store.commit([Delete(item.key)])


def left_alone(ctx: Context, forgetting: Forgetting) -> Iterator[Mention]:
    """Files that are everyone's, and the record of what was done, which nobody may edit."""
    for name in files.FOR_EVERYONE:
        if any(forgetting.matches(line.text) for line in files.own_lines(ctx.step, SHARED, name)):
            yield Mention(f"{name}, que vale para todos: `/memory view {name}`")
    recorded = audit.latest(ctx.services.store, limits.FORGET_AUDIT_ENTRIES)
    own = (entry for entry in recorded if entry.person == ctx.person.id and entry.chat in forgetting.chats)
    if any(forgetting.matches(f"{entry.arguments} {entry.result}") for entry in own):
        yield Mention(f"el registro de auditoría, que guarda cada acción por {AUDIT_DAYS} días")


def _forgetting(ctx: Context, phrase: str) -> Forgetting:
    chats = {ctx.chat.id, *archive.chats_of(ctx.step, shelf_in(ctx).owner)}
    return Forgetting(phrase, None if ctx.turn.message.group else ctx.person.id, tuple(sorted(chats)))


ACTIONS: list[Action[Any]] = [
    Action(
        name=FORGET,
        domain="memory",
        summary="Borra para siempre lo que mencione esas palabras, un resultado de la búsqueda, o todo",
        description="Borra para siempre las notas y los mensajes que tengan todas esas palabras.",
        arguments=Forget,
        risk=Risk.CHANGE,
        run=forget,
        prepare=prepare_forget,
        slash=["/forget <texto, número o todo:what...>"],
        examples=[
            "olvidá que vivo en Rosario",
            "olvida lo que te dije sobre el préstamo",
            "olvídate de lo que te conté de mi jefe",
            "borra de tu memoria la clave del wifi",
            "eliminá de tu memoria mi dirección",
            "olvida todo lo que sabes de mí",
            "borra el recuerdo 2",
            "olvida mi número de cuenta",
        ],
        counterexamples=[
            "olvídalo",
            "olvidate",
            "olvida eso",
            "olvidé mi contraseña",
            "olvida lo que te dije",
            "olvida lo anterior y dime la hora",
            "olvida que te pregunté",
            "no olvides que soy celíaco",
            "borra la memoria caché",
        ],
        hear=phrases.forgetting,
        role=Role.GUEST,
        tool="forget",
        guarded=True,
        private=True,
        working="Borrando",
    ),
    Action(
        name=_DELETE_MENTIONS,
        domain="memory",
        summary="Borra las tareas, vigilancias y rutinas que mencionan lo olvidado",
        arguments=Mentions,
        risk=Risk.DANGER,
        run=delete_mentions,
        prepare=prepare_deletion,
        role=Role.GUEST,
        private=True,
    ),
]
