"""The console as an ASGI application."""

import mimetypes
from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from starlette.requests import ClientDisconnect

from houdi.base.logs import fault, log
from houdi.base.markdown import plain
from houdi.base.services import Services
from houdi.console import guards, rendering
from houdi.console.acting import HOME
from houdi.console.guards import Problem, not_found
from houdi.console.pages import (
    audit,
    changes,
    chat,
    hosts,
    incidents,
    memory,
    now,
    people,
    reminders,
    signing_in,
    spending,
    system,
    watches,
)
from houdi.console.settings import ConsoleSettings
from houdi.console.visit import Member
from houdi_common.ports import Unavailable
from houdi_common.settings import BadSetting

PAGES = (signing_in, now, chat, hosts, watches, incidents, changes, reminders, memory, audit, spending, people, system)
_NOT_TYPED = ("token", "old", "chat", "turn", "id", "files")


def create_site(services: Services) -> FastAPI:
    site = FastAPI(openapi_url=None, redirect_slashes=False)
    site.state.services = services
    for page in PAGES:
        site.include_router(page.router)
    site.get(rendering.ASSETS + "{name}")(_asset)
    site.api_route("/{anything:path}", methods=["GET", "HEAD", "POST"])(_nothing)
    site.add_exception_handler(Problem, _problem_page)

    @site.middleware("http")
    async def guarded(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            if not services.settings(ConsoleSettings).houdi_console_enabled:
                raise not_found("La consola está desactivada en esta instalación.")
            guards.check_source(services.settings, request)
            response = await answer(request)
        except Exception as error:
            request.state.visit = None  # The menu reads the store, which may be what failed.
            response = _problem_page(request, error)
        for name, value in guards.HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return site


def _asset(name: str) -> Response:
    if name not in rendering.assets():
        raise not_found()
    cached = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(rendering.assets()[name][0], headers=cached, media_type=mimetypes.guess_type(name)[0])


def _nothing(visit: Member) -> Response:
    """Only someone who has signed in learns which pages there are."""
    if visit.request.url.path == f"{HOME}/":
        return RedirectResponse(HOME, 303)
    raise not_found()


def _problem_page(request: Request, error: Exception) -> Response:
    problem, visit = _as_problem(error), getattr(request.state, "visit", None)
    form = getattr(request.state, "form", {})
    written = "\n\n".join(value for name, value in form.items() if value.strip() and name not in _NOT_TYPED)
    frame = rendering.frame(visit) if visit else {"visit": None}
    return rendering.page("problem", problem.status, problem=problem, written=written, **frame)


def _as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, ClientDisconnect):
        return Problem(400, "Se cortó la conexión", "No hice nada.")
    log.error("console request failed: %s", error if isinstance(error, BadSetting) else fault(error))
    if isinstance(error, Unavailable | BadSetting):
        advice = "Prueba de nuevo en un momento. Si sigue igual, ejecuta `houdi doctor`."
        return Problem(503, "No pude acceder a los datos de Houdi", advice)
    return Problem(500, "Algo falló en la consola", f"Fue un {plain(type(error).__name__)}, y quedó en el registro.")
