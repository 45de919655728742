"""Checking public addresses from the brain, through the address guard, so that they go on with the host dead.

One timer serves them all, and watches with the same interval fall due together: a round costs about the same for one
address as for a hundred.
"""

import socket
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import CONFINED_PROFILE, Context
from houdi.base.errors import Refusal
from houdi.base.services import Services
from houdi.chats.chat import Slot
from houdi.chats.events import MAIN, Invocation, Message
from houdi.chats.panic import panic_state
from houdi.chats.risk import Risk
from houdi.chats.step import SYSTEM, Step
from houdi.features.incidents.board import board_chat
from houdi.features.watches.observing import Seen
from houdi.features.watches.watch import OUTSIDE, OutsideDue, Watch, assignments, watch_key
from houdi.net import guard
from houdi.net.settings import NetSettings
from houdi.roster.host import host_named, host_names
from houdi.roster.people import Role
from houdi_common.jobs import Ended
from houdi_common.limits import watches as limits
from houdi_common.ports import Key
from houdi_common.watching.checks import Assignment, Check, Observation, Reading
from houdi_common.watching.tracker import Tracker
from houdi_common.work.watches import TryCheck

_SECOND_OPINION_SECONDS = 20
_SUSPICIOUSLY_MANY = 3
"""Different machines that, all failing together, point at the checker's own network."""
_BATCHES = 12


class Rounds(Slot):
    NAME = "outside-rounds"

    last: float = 0
    timer: Key | None = None
    trackers: dict[str, Tracker] = Field(default_factory=dict)


def read(services: Services, check: Check) -> Reading:
    from houdi_common.watching import network

    def resolve(host: str, port: int) -> Sequence[str]:
        if found := public_addresses(services, host, port):
            return found
        raise network.Barred

    return network.read(check, resolve, services.clock())


def public_addresses(services: Services, host: str, port: int) -> Sequence[str]:
    """Empty if the guard refuses them. Raises `OSError` if the name has none."""
    if not (found := list(dict.fromkeys(guard.system_resolver(host, port)))):
        raise socket.gaierror
    return found if guard.admits(host, port, found, services.settings(NetSettings).web_allowed_private_hosts) else []


def can_reach(services: Services, check: Check) -> bool:
    from houdi_common.watching import network

    with suppress(OSError):
        return bool(public_addresses(services, *network.endpoint(check)))
    return False


def run_round(step: Step, event: OutsideDue) -> None:
    rounds, now = step.chat.slot(Rounds) or Rounds(), step.now
    watches = assignments(step.settings, step, OUTSIDE)
    rounds.trackers = {each.name: Tracker.of(each, rounds.trackers.get(each.name)) for each in watches}
    readings = step.remembering("readings", lambda: _read_due(step.services, watches, rounds, now))
    before = {name: tracker.model_copy() for name, tracker in rounds.trackers.items()}
    batches: dict[tuple[str, str, bool], list[tuple[Watch, Observation]]] = {}
    for each in watches:
        watch = step.read(Watch, watch_key(each.person, each.id))
        if watch and (reading := readings.get(each.name)) and rounds.trackers[each.name].take(each, reading, now):
            batch = (watch.person, watch.host, reading.state == "ok")
            if batch in batches or len(batches) < _BATCHES:
                observation = Observation(person=watch.person, watch=watch.id, at=now, reading=reading)
                batches.setdefault(batch, []).append((watch, observation))
            else:  # One commit holds no more, and the next round finds it again.
                rounds.trackers[each.name] = before[each.name]
    for news in batches.values():
        _report(step, news[0][0], [observation for _, observation in news], _all_unreachable(watches, readings))
    if rounds.timer:
        step.delete(rounds.timer)
    due = min((_next_due(each, rounds.trackers[each.name], now) for each in watches), default=None)
    rounds.last, rounds.timer = now, None if due is None else step.arm(step.chat.id, event, due)
    step.chat.keep(rounds)


def _next_due(watch: Assignment, tracker: Tracker, now: float) -> float:
    regular = (now // watch.every_seconds + 1) * watch.every_seconds
    return min(regular, now + limits.RETRY_SECONDS) if tracker.is_hurried(now) else regular


def _read_due(services: Services, watches: list[Assignment], rounds: Rounds, now: float) -> dict[str, Reading]:
    """When one first fails the rest are checked too, so that what fails together is confirmed together."""

    def read_all(some: list[Assignment]) -> dict[str, Reading]:
        with ThreadPoolExecutor(2 * limits.CHECKS_AT_ONCE) as pool:
            found = pool.map(lambda each: read(services, each.check), some)
            return {each.name: reading for each, reading in zip(some, found, strict=True)}

    def is_due(each: Assignment) -> bool:
        return now < rounds.last or _next_due(each, rounds.trackers[each.name], rounds.last) <= now

    readings = read_all(list(filter(is_due, watches)))
    if any(reading.unreachable and rounds.trackers[name].state == "ok" for name, reading in readings.items()):
        readings |= read_all([each for each in watches if each.name not in readings])
    return readings


def _all_unreachable(watches: list[Assignment], readings: dict[str, Reading]) -> bool:
    machines = {reading.address.rpartition(":")[0] or name for name, reading in readings.items()}
    everything = len(readings) == len(watches) and all(reading.unreachable for reading in readings.values())
    return everything and len(machines) >= _SUSPICIOUSLY_MANY


class Comparing(Arguments):
    seen: Seen
    timer: Key
    """It reports the failure without the host's opinion, should none come."""


def _report(step: Step, first: Watch, observations: list[Observation], own_network: bool) -> None:
    """A failure waits a moment for its host to say how it looks from there."""
    seen, chat = Seen(person=first.person, observations=observations, own_network=own_network), board_chat(first.person)
    known = first.host in host_names(step.settings, step) and host_named(step, first.host).heartbeat
    if observations[0].reading.state == "ok" or not known or panic_state(step).on:
        step.post(chat, seen)
        return
    timer = step.arm(chat, seen.model_copy(update={"silent_host": True}), step.now + _SECOND_OPINION_SECONDS)
    call = Invocation(action=COMPARE.name, args=Comparing(seen=seen, timer=timer).model_dump(mode="json"))
    message = Message(sender=first.sender, text="", origin="schedule", calls=[call], remember=False)
    step.post(f"{SYSTEM}:watch-{first.id}", message, lane=MAIN)


def _first(ctx: Context, args: Comparing) -> Watch:
    if watch := ctx.step.read(Watch, watch_key(ctx.person.id, args.seen.observations[0].watch)):
        return watch
    raise Refusal("Esa vigilancia ya no existe.")


def prepare_compare(ctx: Context, args: Comparing) -> Prepared[Comparing]:
    watch = _first(ctx, args)
    return Prepared(args, f"Revisar {watch.check.name} desde dentro.", hosts=[watch.host], profile=CONFINED_PROFILE)


def compare(ctx: Context, args: Comparing) -> Done:
    watch, seen = _first(ctx, args), args.seen
    (result,) = ctx.on_hosts([watch.host], TryCheck(check=watch.check), quiet=True).values()
    if isinstance(result, Ended):
        seen.silent_host = result.status in ("offline", "expired", "unknown")
    else:
        seen.inside = result.reading
    ctx.step.delete(args.timer)
    ctx.step.post(board_chat(watch.person), seen)
    return Done("")


COMPARE: Action[Any] = Action(
    name="watch.compare",
    domain="system",
    summary="Revisa desde el equipo una dirección que falla desde fuera",
    arguments=Comparing,
    risk=Risk.INSPECT,
    run=compare,
    prepare=prepare_compare,
    role=Role.ADMIN,
    on_host=True,
)
