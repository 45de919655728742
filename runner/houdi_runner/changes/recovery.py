"""What a runner that died in the middle of a change leaves to the next one."""

from houdi_common.jobs import Ended
from houdi_runner.changes import reverting
from houdi_runner.performing import Machine


def after_a_crash(machine: Machine, ending: Ended) -> Ended:
    """`ending`, or a better one if its job was a change whose outcome can be known."""
    if ending.status != "unknown":
        return ending
    for point in machine.changes.points():
        if point.id == ending.job and point.under_way:
            machine.recorder.close(point)
        elif point.id == ending.job and point.beyond:
            return Ended(job=ending.job, status="done", result=reverting.recover(machine, point).pack())
        elif point.beyond and point.beyond.last_job == ending.job and point.is_unsettled:
            return Ended(job=ending.job, status="failed", reason=reverting.recover(machine, point).story)
    return ending
