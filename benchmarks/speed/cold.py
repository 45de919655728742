"""A new process, from its start to its answer to the first event, through the Lambda Runtime API and against moto."""

import json
import os
import queue
import statistics
import subprocess
import sys
import time

from benchmarks.speed.setting import median_ms, moto, on_telegram
from houdi_common.bundled import bundled
from houdi_common.ports import INBOX
from tests.support.console import HOST, Browser
from tests.support.http import HANG_UP, FakeServer, Response
from tests.support.telegram import SECRET

TIMES = 9
BASELINE = "import boto3; boto3.client('dynamodb'); boto3.client('sqs')"
LIBRARIES = (
    "import gc, sys; gc.set_threshold(500_000); sys.modules['httpx._main'] = None; "
    f"import aws_lambda_powertools.utilities.batch; {BASELINE}; import httpx, markdown_it, pydantic; httpx.Client(); "
    "pydantic.create_model('Any', text=(str, ...))"
)
"""What no brain can answer without. With a provider's SDK, it is the floor of a chat."""
SDKS = {"openai-responses": "openai", "anthropic": "anthropic", "gemini": "google.genai"}


class RuntimeApi(FakeServer):
    def __init__(self, event):
        super().__init__()
        self.events, self.answers = [event], queue.Queue()

    def respond(self, request):
        if request.method == "POST":
            self.answers.put((request.path, request.json))
            return Response({}, 202)
        deadline = str(int(time.time() * 1000) + 60_000)
        headers = {
            "Lambda-Runtime-Aws-Request-Id": "1",
            "Lambda-Runtime-Deadline-Ms": deadline,
            "Lambda-Runtime-Invoked-Function-Arn": "arn",
        }
        return Response(self.events.pop(), headers=headers) if self.events else HANG_UP


def first_event(function, event, variables):
    with RuntimeApi(event) as api:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "awslambdaric", f"houdi_functions.{function}.handler"],
            env={**variables, "AWS_LAMBDA_RUNTIME_API": api.url.removeprefix("http://")},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        path, answer = api.answers.get(timeout=120)
        taken = time.perf_counter() - started
        process.kill()
        process.wait()
    assert path.endswith("/response")
    assert answer.get("statusCode") == 200 or answer == {"batchItemFailures": []}, answer
    return taken * 1000


def measure():
    with moto() as backend, on_telegram(backend) as (world, telegram):
        world.now = time.time()
        browser = Browser(world).sign_in()

        def variables():
            given = {name: value for name, value in world.variables.items() if value}
            return {**given, "PATH": os.environ["PATH"], "AWS_DEFAULT_REGION": given["AWS_REGION"]}

        def webhook():
            event = json.loads(bundled("events/webhook-health.json").read_text())
            event["requestContext"]["http"] |= {"method": "POST", "path": "/webhook/telegram"}
            event["headers"]["x-telegram-bot-api-secret-token"] = SECRET
            taken = first_event("webhook", event | {"body": json.dumps(telegram.update("/status"))}, variables())
            world.settle()
            return taken

        def console():
            event = json.loads(bundled("events/webhook-health.json").read_text())
            event["requestContext"]["http"]["path"], event["headers"]["host"] = "/console", HOST
            return first_event("console", event | {"cookies": [browser.cookie]}, variables())

        def brain(text):
            telegram.post(telegram.update(text))
            lease, replies = world.ports.queue(INBOX).receive(), len(telegram.called("sendMessage"))
            event = json.loads(bundled("events/brain-wake.json").read_text())
            event["Records"][0]["body"] = lease.body
            taken = first_event("brain", event, variables())
            assert len(telegram.called("sendMessage")) > replies
            world.ports.queue(INBOX).delete(lease)
            world.settle()
            return taken

        def row(what, once):
            def importing(_):
                subprocess.run([sys.executable, "-c", BASELINE], env=variables(), check=True)

            # In turns, so that both meet the same noise.
            pairs = [(median_ms(importing, 1), once()) for _ in range(TIMES + 1)][1:]
            baseline, taken = map(statistics.median, zip(*pairs, strict=True))
            return what, f"{taken / baseline:.2f}× ({taken:.0f} ms against {baseline:.0f})"

        def floor(source):
            program = [sys.executable, "-c", f"{source}; import os; os._exit(0)"]
            return lambda: median_ms(lambda _: subprocess.run(program, env=variables(), check=True), 1)

        yield row("Webhook", webhook)
        yield row("Console", console)
        yield row("Brain, a command", lambda: brain("/status"))
        yield row("Brain, a reminder in plain words", lambda: brain("recordame mañana a las 10 pagar expensas"))
        yield row("The libraries alone", floor(LIBRARIES))
        for dialect, sdk in SDKS.items():
            world.configure(**{"ANTHROPIC_API_KEY": "", **world.model.variables(dialect)})
            yield row(f"Brain, a chat with {dialect}", lambda: brain("explícame el misterio de la vida"))
            yield row(f"The libraries and {sdk}", floor(f"{LIBRARIES}; import {sdk}"))
