"""Heartbeats: an address that a job calls, and an alert when it does not."""

from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import block, plain
from houdi.channels import tokens
from houdi.channels.public_address import public_address
from houdi.chats.step import Step
from houdi.chats.transaction import ChatTransaction
from houdi.features.incidents.board import Board, board_chat
from houdi.features.tasks import tasks
from houdi.features.watches import observing
from houdi.features.watches.check import quoted
from houdi.features.watches.pings import Pinged
from houdi.features.watches.watch import Watch, WatchDue, role_behind, stop, watch_key
from houdi.roster.host import host_named
from houdi.spanish.hearing import Utterance
from houdi.spanish.rule import Schedule
from houdi.spanish.saying import repeat_in_words
from houdi_common.limits import watches as limits
from houdi_common.ports import Key
from houdi_common.text import duration_in_words
from houdi_common.watching.checks import Reading

_DAY = 86_400
_AWAY_SECONDS = 120
"""A timer later than this means that Houdi was off, and so could not be called."""
_NAMES_AN_HOUR = (
    r".*(?:\blas? \d|\blas (?!semanas)\w|\bla una\b|\d:\d|\bmedi(?:o ?dia|a ?noche)|\d ?[ap]m\b|\bhoras?\b).*"
)


def schedule_of(ctx: Context, when: str) -> tuple[Schedule, bool]:
    """And whether any hour of its days will do."""
    any_hour = Utterance(when, tasks.said_at(ctx)).match(_NAMES_AN_HOUR) is None
    schedule = tasks.resolve(ctx, f"{when} a las 00:00" if any_hour else when)
    if schedule.repeat is None:
        raise Refusal("Un latido se repite. Dime cada cuánto: «cada día», «de lunes a viernes a las 3».")
    return schedule, any_hour


def issue(ctx: Context, watch_id: str) -> tuple[Key, str]:
    """A token, and the Markdown that gives its address. It is in a block, where no link preview calls it."""
    token = tokens.Token(kind="ping", chat=board_chat(ctx.person.id), person=ctx.person.id, id=watch_id)
    key, secret = tokens.issue(ctx.step, token)
    base = public_address(ctx.settings)
    how = (
        f"Haz que la tarea llame a esta dirección al terminar:\n\n{block(f'curl -fsS {base.url}/ping/{secret}')}\n\n"
        f"Si falla, que le agregue `/fail`. Guárdala: no la vuelvo a mostrar. {base.caveat}"
    )
    return key, how.strip()


def expected(watch: Watch, now: float) -> str:
    assert watch.pulse is not None
    if (schedule := watch.pulse.schedule) is None:
        return f"cada {duration_in_words(watch.every_seconds)}"
    words = repeat_in_words(schedule, schedule.local(now))
    return words.replace(" a las 00:00", ", a cualquier hora") if watch.pulse.any_hour else words


def grace(watch: Watch, due: float) -> float:
    assert watch.pulse is not None
    following = watch.pulse.schedule and watch.pulse.schedule.after(due)
    return min((following - due if following else watch.every_seconds) / 2, limits.HEARTBEAT_GRACE_SECONDS)


def await_next(changes: ChatTransaction, watch: Watch, since: float, *, called: bool = False) -> None:
    """Arms its deadline, and stores it. A call that comes a little early counts for the time that follows it."""
    pulse = watch.pulse
    assert pulse is not None
    if pulse.schedule is None:
        due: float | None = since + watch.every_seconds
    else:
        due = pulse.schedule.after(since)
        if due and called and not pulse.any_hour and due - since < grace(watch, due):
            due = pulse.schedule.after(due)
    if watch.next_check:
        changes.delete(watch.next_check)
    watch.next_check = None
    if due is not None:
        pulse.deadline = due + (_DAY if pulse.any_hour else grace(watch, due))
        event = WatchDue(person=watch.person, watch=watch.id)
        watch.next_check = changes.arm(board_chat(watch.person), event, pulse.deadline)
    changes.put(watch.key, watch)


def pinged(step: Step, event: Pinged) -> None:
    watch = _active(step, event.person, event.watch)
    if watch is None or watch.pulse is None:
        return
    watch.pulse.last = step.delivery.at
    if event.failed:
        _fire(step, watch, "avisó que falló", said=event.said)
    elif watch.firing:
        board, watch.firing = Board(step, watch.person), False
        observing.recover(board, watch, "Acaba de llamar.")
        board.settle()
    await_next(step, watch, step.delivery.at, called=True)


def due(step: Step, event: WatchDue) -> None:
    watch = _active(step, event.person, event.watch)
    if watch is None:
        return
    if watch.pulse is None:
        if watch.next_check:
            observing.hand_over(step, watch)
    elif step.delivery.at < watch.pulse.deadline:  # It was called after this timer fired, or the clock was set back.
        last = watch.pulse.last
        await_next(step, watch, last if last and last <= step.now else step.now, called=bool(last))
    else:
        last = watch.pulse.last
        detail = f"Llamó por última vez hace {duration_in_words(step.now - last)}." if last else "Nunca llamó."
        if step.now - step.delivery.at > _AWAY_SECONDS:
            detail += " Yo estuve apagado, así que pude perderme su llamada."
        watch.next_check = None
        _fire(step, watch, "no llegó a tiempo", f"Lo espero {expected(watch, step.now)}. {detail}")
        step.put(watch.key, watch)


def _active(step: Step, person: str, id_: str) -> Watch | None:
    watch = step.read(Watch, watch_key(person, id_))
    if watch and not watch.paused and role_behind(step.settings, step, watch) is None:
        stop(step, watch)
    return None if watch is None or watch.paused else watch


def _fire(step: Step, watch: Watch, what: str, detail: str = "", said: str = "") -> None:
    alarm, board = observing.alarm_of(watch, Reading(state="failing")), Board(step, watch.person)
    alarm.problem, alarm.detail = f"{watch.check.name} {what}", detail
    alarm.evidence, alarm.outside = quoted(said, limits.ALERT_CHARS), bool(said)
    assert alarm.quota is not None
    alarm.quota.messages, alarm.quota.seconds = limits.TOKEN_MESSAGES, 60
    if not host_named(step, watch.host).is_online(step.settings, step.now):
        alarm.explained_by.append(f"host:{watch.host}")
    watch.firing, watch.shown = True, plain(what)
    board.fire(alarm)
    board.settle()
