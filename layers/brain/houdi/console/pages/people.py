"""People: who has access, inviting someone, and taking access away."""

from dataclasses import dataclass, field

from fastapi import APIRouter, Response

from houdi.channels.invitations import ROLE_NAMES
from houdi.console import acting, rendering
from houdi.console.visit import Admin
from houdi.roster import people
from houdi.roster.people import ADMISSIONS, ANYONE, OWNER, Admission, PeopleSettings, Role

router = APIRouter(prefix="/console/people")


@dataclass
class Someone:
    id: str
    role: Role
    name: str = ""
    accounts: list[str] = field(default_factory=list)
    since: float | None = None
    configured: bool = False
    """The settings give their access, so only the settings can take it away."""

    @property
    def title(self) -> str:
        return "dueño" if self.id == OWNER else ROLE_NAMES[self.role]


@router.get("")
def page(visit: Admin) -> Response:
    settings = visit.services.settings
    admissions = {admission.account: admission for admission in visit.records.query(Admission, ADMISSIONS)}
    found = {OWNER: Someone(OWNER, Role.ADMIN, configured=True)}
    for account, person in people.everyone(settings, visit.records).items():
        someone = found.setdefault(person.id, Someone(person.id, person.role))
        someone.role = max(someone.role, person.role)
        someone.accounts.append(account)
        someone.configured |= account in people.named_accounts(settings)
        if admission := admissions.get(account):
            someone.name, someone.since = someone.name or admission.name, someone.since or admission.since
    open_to_all = [channel for channel, ids in settings(PeopleSettings).allowlists.items() if ANYONE in ids]
    return rendering.render(
        visit, "people", people=rendering.paged(visit, list(found.values())), open_to_all=open_to_all
    )


@router.post("/invite")
def invite(visit: Admin) -> Response:
    return acting.act(visit, acting.asking(visit, "people.pair", visit.fields("role")), router.prefix, page)


@router.post("/revoke")
def revoke(visit: Admin) -> Response:
    return acting.act(visit, acting.asking(visit, "people.revoke", visit.fields("which")), router.prefix, page)
