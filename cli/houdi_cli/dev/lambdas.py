"""Calling the real handlers as Lambda would, with its events and the template's wiring."""

import base64
import time
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

from houdi.base.services import Services
from houdi_cli.dev.emulator import ACCOUNT, REGION, template
from houdi_common.ports import Json, Lease, Unavailable


@cache
def _handlers() -> dict[str, Any]:
    """By what triggers each: a queue's name, a schedule's rate, a route's path, or `HttpApi` for any other."""
    resources, handlers = template()["Resources"], {}
    for function in (r["Properties"] for r in resources.values() if r["Type"] == "AWS::Serverless::Function"):
        module, _, name = function["ImageConfig"]["Command"][0].rpartition(".")
        for event in function["Events"].values():
            trigger = event["Properties"].get("ScheduleExpression") or event["Properties"].get("Path") or event["Type"]
            if trigger == "SQS":
                queue = resources[event["Properties"]["Queue"]["Fn::GetAtt"].partition(".")[0]]
                trigger = queue["Properties"]["QueueName"]["Fn::Sub"].removeprefix("${AWS::StackName}-")
            handlers[trigger] = getattr(import_module(module), name)
    return handlers


def deliver(services: Services, queue: str, lease: Lease) -> None:
    """Raises if the handler reports the message as failed."""
    record = {
        "messageId": "1",
        "receiptHandle": lease.receipt,
        "body": lease.body,
        "attributes": {"ApproximateReceiveCount": str(lease.receives), "MessageGroupId": "1"},
        "eventSource": "aws:sqs",
        "eventSourceARN": f"arn:aws:sqs:{REGION}:{ACCOUNT}:houdi-{queue}",
    }
    if _handlers()[queue]({"Records": [record]}, None, services)["batchItemFailures"]:
        raise Unavailable("the handler reported a failure")


def tick(services: Services) -> None:
    _handlers()["rate(1 minute)"]({}, None, services)


def request(
    services: Services, method: str, path: str, query: str, headers: Iterable[tuple[str, str]], body: bytes
) -> tuple[int, dict[str, str], bytes]:
    """An HTTP API event, in payload format 2.0, which carries cookies apart from the headers."""
    named = {"x-forwarded-proto": "http", **{name.lower(): value for name, value in headers}}
    cookies = {"cookies": named.pop("cookie").split("; ")} if "cookie" in named else {}
    event: Json = {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": query,
        "headers": named,
        **cookies,
        "requestContext": {
            "http": {"method": method, "path": path, "protocol": "HTTP/1.1", "sourceIp": "127.0.0.1"},
            "stage": "$default",
            "timeEpoch": int(time.time() * 1000),
        },
        "body": base64.b64encode(body).decode(),
        "isBase64Encoded": True,
    }
    routes = (path, f"/{path.split('/')[1]}/{{proxy+}}", "HttpApi")
    answer = next(_handlers()[route] for route in routes if route in _handlers())(event, None, services)
    content = base64.b64decode(answer["body"]) if answer.get("isBase64Encoded") else answer.get("body", "").encode()
    set_cookie = {"set-cookie": answer["cookies"][0]} if answer.get("cookies") else {}  # No answer sets two.
    return answer["statusCode"], answer.get("headers", {}) | set_cookie, content
