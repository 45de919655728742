"""`/deadletters`: events that failed every time. An admin sees where and why, and never what the person wrote."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.actions.forgetting import Forgetting
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.chats import dead_letters
from houdi.chats.dead_letters import DEAD_EVENTS, DeadLetter
from houdi.chats.risk import Risk
from houdi.chats.state import turn_id_of, turn_key
from houdi.roster.people import Role
from houdi_common.limits.faults import LISTED_DEAD_LETTERS
from houdi_common.ports import Delete, Key
from houdi_common.text import duration_in_words

KIND = "dead-letter"


class Which(Arguments):
    id: Annotated[str, Field(min_length=1, max_length=20), AfterValidator(lambda given: given.upper().lstrip("#"))]


def list_letters(ctx: Context, args: Arguments) -> Done:
    letters = sorted(ctx.step.query(DeadLetter, DEAD_EVENTS), key=lambda letter: -letter.at)
    if ctx.turn.message.group:
        letters = [letter for letter in letters if letter.delivery.chat == ctx.chat.id]
    if not letters:
        return Done("No hay mensajes apartados. Las respuestas que no pude entregar se ven con /outbox.")
    shown = letters[:LISTED_DEAD_LETTERS]
    listing.show(ctx, KIND, [letter.id for letter in shown])
    rows = "\n".join(f"{number}. {_described(ctx, letter)}" for number, letter in enumerate(shown, 1))
    more = f"\n\nHay {len(letters) - len(shown)} más, anteriores." if len(letters) > len(shown) else ""
    how = "Se reintenta uno con `/deadletters replay CÓDIGO`, y se descarta con `/deadletters del CÓDIGO`."
    return Done(f"**Mensajes apartados**\n{rows}{more}\n\n{how}")


def _described(ctx: Context, letter: DeadLetter) -> str:
    delivery = letter.delivery
    why = f"Error: {code(delivery.fault)}" if delivery.fault else "El proceso se interrumpió en cada intento"
    when = duration_in_words(ctx.now - letter.at)
    return f"{code(letter.id)}: {code(delivery.event.kind)} en {code(delivery.chat)}, hace {when}. {why}."


def _find(ctx: Context, reference: str) -> DeadLetter:
    id_ = listing.pick(ctx, KIND, reference) or reference or "-"
    if letter := ctx.step.read(DeadLetter, Key(DEAD_EVENTS, id_)):
        return letter
    raise Refusal(f"No hay un mensaje apartado {code(id_)}: quizá ya se reintentó. Los ves con /deadletters.")


def replay(ctx: Context, args: Which) -> Done:
    letter = _find(ctx, args.id)
    dead_letters.replay(ctx.step, letter)
    return Done(f"Reintento {code(letter.id)} en su chat. No repetiré nada que ya se haya hecho.", audit=letter.id)


def delete(ctx: Context, args: Which) -> Done:
    letter = _find(ctx, args.id)
    dead_letters.discard(ctx.step, letter)
    return Done(f"Descarté {code(letter.id)}.", audit=letter.id)


def forget(ctx: Context, forgetting: Forgetting) -> int:
    forgotten = 0
    for letter in ctx.step.query(DeadLetter, DEAD_EVENTS):
        if letter.delivery.chat in forgetting.chats:
            turn, store = turn_key(turn_id_of(letter.delivery)), ctx.services.store
            kept = [letter.delivery.event.body, *(item.data for item in store.get([turn]).values())]
            if forgetting.is_in(kept):
                store.commit([Delete(letter.key), Delete(turn)])
                forgotten += 1
    return forgotten


ACTIONS: list[Action[Any]] = [
    Action(
        name="deadletters.list",
        domain="system",
        summary="Muestra los mensajes que aparté por un error interno",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_letters,
        slash=["/deadletters list", "/deadletters"],
        role=Role.ADMIN,
        in_view=False,
    ),
    Action(
        name="deadletters.replay",
        domain="system",
        summary="Reintenta un mensaje apartado, sin repetir lo que ya se hizo",
        arguments=Which,
        risk=Risk.SETTING,
        run=replay,
        slash=["/deadletters replay <número|código:id>"],
        role=Role.ADMIN,
    ),
    Action(
        name="deadletters.delete",
        domain="system",
        summary="Descarta un mensaje apartado",
        arguments=Which,
        risk=Risk.SETTING,
        run=delete,
        slash=["/deadletters del <número|código:id>"],
        role=Role.ADMIN,
    ),
]
