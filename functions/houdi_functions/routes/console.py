"""The console's routes, for a server that answers everything. Its pages are loaded by the first request for one."""

from fastapi import APIRouter
from starlette.types import ASGIApp, Receive, Scope, Send

from houdi.base.services import Services

router = APIRouter()


def site(services: Services) -> ASGIApp:
    from houdi.console.site import create_site

    return create_site(services)


class _Site:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await scope["app"].state.services.shared(site)(scope, receive, send)


for path in ("/console", "/console/{rest:path}", "/console-assets/{name}"):
    router.add_route(path, _Site(), methods=["GET", "HEAD", "POST"])  # type: ignore[arg-type]
