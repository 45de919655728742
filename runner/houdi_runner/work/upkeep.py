"""`/selfrestart` and `/selfupdate`, on the host."""

import threading

from houdi_common.work.upkeep import Available, CheckUpdate, Restart, Restarting, Update
from houdi_runner import restart
from houdi_runner.checkout import Checkout
from houdi_runner.errors import Refused
from houdi_runner.performing import Task, performs

_one_at_a_time = threading.Lock()


@performs(Restart)
def restart_runner(task: Task, work: Restart) -> Restarting:
    _require_approval(task)
    restart.wanted.set()
    return Restarting()


@performs(CheckUpdate)
def check_update(task: Task, work: CheckUpdate) -> Available:
    with _one_at_a_time:
        return Checkout(task.machine.settings).available()


@performs(Update)
def update(task: Task, work: Update) -> Restarting:
    _require_approval(task)
    task.machine.require_changes()
    with _one_at_a_time:
        Checkout(task.machine.settings).advance(work.commit)
    restart.wanted.set()
    return Restarting()


def _require_approval(task: Task) -> None:
    if not task.job.approved:
        raise Refused("Este equipo exige una aprobación para eso, y el trabajo llegó sin ella.")
