"""Events that fail every time. They are put aside, their sender is told, and the chat goes on."""

from houdi.base.errors import Refusal
from houdi.base.ids import short_id
from houdi.base.settings import PolicySettings
from houdi.chats import effects
from houdi.chats.chat import channel_of
from houdi.chats.events import MAIN, URGENT, Notice, Reply
from houdi.chats.feed import Progress
from houdi.chats.state import ApprovalAnswer, Resume, Turn, turn_id_of, turn_key
from houdi.chats.step import SYSTEM, Step
from houdi.chats.transaction import Delivery
from houdi.roster import people
from houdi_common.limits import core as limits
from houdi_common.ports import Key, Put
from houdi_common.records import Record

DEAD_EVENTS = "dead-events"
_DAY = 86_400
_BEGUN = " Ya había empezado un envío, que pudo haber salido: revísalo antes de pedirlo de nuevo."


class DeadLetter(Record):
    id: str
    at: float
    delivery: Delivery

    @property
    def key(self) -> Key:
        return Key(DEAD_EVENTS, self.id)


def dead_letter(step: Step) -> None:
    """Trusts nothing about the event's content, since reading it may be what fails."""
    delivery, expires_at = step.delivery, step.now + limits.DEAD_LETTER_DAYS * _DAY
    letter = DeadLetter(id=short_id(5), at=step.now, delivery=delivery)
    step.assume_absent(letter.key)
    step.put(letter.key, letter, expires_at=expires_at)
    turn = turn_key(turn_id_of(delivery))
    step.chat.waits = [wait for wait in step.chat.waits if turn_key(wait.turn) != turn]
    if stored := step.services.store.get([turn]).get(turn):
        step.writes[turn] = Put(turn, stored.data, stored.version, expires_at)  # Kept only for a replay.
    for request in {delivery.id, str(stored.data.get("request")) if stored else delivery.id}:
        step.progress.append(Progress(request=request, status="failed"))
    if channel_of(step.chat.id) == SYSTEM:
        text = (
            f"Una tarea de fondo falló por un error interno y quedó detenida. La guardé con el código {letter.id}. "
            f"Se reintenta con `/deadletters replay {letter.id}`."
        )
        step.post(people.home_chat(step.settings), Notice(reply=Reply(text=text)))
        return
    what = "terminar con tu mensaje" if delivery.lane in (MAIN, URGENT) else "completar algo que tenía programado"
    step.say(
        f"No pude {what} por un error interno. Lo guardé con el código {letter.id} para que un administrador lo revise."
        + (_BEGUN if effects.may_have_acted(step, turn_id_of(delivery)) else "")
    )


def replay(step: Step, letter: DeadLetter) -> None:
    """Raises `Refusal`. The event keeps its id, and so its turn, under which its outside effects are recorded."""
    delivery = letter.delivery
    if step.now >= delivery.at + (limits.DUPLICATE_DAYS - 1) * _DAY:
        raise Refusal("Es tan antiguo que ya no puedo asegurar que no repita algo. Hay que pedirlo de nuevo.")
    if step.now >= letter.at + step.settings(PolicySettings).admin_approval_ttl_seconds and _was_approved(step, letter):
        raise Refusal("Iba a hacer algo cuya aprobación ya venció. Hay que pedirlo y aprobarlo de nuevo.")
    step.delete(letter.key)
    step.post(delivery.chat, delivery.event, lane=delivery.lane, id=delivery.id, at=delivery.at)


def discard(step: Step, letter: DeadLetter) -> None:
    step.delete(letter.key)
    step.delete(turn_key(turn_id_of(letter.delivery)))


def _was_approved(step: Step, letter: DeadLetter) -> bool:
    event = letter.delivery.event
    if event.kind == ApprovalAnswer.KIND:
        return bool(event.body.get("approved"))
    turn = step.read(Turn, turn_key(turn_id_of(letter.delivery))) if event.kind == Resume.KIND else None
    return bool(turn and turn.calls and turn.calls[0].approved)
