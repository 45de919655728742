"""The HTTP application: the same one behind API Gateway, `houdi up` and `houdi dev`."""

import pkgutil
from importlib import import_module

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from houdi.base.logs import fault, log
from houdi.base.services import Services
from houdi_common.ports import Unavailable
from houdi_common.settings import BadSetting
from houdi_functions import routes
from houdi_functions.web import Rejected


def create_app(services: Services) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.services = services
    for module in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}."):
        app.include_router(import_module(module.name).router)
    for kind in (Rejected, HTTPException, Unavailable, BadSetting):
        app.add_exception_handler(kind, _failure)
    return app


async def _failure(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        error = Rejected(error.status_code, error.detail.lower().replace(" ", "_"))
    elif not isinstance(error, Rejected):
        log.error("request failed: %s", error if isinstance(error, BadSetting) else fault(error))
        error = Rejected(503, "unavailable", "No pude guardar el mensaje. Prueba de nuevo.")
    body = {"ok": False, "error": error.error} | ({"message": error.message} if error.message else {})
    return JSONResponse(body, error.status)
