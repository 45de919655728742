"""Now: what needs this person, what is running, and the hosts at a glance. And panic."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from fastapi import APIRouter, Response

from houdi.base.ids import digest
from houdi.chats.chat import Wait
from houdi.chats.events import File
from houdi.chats.feed import ASSISTANTS_CHAT
from houdi.chats.jobs import StoredJob, jobs_of
from houdi.chats.risk import Risk
from houdi.chats.state import Proposal, Turn, turn_key
from houdi.console import acting, downloads, rendering
from houdi.console.acting import HOME
from houdi.console.guards import Problem, not_found
from houdi.console.pages import changes, hosts, reminders
from houdi.console.visit import Admin, Member, Visit
from houdi.features.incidents.incident import open_incidents
from houdi.policy import asking
from houdi_common.limits import console as limits
from houdi_common.ports import TooLarge

router = APIRouter()
_REFRESH_SECONDS = 5
_NEXT_REMINDERS = 3


@dataclass(frozen=True)
class Pending:
    chat: str
    wait: Wait
    turn: Turn
    proposal: Proposal
    preview: str

    @property
    def on_host(self) -> bool:
        return self.proposal.setting != digest([])

    @property
    def keeps_a_change(self) -> bool:
        return self.turn.calls[0].action == "change.confirm"

    @property
    def can_stand(self) -> bool:
        return self.proposal.can_stand and self.chat != ASSISTANTS_CHAT

    @property
    def is_a_precaution(self) -> bool:
        return self.proposal.risk < Risk.DANGER


@router.get(HOME)
def page(visit: Member) -> Response:
    fleet, incidents = hosts.glance(visit), open_incidents(visit.records, visit.person.id)
    reported = {member.source for incident in incidents for member in incident.members}
    return rendering.render(
        visit,
        "now",
        refresh=_REFRESH_SECONDS,
        approvals=_approvals(visit),
        unsettled=changes.unsettled(visit),
        address_of=changes.address,
        tone_of=changes.tone,
        whole_diff=partial(_whole_diff, visit),
        hosts=fleet,
        incidents=sorted(incidents, key=lambda incident: (bool(incident.acknowledged_by), -incident.started)),
        offline=[host for host in fleet if not (host.online or host.muted or f"host:{host.name}" in reported)],
        jobs=_jobs(visit, [host.name for host in fleet]),
        reminders=[task for task in reminders.own_tasks(visit) if task.timer][:_NEXT_REMINDERS],
    )


@router.post("/console/approvals/approve")
def approve(visit: Member) -> Response:
    return _answer(visit, "approval.approve", {"always": "siempre"} if visit.form.get("always") else {})


@router.post("/console/approvals/deny")
def deny(visit: Member) -> Response:
    return _answer(visit, "approval.deny", {})


@router.get("/console/approvals/{turn}/files/{number:int}")
def attachment(visit: Member, turn: str, number: int) -> Response:
    """What was too long for its preview, such as a whole diff."""
    files = next((each.proposal.files for each in _approvals(visit) if each.wait.turn == turn), [])
    if number >= len(files):
        raise not_found("Esa aprobación ya no está pendiente.")
    return downloads.response(visit.services.blobs, files[number])


@router.post("/console/jobs/kill")
def kill(visit: Member) -> Response:
    return acting.act(visit, acting.asking(visit, "job.kill", visit.fields("id"), text="/kill"), HOME, page)


@router.get("/console/panic")
def panic(visit: Admin) -> Response:
    return rendering.render(visit, "panic")


@router.post("/console/panic")
def switch_panic(visit: Admin) -> Response:
    return acting.act(visit, acting.asking(visit, "panic.switch", visit.fields("state"), text="/panic"), HOME, panic)


def _answer(visit: Visit, action: str, args: dict[str, str]) -> Response:
    """In the chat that asked, where the turn goes on. The form names the turn, since a short id can be reused."""
    named = visit.fields("turn", "id")
    found = next((p for p in _approvals(visit) if {"turn": p.wait.turn, "id": p.wait.id} == named), None)
    if found is None:
        advice = "Ya se respondió, venció o la anuló el modo pánico. Con este toque no hice nada."
        raise Problem(409, "Esa aprobación ya no está pendiente", advice)
    asked = found.turn.message
    answer = acting.asking(visit, action, {"id": found.wait.id, **args})
    answer.group, answer.route = asked.group, asked.route
    return acting.act(visit, answer, HOME, page, chat=found.chat)


def _approvals(visit: Visit) -> list[Pending]:
    waits = asking.pending_for(visit.records, visit.person.id, visit.now)
    visit.records.fetch(turn_key(wait.turn) for _, wait in waits)
    return [
        Pending(chat, wait, turn, proposal, visit.services.settings.mask(proposal.preview))
        for chat, wait in waits
        if (turn := visit.records.read(Turn, turn_key(wait.turn)))
        and turn.calls
        and (proposal := turn.calls[0].proposal)
    ]


def _whole_diff(visit: Visit, file: File) -> str:
    """Empty unless it is a diff that fits in the page."""
    with suppress(TooLarge):
        if file.name.endswith(".diff"):
            return (visit.services.blobs.get(file.blob, limit=limits.DIFF_BYTES) or b"").decode(errors="replace")
    return ""


def _jobs(visit: Visit, runners: list[str]) -> list[StoredJob]:
    jobs = (job for runner in runners for job in visit.records.query(StoredJob, jobs_of(runner)))
    shown = (
        job for job in jobs if not (job.given_up or job.quiet) and (visit.is_admin or job.person == visit.person.id)
    )
    return sorted(shown, key=lambda job: job.sent_at)
