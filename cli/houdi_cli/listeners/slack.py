"""Slack's Socket Mode. An envelope is acknowledged only once it is stored."""

import json
import logging
import threading
from functools import partial

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode.builtin import SocketModeClient
from slack_sdk.socket_mode.client import BaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse

from houdi.base.logs import fault, log
from houdi.base.services import Services
from houdi.channels import admission
from houdi.channels.settings import SlackSettings
from houdi.channels.slack import updates
from houdi_common.ports import TooLarge

_LONGEST_PAUSE_SECONDS = 30


def listen(services: Services, stopping: threading.Event) -> None:
    settings = services.settings(SlackSettings)
    silent = logging.Logger("slack", logging.CRITICAL + 1)  # The SDK's lines quote messages and signed addresses.
    client = SocketModeClient(
        app_token=settings.slack_app_token or "",
        web_client=WebClient(base_url=settings.methods_url, logger=silent),
        logger=silent,
        concurrency=1,  # In order.
    )
    client.socket_mode_request_listeners.append(partial(_store, services))
    failures, last_problem = 0, ""
    while not stopping.is_set():
        problem = _connect(client)
        if problem and problem != last_problem:
            log.warning("No puedo conectar con Slack (%s). Revisa SLACK_APP_TOKEN; sigo intentando.", problem)
        failures, last_problem = failures + 1 if problem else 0, problem
        stopping.wait(min(2**failures, _LONGEST_PAUSE_SECONDS))
    client.close()


def _connect(client: SocketModeClient) -> str:
    """What went wrong, if anything. The SDK's own reconnection only starts once it has connected."""
    try:
        client.connect_to_new_endpoint()
    except Exception as error:
        return str(error.response.get("error")) if isinstance(error, SlackApiError) else type(error).__name__
    return "" if client.is_connected() else "no se abrió la conexión"


def _store(services: Services, client: BaseSocketModeClient, request: SocketModeRequest) -> None:
    try:
        updates.receive(services, admission.decoded(json.dumps(request.payload)))
    except (admission.Malformed, TooLarge):
        log.warning("ignored a Slack envelope of an unknown shape")
    except Exception as error:
        log.error("a Slack envelope was not stored: %s", fault(error))
        return
    client.send_socket_mode_response(SocketModeResponse(envelope_id=request.envelope_id))
