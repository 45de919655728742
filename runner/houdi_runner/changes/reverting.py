"""How a change outside the workspace ends: kept, or reverted by a failure, a refusal, its deadline or a crash."""

import time
from contextlib import suppress
from pathlib import Path

from houdi_common.limits import host as limits
from houdi_common.text import head_and_tail, list_in_words, shorten
from houdi_common.work.changes import Outcome, State
from houdi_runner import output
from houdi_runner.changes import checking, keeper
from houdi_runner.changes.log import Beyond, Point
from houdi_runner.config import RunnerSettings
from houdi_runner.errors import Failed
from houdi_runner.looks.looking import run_freely
from houdi_runner.performing import Machine
from houdi_runner.sandbox.client import Stop

_ROLLBACK_SECONDS = 300
_RECHECK_SECONDS = 5
_RETOLD_OUTCOMES = 3
_UNCONFIRMED = "Nadie confirmó el cambio a tiempo."


def boot() -> str:
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii")
    return ""


def uptime() -> float:
    """Setting the clock, which a change may do, does not move it."""
    return time.monotonic()


def keeper_of(machine: Machine, beyond: Beyond) -> keeper.Keeper:
    return keeper.Keeper(machine, beyond.store, beyond.as_root)


def cause_in(answer: keeper.Answer) -> str:
    if "No space left" in answer.text:
        return "el disco está lleno."
    return shorten(" ".join(answer.text.split()), 300) or "no respondió."


def conclude(machine: Machine, point: Point, state: State, story: str, printed: str = "") -> Outcome:
    assert point.beyond is not None
    point.beyond.outcome = Outcome(id=point.id, state=state, story=story)
    with suppress(OSError):  # What was done is reported even if it cannot be noted.
        machine.changes.put(point)
    return _told(point.beyond, printed)


def _told(beyond: Beyond, printed: str = "") -> Outcome:
    assert beyond.outcome is not None
    details = {
        "output": head_and_tail(printed.strip(), limits.INLINE_OUTPUT_CHARS),
        "diff": beyond.diff,
        "undoable": bool(beyond.paths or beyond.rollback),
        "seconds_left": max(beyond.deadline - uptime(), 0),
    }
    return beyond.outcome.model_copy(update=details)


def keep(machine: Machine, point: Point, story: str, printed: str = "") -> Outcome:
    assert point.beyond is not None
    if point.beyond.store and (keep := keeper_of(machine, point.beyond))("keep").code != 0 and keep.state != "kept":
        return revert(machine, point, _UNCONFIRMED if keep.state != "open" else "No pude dar el cambio por bueno.")
    return conclude(machine, point, "kept", story, printed)


def settle(machine: Machine, id_: str, job: str, *, keep_it: bool) -> Outcome:
    with machine.changes.deciding:
        point = machine.changes.find(id_)
        if point is None or point.beyond is None or point.beyond.outcome is None:
            raise Failed("Este equipo ya no tiene registro de ese cambio.")
        if not point.is_unsettled:
            return _told(point.beyond)
        point.beyond.last_job = job
        if _is_overdue(point.beyond) or point.beyond.rolling_back:
            return revert(machine, point, _UNCONFIRMED)
        if keep_it:
            return keep(machine, point, "Confirmado: el cambio se queda.")
        return revert(machine, point, "El cambio no se confirmó.")


def revert_overdue(machine: Machine) -> None:
    """Without systemd, this is the deadline. With it, this only learns what the guard did."""
    log = machine.changes
    if not (log.may_await_confirmation and log.deciding.acquire(blocking=False)):
        return
    try:
        log.may_await_confirmation = False
        for point in log.points():
            beyond = point.beyond
            if beyond and beyond.outcome and point.is_unsettled and (beyond.guarded or beyond.outcome.state != "stuck"):
                log.may_await_confirmation = True
                if (
                    keeper_of(machine, beyond).state in ("reverted", "failed")
                    if beyond.guarded
                    else _is_overdue(beyond)
                ):
                    revert(machine, point, _UNCONFIRMED)
    finally:
        log.deciding.release()


def lately_settled(machine: Machine) -> list[Outcome]:
    with suppress(OSError):  # A heartbeat goes out whatever the disk does.
        waited = [point.beyond.outcome for point in machine.changes.points() if point.beyond and point.beyond.deadline]
        return [outcome for outcome in waited if outcome and outcome.state != "unconfirmed"][-_RETOLD_OUTCOMES:]
    return []


def recover(machine: Machine, point: Point) -> Outcome:
    """After the runner died in its job. The files end all new or all old."""
    assert point.beyond is not None
    with machine.changes.deciding:
        if point.beyond.outcome and not (point.is_unsettled and point.beyond.rolling_back):
            return _told(point.beyond)
        state = keeper_of(machine, point.beyond).state if point.beyond.store else "open"
        if state == "kept":
            keeper_of(machine, point.beyond)("keep")
            return conclude(machine, point, "kept", "El runner se interrumpió al final, con el cambio ya aplicado.")
        if state in (None, "copied"):
            keeper_of(machine, point.beyond)("restore")
            return conclude(machine, point, "untouched", "El runner se interrumpió antes de tocar nada.")
        return revert(
            machine, point, "El runner se interrumpió a mitad del cambio, y no sé qué comandos alcanzó a ejecutar."
        )


def undo(machine: Machine, point: Point) -> Outcome:
    beyond = point.beyond
    assert beyond is not None
    with machine.changes.deciding:
        if point.is_unsettled:
            return revert(machine, point, "")
        kept, beyond.outcome, beyond.guarded = beyond.outcome, None, False
        machine.changes.put(point)
        if beyond.store and (answer := keeper_of(machine, beyond)("reopen")).code != 0:
            beyond.outcome = kept
            machine.changes.put(point)
            stale = answer.code == keeper.STALE
            cause = f"«{answer.text.strip()}» cambió después, y no lo piso." if stale else cause_in(answer)
            raise Failed(f"No deshice nada: {cause}")
        return revert(machine, point, "")


def discard(machine: Machine, beyond: Beyond) -> None:
    if beyond.store:
        with suppress(Failed):
            keeper_of(machine, beyond)("discard")


def revert(machine: Machine, point: Point, why: str, printed: str = "", *, check_again: bool = False) -> Outcome:
    """No stop reaches anything here."""
    beyond = point.beyond
    assert beyond is not None
    state, story, more = _by_the_guard(machine, beyond) if beyond.guarded else _by_the_runner(machine, point, beyond)
    if check_again and beyond.check and state != "stuck":
        seconds = min(machine.settings(RunnerSettings).houdi_check_seconds, _RECHECK_SECONDS)
        fails = checking.failure_of(machine, beyond.check, seconds=seconds, stop=Stop()) is not None
        story += " La comprobación sigue fallando." if fails else " La comprobación ahora pasa."
    return conclude(machine, point, state, f"{why} {story}".strip(), f"{printed.strip()}\n{more}")


def _is_overdue(beyond: Beyond) -> bool:
    return beyond.boot != boot() or uptime() >= beyond.deadline


def _restored(beyond: Beyond) -> str:
    groups = {"restauré": [path for path in beyond.paths if path not in beyond.created], "borré": beyond.created}
    done = [f"{verb} {list_in_words(paths)}" for verb, paths in groups.items() if paths]
    return f"Lo revertí: {'; '.join(done)}" if done else "No había archivos que restaurar"


def _by_the_runner(machine: Machine, point: Point, beyond: Beyond) -> tuple[State, str, str]:
    if beyond.store and (answer := keeper_of(machine, beyond)("restore")).code != 0:
        story = (
            f"No pude restaurar los archivos: {cause_in(answer)} Pueden haber quedado a medias, y no ejecuté el "
            f"rollback. Las copias están en {beyond.store}; /undo lo intenta de nuevo."
        )
        return "stuck", story, ""
    if not beyond.rollback:
        left = " No había rollback: lo que hayan hecho los comandos sigue así." * beyond.has_commands
        return "reverted", f"{_restored(beyond)}.{left}", ""
    if beyond.rolling_back:
        return "half_reverted", f"{_restored(beyond)}, pero no sé si el rollback terminó, y no lo repetí.", ""
    beyond.rolling_back = True
    with suppress(OSError):
        machine.changes.put(point)
    printed, failed = [], []
    for command in beyond.rollback:  # All of them: one that fails may only have had nothing to take back.
        run = run_freely(machine, [command], timeout=_ROLLBACK_SECONDS)
        printed.append(f"$ {command}\n{output.shown(machine.settings, run.outputs[0], masked=True)}".rstrip())
        failed += [f"«{shorten(command, 200)}»"] * (run.codes != [0])
    if failed:
        story = f"{_restored(beyond)}, pero el rollback falló en {list_in_words(failed)}. Revisa el equipo."
        return "half_reverted", story, "\n".join(printed)
    return "reverted", f"{_restored(beyond)}, y ejecuté el rollback.", "\n".join(printed)


def _by_the_guard(machine: Machine, beyond: Beyond) -> tuple[State, str, str]:
    """It alone reverts, so that the rollback runs once, and to its end even if the runner dies."""
    keep = keeper_of(machine, beyond)
    hurried = keep.state not in ("copied", "open") or keep("postpone", "0").code in (0, keeper.DECIDED)
    give_up = uptime() + _ROLLBACK_SECONDS + 30
    while hurried and keep.state not in ("reverted", "failed") and uptime() < give_up:
        time.sleep(0.2)
    if keep.state == "reverted":
        return "reverted", _restored(beyond) + (", y ejecuté el rollback." if beyond.rollback else "."), ""
    if keep.state in ("failed", "restored", "rolling"):
        story = f"{_restored(beyond)}, pero el rollback falló o no terminó. Revisa el equipo."
        return "half_reverted", story, keep.rollback_output
    return "stuck", "No pude revertirlo ahora. El propio equipo lo hará en cuanto venza el plazo, o al reiniciarse.", ""
