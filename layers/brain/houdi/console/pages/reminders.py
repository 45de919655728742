"""Reminders and routines."""

from datetime import datetime

from fastapi import APIRouter, Response

from houdi.console import acting, rendering
from houdi.console.guards import not_found
from houdi.console.visit import Member, Visit
from houdi.features.routines.routine import Routine, routines_of
from houdi.features.tasks.tasks import Task, task_key
from houdi.roster.host import all_hosts
from houdi.spanish.saying import repeat_in_words
from houdi_common.ports import Json

router = APIRouter()
REMINDERS, ROUTINES = "/console/reminders", "/console/routines"
_ON_A_TASK = {"pause": "task.pause", "resume": "task.resume", "delete": "task.delete"}
_ON_A_ROUTINE = {"run": "routine.run", "delete": "routine.delete", "schedule": "routine.schedule"}
_ROWS = 20


def own_tasks(visit: Visit) -> list[Task]:
    """Soonest first, and then the paused ones."""
    tasks = visit.records.query(Task, task_key(visit.person.id, "-").partition)
    return sorted(tasks, key=lambda task: (task.timer is None, task.due, task.created))


@router.get(REMINDERS)
def page(visit: Member) -> Response:
    now = datetime.fromtimestamp(visit.now, visit.zone)
    tasks = rendering.paged(visit, own_tasks(visit), _ROWS)
    return rendering.render(visit, "reminders", tasks=tasks, repeats=lambda task: repeat_in_words(task.schedule, now))


@router.post(REMINDERS)
def add(visit: Member) -> Response:
    args = {**visit.fields("title", "when"), "execute": bool(visit.form.get("execute"))}
    return acting.act(visit, acting.asking(visit, "task.add", args), REMINDERS, page)


@router.post(REMINDERS + "/{task}/edit")
def edit(visit: Member, task: str) -> Response:
    args, before = visit.fields("title", "when"), _own_task(visit, task)
    # An instruction that is given again loses its standing approvals.
    args |= {"task": task, "title": "" if args["title"] == before.title and args["when"] else args["title"]}
    return acting.act(visit, acting.asking(visit, "task.edit", args), REMINDERS, page)


@router.post(REMINDERS + "/{task}/{verb}")
def change(visit: Member, task: str, verb: str) -> Response:
    if verb not in _ON_A_TASK:
        raise not_found()
    return acting.act(
        visit, acting.asking(visit, _ON_A_TASK[verb], {"task": _own_task(visit, task).id}), REMINDERS, page
    )


@router.get(ROUTINES)
def routines(visit: Member) -> Response:
    hosts = all_hosts(visit.services.settings, visit.records)
    profiles = {name: p for host in hosts for name, p in host.profiles(visit.services).items()}
    return rendering.render(
        visit,
        "routines",
        routines=rendering.paged(visit, visit.records.query(Routine, routines_of(visit.person.id)), _ROWS),
        hosts=[host.name for host in hosts],
        profiles=sorted((n for n, p in profiles.items() if visit.is_admin or p.workspace_only), key="operator".__ne__),
    )


@router.post(ROUTINES)
def define(visit: Member) -> Response:
    """A new routine, or with `replace`, new commands for one."""
    args: Json = {**visit.fields("name", "commands", "host", "profile"), "replace": bool(visit.form.get("replace"))}
    return acting.act(visit, acting.asking(visit, "routine.define", args), ROUTINES, routines)


@router.post(ROUTINES + "/{verb}")
def use(visit: Member, verb: str) -> Response:
    if verb not in _ON_A_ROUTINE:
        raise not_found()
    return acting.act(
        visit, acting.asking(visit, _ON_A_ROUTINE[verb], visit.fields("name", "when")), ROUTINES, routines
    )


def _own_task(visit: Visit, id_: str) -> Task:
    if (task := visit.records.read(Task, task_key(visit.person.id, id_[:20]))) is None:
        raise not_found("Ese recordatorio ya sonó o se eliminó.")
    return task
