"""Telling the owner when a runner falls silent, and when it returns.

Each host has one timer, which each heartbeat moves in its own commit. While the host is well it never fires, and a host
costs the same however many there are.
"""

from datetime import datetime

from houdi.base.markdown import code
from houdi.chats.events import Event
from houdi.chats.step import SYSTEM, Step
from houdi.chats.transaction import ChatTransaction
from houdi.features.incidents.board import Signal, board_chat
from houdi.features.incidents.incident import Alarm
from houdi.roster import people
from houdi.roster.host import Host, HostSlot, all_hosts, host_key
from houdi.roster.preferences import zone_of
from houdi_common.jobs import Vitals
from houdi_common.limits import host as limits
from houdi_common.ports import RESULTS, Key
from houdi_common.settings import InstallSettings
from houdi_common.text import duration_in_words

_LATE_SECONDS = 120
"""A timer later than this means that the brain was away too, as when a laptop sleeps."""


class Presence(HostSlot):
    NAME = "presence"

    timer: Key | None = None
    check_at: float | None = None
    """When its timer is due. Any other that fires, such as one from a backup, is ignored."""
    muted: bool = False
    reported_offline: bool = False
    alerted_at: float = 0
    held: bool = False
    """It is offline again so soon after an alert that the next one has to wait."""
    flaps: int = 0
    """Outages that came and went with no alert."""
    first_heard: float | None = None


class SilenceCheck(Event):
    KIND = "host.silence-check"

    host: str


def vitals_in_words(vitals: Vitals) -> str:
    return f"CPU {vitals.cpu:.0f} %, memoria {vitals.memory:.0f} %, disco {vitals.disk:.0f} %"


def heard(changes: ChatTransaction, before: Host, after: Host) -> None:
    presence = after.slot(Presence)
    presence.first_heard = presence.first_heard or after.seen_at
    if after.heartbeat and not after.heartbeat.leaving:
        if presence.reported_offline:
            _signal(changes, after, recovery=None if presence.muted else _recovery(before, after))
        presence.flaps += presence.held
        presence.reported_offline = presence.held = False
    if not presence.reported_offline:
        _arm(changes, after, presence, after.seen_at + _silence(changes))
    after.keep(presence)


def check(step: Step, event: SilenceCheck) -> None:
    host = step.read(Host, host_key(event.host))
    if host is None or host.slot(Presence).check_at != step.delivery.at:
        return
    presence, silence = host.slot(Presence), _silence(step)
    calm_at = presence.alerted_at + limits.QUIET_HOST_SECONDS
    if step.now - step.delivery.at > _LATE_SECONDS or _reports_are_behind(step, host.seen_at + silence):
        _arm(step, host, presence, step.now + silence / 3)
    elif step.now < calm_at:
        presence.held = True
        _arm(step, host, presence, min(calm_at, step.now + silence))
    else:
        if not presence.muted:
            _signal(step, host, alarm=_alarm(step, host, presence.flaps))
        presence = Presence(
            muted=presence.muted, first_heard=presence.first_heard, reported_offline=True, alerted_at=step.now
        )
    host.keep(presence)
    step.put(host_key(host.name), host)


def _reports_are_behind(step: Step, deadline: float) -> bool:
    """Its heartbeat may be waiting in our own queue, unless that is empty or has already yielded later ones."""
    if step.services.queue(RESULTS).depth() == 0:
        return False
    return not any(host.heartbeat and host.heartbeat.at >= deadline for host in all_hosts(step.settings, step))


def _alarm(step: Step, host: Host, flaps: int) -> Alarm:
    assert host.heartbeat is not None
    seen = datetime.fromtimestamp(host.seen_at, zone_of(step.settings, step, people.OWNER))
    lines = [
        f"**El equipo {code(host.name)} está desconectado.** Su última señal fue el {seen:%d/%m} a las {seen:%H:%M}, "
        f"hace {duration_in_words(step.now - host.seen_at)}.",
        "Su runner se apagó ordenadamente." if host.heartbeat.leaving else "",
        f"Tenía {vitals_in_words(host.heartbeat.vitals)}." if host.heartbeat.vitals else "",
        f"Desde mi último aviso se cayó y volvió {flaps} {'vez' if flaps == 1 else 'veces'} más." if flaps else "",
        f"Te aviso cuando vuelva. Para silenciarlo: `/host mute {host.name}`.",
    ]
    return Alarm(
        source=f"host:{host.name}",
        chat=people.home_chat(step.settings),
        host=host.name,
        elsewhere=True,
        name=f"el equipo {code(host.name)}",
        problem=f"el equipo {code(host.name)} se desconectó",
        alert="\n".join(filter(None, lines)),
        causes=[f"host:{host.name}"],
        watched_since=host.slot(Presence).first_heard,
    )


def _recovery(before: Host, after: Host) -> str:
    assert before.heartbeat and after.heartbeat
    how = "No se reinició."
    if after.heartbeat.booted_at > before.heartbeat.at:
        how = f"Se reinició: lleva {duration_in_words(after.heartbeat.at - after.heartbeat.booted_at)} encendido."
    elif after.heartbeat.started_at != before.heartbeat.started_at:
        how = "No se reinició; solo su runner arrancó de nuevo."
    return f"**El equipo {code(after.name)} volvió**, tras {duration_in_words(after.seen_at - before.seen_at)}. {how}"


def drop_incident(changes: ChatTransaction, host: Host) -> None:
    if host.slot(Presence).reported_offline:
        _signal(changes, host)


def _signal(changes: ChatTransaction, host: Host, *, alarm: Alarm | None = None, recovery: str | None = None) -> None:
    signal = Signal(person=people.OWNER, source=f"host:{host.name}", alarm=alarm, since=host.seen_at, recovery=recovery)
    changes.post(board_chat(people.OWNER), signal)


def _arm(changes: ChatTransaction, host: Host, presence: Presence, due: float) -> None:
    if presence.timer:
        changes.delete(presence.timer)
    presence.check_at = due
    presence.timer = changes.arm(f"{SYSTEM}:host-{host.name}", SilenceCheck(host=host.name), due)


def _silence(changes: ChatTransaction) -> float:
    return changes.services.settings(InstallSettings).houdi_runner_offline_seconds
