"""Muting what an approved plan or change restarts, from when it is sent until just after its turn ends.

Reading commands here is only a hint: a restart that it misses is a short alert, and no more. What a plan merely
stops is not muted, since that is an outage.
"""

import re
from typing import Any

from pydantic import Field

from houdi.actions.context import Context
from houdi.chats.events import Status
from houdi.features.incidents import silences
from houdi.features.incidents.silences import EVERYONE, Silence
from houdi.features.watches.remedies import RUN
from houdi.features.watches.watch import port_cause, program_cause
from houdi.spanish.rule import Schedule
from houdi_common.jobs import Work
from houdi_common.limits import watches as limits
from houdi_common.records import Record
from houdi_common.work.changes import ApplyChange
from houdi_common.work.commands import RunPlan

NOTE = "restarts"
_MOST = 300
_NAMES = r"(?P<names>[^;&|<>\n]+)"
_RESTARTS = (
    rf"\bsystemctl (?:-\S+ )*(?:(?:try-)?(?:reload-or-)?restart|reload|start) {_NAMES}",
    r"\bservice (?P<names>\S+) (?:restart|reload|force-reload|start)\b",
    r"/etc/init\.d/(?P<names>\S+) (?:restart|reload|start)\b",
    rf"\b(?:docker|podman|pm2|supervisorctl)\b[^;&|\n]*? (?:restart|start|up|run) {_NAMES}",
    r"\b(?P<names>nginx|caddy) (?:-s )?reload\b",
)


class Restarted(Record):
    causes: list[str] = Field(default_factory=list)


def restarted_by(commands: list[str]) -> set[str]:
    found = (match["names"] for pattern in _RESTARTS for match in re.finditer(pattern, "\n".join(commands)))
    return {word.strip("\"'") for names in found for word in names.split() if not word.startswith("-")}


def _named_by(work: Work[Any]) -> set[str]:
    """A change checks itself and reverts, so any program or port that it names is its business while it runs."""
    if isinstance(work, ApplyChange):
        return set(re.findall(r"[\w@][\w.@-]*", " ".join([*work.commands, *work.change.check])))
    return restarted_by(work.commands) if isinstance(work, RunPlan) else set()


def mute(ctx: Context, runner: str, work: Work[Any]) -> None:
    if not ctx.call.approved or ctx.call.action == RUN.name:
        return
    if names := _named_by(work):
        earlier = Restarted.unpack(ctx.turn.notes.get(NOTE, {})).causes
        new = ((port_cause if name.isdecimal() else program_cause)(runner, name[:100]) for name in names)
        causes = sorted({*earlier, *new})[:_MOST]
        ctx.turn.notes[NOTE] = Restarted(causes=causes).pack()
        _keep(ctx, causes, limits.RESTART_MUTE_SECONDS)


def unmute_soon(ctx: Context, status: Status) -> None:
    _keep(ctx, Restarted.unpack(ctx.turn.notes[NOTE]).causes, limits.RESTART_GRACE_SECONDS)


def _keep(ctx: Context, causes: list[str], seconds: float) -> None:
    now = Schedule(first=ctx.now, zone="UTC")
    silences.keep(
        ctx.step, EVERYONE, Silence(id=ctx.turn.id, schedule=now, seconds=seconds, covers=causes, maintenance=True)
    )
