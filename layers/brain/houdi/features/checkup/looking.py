"""Running this feature's fixed scripts on a host, as looks, whatever the chat's profile is."""

from collections.abc import Sequence
from dataclasses import dataclass

from houdi.actions.action import A, Prepared
from houdi.actions.context import Context
from houdi.actions.output import whole_output
from houdi.base.markdown import code, plain
from houdi.chats.risk import Risk
from houdi_common.profiles import SYSADMIN
from houdi_common.text import shorten
from houdi_common.work.commands import RunPlan

_SECONDS = 120
"""For all the scripts of one request."""
_GAVE_UP = "houdi-cannot:"
_PRELUDE = f"""\
export LC_ALL=C
has() {{ command -v "$1" >/dev/null; }}
cannot() {{ echo; echo "{_GAVE_UP} $*"; exit; }}
elevated() {{ if [ "$EUID" != 0 ] && sudo -n true 2>/dev/null; then sudo -n "$@"; else "$@"; fi; }}
must() {{ local out; out=$("$@" 2>&1) || cannot "$(grep -m1 . <<<"$out" || echo "falló: $*")"; echo "$out"; }}
trap 'exit 0' EXIT
"""
"""A script says why it `cannot`, and never fails: where it runs with an approval, that would skip the rest."""


class CannotTell(Exception):
    """Its text, in Spanish, says why."""


@dataclass(frozen=True)
class Seen:
    """What one script printed."""

    output: str
    finished: bool = True

    @property
    def text(self) -> str:
        """Raises `CannotTell` if the script gave up, or was cut off."""
        if not self.finished:
            raise CannotTell("el equipo no respondió a tiempo")
        if reason := next((line for line in self.output.splitlines() if line.startswith(_GAVE_UP)), None):
            raise CannotTell(shorten(reason.removeprefix(_GAVE_UP).strip(" ."), 200))
        return self.output

    def rows(self, label: str, width: int = 1) -> list[list[str]]:
        """The `width` fields of each line that starts with `label`. The last takes the rest of the line."""
        split = (line.split(None, width) for line in self.text.splitlines())
        return [fields[1:] for fields in split if len(fields) == width + 1 and fields[0] == label]

    def values(self, label: str) -> list[str]:
        return [value.strip() for (value,) in self.rows(label)]

    def value(self, label: str) -> str:
        if not (values := self.values(label)):
            said = shorten(self.text.strip().partition("\n")[0], 200)
            raise CannotTell(said or "el equipo no dio ese dato")
        return values[0]


def prepared(ctx: Context, args: A, summary: str) -> Prepared[A]:
    """Raises `Refusal`, naming the setting, for a runner that accepts no looks."""
    ctx.host.profile(ctx.services, SYSADMIN)
    if not ctx.host.blind:
        return Prepared(args, f"{summary}.", profile=SYSADMIN)
    ctx.host.require_changes()
    why = f"Solo lee, pero en {code(ctx.host.name)} todo script pide aprobación: {plain(ctx.host.blind)}"
    return Prepared(args, f"{summary}. {why}", risk=Risk.DANGER, profile=SYSADMIN, binding=args.model_dump(mode="json"))


def gather(ctx: Context, purpose: str, scripts: Sequence[str]) -> list[Seen]:
    """One job. A script that hangs takes the later ones with it, so the slow ones go last."""
    misled = ctx.call.asked_by == "model" and (ctx.turn.read_outside or ctx.turn.outside_in_history)
    work = RunPlan(
        commands=[_PRELUDE + script for script in scripts],
        read_only=not (ctx.host.blind and ctx.call.approved),
        timeout=_SECONDS,
        local=not misled,
        gathers=purpose,
    )
    outputs = ctx.on_host(work).commands
    seen = [Seen(whole_output(ctx, ctx.host.name, out.blob, out.output), out.exit_code is not None) for out in outputs]
    return seen + [Seen("", finished=False)] * (len(scripts) - len(seen))
