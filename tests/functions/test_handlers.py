import json
import subprocess
import sys

import pytest

from houdi_cli.dev.emulator import template
from houdi_common.bundled import bundled
from houdi_common.jobs import Ended, Signed
from houdi_common.ports import INBOX, RESULTS, Unavailable, jobs_queue
from houdi_functions import brain, clock, webhook
from tests.support.world import ADMIN_ID, OWNER_ID, TOKEN

OWNER = {"Authorization": f"Bearer {TOKEN}"}


def event(name):
    return json.loads(bundled(f"events/{name}.json").read_text())


def post(world, body, headers=OWNER):
    raw = body if isinstance(body, bytes) else json.dumps({"wait": 0, **body}).encode()
    status, _, content = world.http("POST", "/internal/cli/message", headers=headers, body=raw)
    return status, json.loads(content)


def later(world, answer):
    query = f"chatId={answer['chatId']}&after={answer['cursor']}"
    return json.loads(world.http("GET", "/internal/cli/events", query=query, headers=OWNER)[2])


def test_the_sample_events(world):
    world.configure(HOUDI_LOCAL_API_TOKEN="sample-token")
    assert webhook.handler(event("webhook-health"), None, world.services)["body"] == '{"ok":true}'
    assert webhook.handler(event("webhook-bridge-message"), None, world.services)["statusCode"] == 200
    for name, handler in (("brain-wake", brain), ("brain-unsigned-report", brain), ("clock-due", clock)):
        assert handler.handler(event(name), None, world.services) == {"batchItemFailures": []}
    assert clock.handler(event("clock-minute"), None, world.services) == {}
    assert "Houdi" in world.heard()


def test_importing_a_handler_needs_nothing_and_loads_no_sdk():
    source = (
        "import sys; from houdi_functions import brain, clock, webhook; "
        "from houdi import app; app.catalog(); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", source], env={}, capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {
        "chardet",
        "openai",
        "anthropic",
        "google.genai",
        "slack_sdk",
        "numpy",
        "httpx",
        "PIL",
        "rich",
        "houdi_runner",
    } & set(loaded)


def test_a_failing_record_is_reported_with_all_behind_it_and_handed_back(world, monkeypatch):
    world.post("/version")
    lease = world.ports.queue(INBOX).receive()
    (record,) = event("brain-wake")["Records"]
    records = [{**record, "messageId": id_, "body": lease.body, "receiptHandle": lease.receipt} for id_ in "ab"]

    def throttled(*_, **__):
        raise Unavailable

    with monkeypatch.context() as patch:
        patch.setattr(world.services.store, "query", throttled)
        answer = brain.handler({"Records": records}, None, world.services)

    assert answer == {"batchItemFailures": [{"itemIdentifier": "a"}, {"itemIdentifier": "b"}]}
    assert world.ports.queue(INBOX).receive(wait=20).body == lease.body


def test_faults_are_the_only_custom_metric_and_the_one_that_the_error_alarm_watches(world, capsys):
    world.configure(AWS_LAMBDA_FUNCTION_NAME="brain", HOUDI_STACK="mi-stack")
    (record,) = event("brain-wake")["Records"]
    for body in (record["body"], "no es JSON"):
        brain.handler({"Records": [{**record, "body": body, "receiptHandle": "1:x"}]}, None, world.services)
    (line,) = (json.loads(line) for line in capsys.readouterr().out.splitlines())
    (emitted,), alarm = line["_aws"]["CloudWatchMetrics"], template()["Resources"]["ErrorsAlarm"]["Properties"]

    assert emitted["Namespace"] == alarm["Namespace"]
    assert [metric["Name"] for metric in emitted["Metrics"]] == [alarm["MetricName"]]
    assert (line[alarm["MetricName"]], alarm["Statistic"]) == ([1], "Sum")
    stack = template()["Globals"]["Function"]["Environment"]["Variables"]["HOUDI_STACK"]
    assert (emitted["Dimensions"], line["service"]) == ([["service"]], "mi-stack")
    assert alarm["Dimensions"] == [{"Name": "service", "Value": stack}]


def test_the_bridge_answers_in_the_documented_shape(world):
    status, running = post(world, {"text": "/exec touch a", "chatId": "7", "source": "otro"})
    assert (status, running["status"], running["replies"]) == (200, "running", [])
    world.settle()
    waiting = later(world, running)

    assert set(waiting) == {"ok", "chatId", "userId", "replies", "status", "pending", "files", "cursor"}
    assert (waiting["chatId"], waiting["userId"], waiting["status"]) == (7, OWNER_ID, "waiting")
    assert [set(pending) for pending in waiting["pending"]] == [{"id", "summary"}]
    assert later(world, waiting)["replies"] == []

    _, approving = post(world, {"text": f"/approve {waiting['pending'][0]['id']}", "chatId": 7})
    world.settle()
    assert later(world, approving)["status"] == "done"


def test_the_bridge_refuses_with_a_cause(world):
    for body, headers, expected in (
        ({"text": "x"}, {}, (401, "unauthorized")),
        ({"text": "x"}, {"Authorization": "Bearer otro"}, (401, "unauthorized")),
        ({"text": " "}, OWNER, (400, "bad_request")),
        ({"text": "x", "chatId": -1}, OWNER, (400, "bad_request")),
        (b"{", OWNER, (400, "bad_request")),
        (b"[" * 100_000, OWNER, (400, "bad_request")),
        (b"\xff\xfe\xfd", OWNER, (400, "bad_request")),
        ({"text": "x" * 600_000}, OWNER, (413, "too_large")),
        ({"text": "x", "userId": 999}, OWNER, (403, "user_not_allowed")),
    ):
        status, answer = post(world, body, headers)
        assert (status, answer["error"], answer["ok"]) == (*expected, False)
    assert post(world, {"text": "/version \ud800", "userId": ADMIN_ID})[1]["userId"] == ADMIN_ID
    assert world.http("GET", "/internal/cli/events", query="after=x", headers=OWNER)[0] == 400
    assert world.http("GET", "/docs")[0] == 404

    world.configure(HOUDI_LOCAL_API_TOKEN="")
    assert post(world, {"text": "x"}, {"Authorization": "Bearer "})[0] == 401


def test_a_session_keeps_its_chat(world):
    assert post(world, {"text": "/version", "sessionKey": "slack:C2:thread:main"})[1]["chatId"] == 1256427544
    post(world, {"text": "/version", "sessionKey": "mía", "chatId": 5})
    assert post(world, {"text": "/version", "sessionKey": "mía", "chatId": 6})[1]["chatId"] == 5


def test_a_message_that_cannot_be_stored_is_not_acknowledged(world, monkeypatch):
    def full(writes):
        raise Unavailable

    monkeypatch.setattr(world.services.store, "commit", full)
    assert post(world, {"text": "hola"})[0] == 503


@pytest.mark.parametrize(("runner", "key"), [("principal", "otra-clave"), ("intruso", "runner-key-for-tests")])
def test_a_result_that_its_runner_did_not_sign_is_ignored(world, runner, key):
    world.stop_runner()
    world.send("/exec ls")
    job = json.loads(world.ports.queue(jobs_queue("principal")).receive().body)
    world.ports.queue(RESULTS).send(
        Signed.of(Ended(job=job["id"], status="failed", reason="falso"), runner, key).dumps()
    )
    world.ports.queue(RESULTS).send("[]")
    assert world.wait(0).replies == []
