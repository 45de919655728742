"""System: the doctor's findings, and the plugins."""

from fastapi import APIRouter, Response

from houdi.console import acting, rendering
from houdi.console.visit import Admin
from houdi_common import __version__

router = APIRouter(prefix="/console/system")
_DOCTOR = "doctor"


@router.get("")
def page(visit: Admin) -> Response:
    findings = acting.last_outcome(visit, _DOCTOR)
    return rendering.render(visit, "system", following=[findings], findings=findings, version=__version__)


@router.post("/doctor")
def examine(visit: Admin) -> Response:
    return acting.ask_for_report(visit, acting.asking(visit, "doctor.run", {}), _DOCTOR, f"{router.prefix}#doctor")
