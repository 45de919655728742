"""System: the doctor's findings, and the plugins."""

from fastapi import APIRouter, Response

from houdi.console import acting, rendering
from houdi.console.visit import Admin
from houdi.roster.host import all_hosts
from houdi_common import __version__

router = APIRouter(prefix="/console/system")
_DOCTOR = "doctor"


@router.get("")
def page(visit: Admin) -> Response:
    findings = acting.last_outcome(visit, _DOCTOR)
    hosts = all_hosts(visit.services.settings, visit.records)
    plugins = [(host.name, plugin) for host in hosts if host.heartbeat for plugin in host.heartbeat.plugins]
    return rendering.render(
        visit,
        "system",
        following=[findings],
        findings=findings,
        plugins=rendering.paged(visit, plugins),
        version=__version__,
    )


@router.post("/tools")
def list_tools(visit: Admin) -> Response:
    message = acting.asking(visit, "mcp.tools", visit.fields("server"), host=visit.form.get("host", ""))
    return acting.act(visit, message, router.prefix, page)


@router.post("/doctor")
def examine(visit: Admin) -> Response:
    return acting.ask_for_report(visit, acting.asking(visit, "doctor.run", {}), _DOCTOR, f"{router.prefix}#doctor")
