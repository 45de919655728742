"""The stack, emulated: moto for its data, threads for its event sources, and a small API Gateway."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from houdi import app
from houdi.base.services import Services
from houdi_cli.dev import lambdas
from houdi_cli.dev.emulator import create_stack, moto_server
from houdi_cli.engine import Engine
from houdi_cli.home import ServerNote, catalog, check_settings
from houdi_cli.listeners import listening
from houdi_cli.runner_process import RunnerProcess
from houdi_common.aws.clients import Clients
from houdi_common.backends import open_ports
from houdi_common.ports import RESULTS
from houdi_common.profiles import profiles_folder
from houdi_common.settings import InstallSettings, Settings
from houdi_functions.web import Rejected, body_of, in_thread
from houdi_runner.config import workspace_of

_LAMBDA_PAYLOAD_BYTES = 6_000_000


@contextmanager
def emulated(settings: Settings) -> Iterator[Any]:
    """Gives an ASGI application. Only the workspace outlives it."""
    check_settings(settings)
    with ExitStack() as stack:
        account = stack.enter_context(moto_server())
        settings = settings.replace(**account)
        install = settings(InstallSettings)
        resources = create_stack(
            Clients(settings), "houdi-dev", account["AWS_ENDPOINT_URL"], RunnerName=install.houdi_runner_name
        )
        settings = settings.replace(**resources)
        note = ServerNote(install.home)
        note.write(**(note.read() or {}), stack=json.dumps(account | resources))
        runner = RunnerProcess(
            settings.replace(
                HOUDI_HOME=stack.enter_context(tempfile.TemporaryDirectory(prefix="dev-", dir=install.home)),
                HOUDI_WORKSPACE_DIR=str(workspace_of(settings)),
                HOUDI_AGENTS_DIR=str(profiles_folder(install)),
            )
        )
        stack.callback(runner.close, stop_jobs=True)
        services = app.build(settings, open_ports(settings), catalog=catalog)
        engine = Engine(services, partial(lambdas.deliver, services), partial(lambdas.tick, services))
        runner.wait_until_ready()
        engine.catch_up(RESULTS)
        engine.start()
        stack.callback(engine.stop, 2)
        stack.enter_context(listening(services))
        yield _Gateway(services)


class _Gateway:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        incoming = Request(scope, receive)
        try:
            body = await body_of(incoming, _LAMBDA_PAYLOAD_BYTES)
        except Rejected as rejected:
            await JSONResponse({"message": rejected.error}, rejected.status)(scope, receive, send)
            return
        url, headers = incoming.url, incoming.headers.items()
        invoke = partial(lambdas.request, self._services, incoming.method, url.path, url.query, headers, body)
        status, answer_headers, content = await in_thread(invoke)
        await Response(content, status, answer_headers)(scope, receive, send)
