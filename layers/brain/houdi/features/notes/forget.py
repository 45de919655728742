"""`/forget`: deleting words wherever they are kept, and saying where they stay."""

import re
from collections.abc import Iterator
from functools import partial

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done, Intent, Risk
from houdi.actions.catalog import declare
from houdi.actions.context import Context
from houdi.actions.forgetting import ERASERS, Forgetting, on_forget
from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.base.markdown import plain
from houdi.base.transaction import Transaction, until_settled
from houdi.chats import audit
from houdi.chats.chat import Chat, chat_key
from houdi.chats.events import Event, Status, handles
from houdi.chats.outbox import Outgoing, dead_replies
from houdi.chats.step import SYSTEM, Step
from houdi.features.gmail import recipients
from houdi.features.gmail.actions.lists import Paging
from houdi.features.gmail.sending import Doubt
from houdi.features.notes import phrases
from houdi.features.notes.notes import LISTING
from houdi.features.routines.routine import Routine, routines_of
from houdi.features.shell.plans import LastPlan
from houdi.features.tasks import tasks
from houdi.features.watches.watch import Watch, watches_of
from houdi.features.web.links import Links
from houdi.memory import archive, erasing, files
from houdi.memory.access import check_may_change, shelf_in
from houdi.memory.entries import SHARED
from houdi.roster.people import Role
from houdi.router.questions import OpenQuestion
from houdi.turn.observers import when_turn_ends
from houdi_common.limits import memory as limits
from houdi_common.limits.host import AUDIT_DAYS
from houdi_common.ports import Delete
from houdi_common.text import fold, list_in_words, shorten

_FORGET = "memory.forget"
_EVERYTHING = ("todo", "all")
_KINDS = {
    erasing.NOTES: ("nota", "notas"),
    erasing.MESSAGES: ("mensaje", "mensajes"),
    erasing.LINES: ("línea de tus archivos de memoria", "líneas de tus archivos de memoria"),
    erasing.RULES: ("habilidad", "habilidades"),
    "others": ("dato más", "datos más"),
}
_QUOTING_SLOTS = (LastPlan, Links, Doubt, Paging, OpenQuestion, listing.Listing, listing.Focus)
"""What a chat keeps so that "guardá esto" or "el 2" mean something."""


class Forget(Arguments):
    what: str = Field(description="Palabras que aparecen en lo que hay que borrar")
    unsure: SkipJsonSchema[bool] = False
    """«Olvida lo del informe» may only mean "never mind", unless there is a note about it."""


def prepare_forget(ctx: Context, args: Forget) -> Intent[Forget]:
    check_may_change(ctx)
    ctx.turn.message.remember = False  # Or this very turn would keep the words.
    owner, what = shelf_in(ctx).owner, args.what.strip()
    if not what:
        raise Refusal("Dime qué debo olvidar.")
    if fold(what) in _EVERYTHING:
        preview = "Borrar para siempre **toda** esta memoria: notas, conversaciones, resúmenes, perfil y habilidades."
        return Intent(Forget(what=""), preview, risk=Risk.DANGER)
    known = list(erasing.texts(ctx.services, owner, archive.chats_of(ctx.step, owner)))
    if re.fullmatch(r"#?\d\d?", what):
        picked = listing.pick(ctx, LISTING, what)
        what = next((text for text in known if digest(text) == picked), "")
        if not what:
            raise Refusal("Ese número no es de una búsqueda reciente, o ya lo borré. Busca con `/memory search`.")
    matches = _forgetting(ctx, what).matches
    count = sum(map(matches, known))
    in_doubt = args.unsure and not any(map(matches, erasing.texts(ctx.services, owner, chats=())))
    if in_doubt and not count:
        raise Refusal("De acuerdo. No tenía nada guardado con esas palabras.")
    preview = f"Borrar para siempre lo que menciona «{plain(shorten(what, 200))}». Coincidencias: {count}."
    risk = Risk.DANGER if in_doubt or count > limits.FORGET_WITHOUT_APPROVAL else None
    return Intent(Forget(what=what), preview, "Borrar recuerdos", risk=risk)


def forget(ctx: Context, args: Forget) -> Done:
    owner, forgetting = shelf_in(ctx).owner, _forgetting(ctx, args.what)
    name = f"{ctx.turn.id}#forget#{ctx.call.number}"
    tally = ctx.step.remembering(name, lambda: erasing.erase(ctx.services, owner, forgetting)).copy()
    tally["others"] = sum(erase(ctx, forgetting) or 0 for erase in ERASERS)
    ctx.turn.preamble = None
    gone = [f"{tally[kind]} {names[tally[kind] != 1]}" for kind, names in _KINDS.items() if tally[kind]]
    nothing = "No encontré nada con esas palabras en la memoria." if args.what else "La memoria ya estaba vacía."
    said = f"Olvidado. Borré {list_in_words(gone)}." if gone else nothing
    if left := list(_left_alone(ctx, forgetting)):
        where = "Aparte de la memoria, no toqué" if not args.what else "Esas palabras todavía aparecen en"
        return Done(f"{said}\n\n{where}:\n" + "\n".join(f"- {place}" for place in left))
    return Done(said if gone or not args.what else f"{said} Búscalo con `/memory search` y bórralo con `/forget N`.")


class Scrub(Event):
    """It follows the commit that deletes the turn, which has the words too."""

    KIND = "memory.scrub"


@when_turn_ends
def scrub_afterwards(ctx: Context, status: Status) -> None:
    if any(action == _FORGET and what == "done" for action, _, what in ctx.turn.outcomes):
        ctx.step.post(f"{SYSTEM}:scrub", Scrub())


@handles(Scrub)
def scrub(step: Step, event: Scrub) -> None:
    step.services.store.scrub()


@on_forget
def forget_in_chats(ctx: Context, forgetting: Forgetting) -> None:
    store = ctx.services.store

    def clear(chat: Chat) -> bool:
        going = [kind for kind in _QUOTING_SLOTS if kind.NAME in chat.slots and forgetting.is_in(chat.slots[kind.NAME])]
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


def _left_alone(ctx: Context, forgetting: Forgetting) -> Iterator[str]:
    """What the person set up is still wanted until they say so, and nobody may edit the record of what they did."""
    step, person, matches = ctx.step, ctx.person.id, forgetting.matches
    pending = step.query(tasks.Task, tasks.task_key(person, "-").partition)
    if any(task.chat in forgetting.chats and matches(f"{task.title} {task.instruction}") for task in pending):
        yield "tus tareas pendientes: `/task list`"
    watches = step.query(Watch, watches_of(person))
    if any(each.chat in forgetting.chats and matches(f"{each.check.target} {each.check.value}") for each in watches):
        yield "tus vigilancias: `/watch list`"
    if forgetting.person:
        if any(forgetting.is_in([each.name, each.commands]) for each in step.query(Routine, routines_of(person))):
            yield "tus rutinas: `/routine list`"
        if any(matches(f"{each.name} {each.email}") for each in recipients.saved(step, person)):
            yield "tus destinatarios: `/gmail recipients list`"
    for name in files.FOR_EVERYONE:
        if any(matches(line.text) for line in files.own_lines(step, SHARED, name)):
            yield f"{name}, que vale para todos: `/memory view {name}`"
    recorded = (
        entry for entry in audit.latest(ctx.services.store, limits.FORGET_AUDIT_ENTRIES) if entry.person == person
    )
    if any(entry.chat in forgetting.chats and matches(f"{entry.arguments} {entry.result}") for entry in recorded):
        yield f"el registro de auditoría, que guarda cada acción por {AUDIT_DAYS} días"


def _forgetting(ctx: Context, phrase: str) -> Forgetting:
    chats = {ctx.chat.id, *archive.chats_of(ctx.step, shelf_in(ctx).owner)}
    return Forgetting(phrase, None if ctx.turn.message.group else ctx.person.id, tuple(sorted(chats)))


declare(
    Action(
        name=_FORGET,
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
)
