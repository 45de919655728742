"""The function image, as `sam build` makes it from an installed wheel."""

import json
import os
import queue
import subprocess
import sys
from contextlib import contextmanager

import pytest
import yaml

from houdi_cli.dev.emulator import REGION
from houdi_common.bundled import bundled
from houdi_common.ports import INBOX
from tests.support.backends import OnMoto
from tests.support.http import FakeServer, Response

_ASSEMBLE = """
import pathlib, sys
from houdi_cli.hosting import source
assert "bundle" in str(source.bundled("."))
source.assemble(pathlib.Path(sys.argv[1]))
"""


class RuntimeApi(FakeServer):
    def __init__(self):
        super().__init__()
        self.events, self.answers, self.restored = queue.Queue(), queue.Queue(), False

    def invoke(self, event):
        self.events.put(event)
        outcome, body = self.answers.get(timeout=180)
        assert outcome == "response", body
        return body

    def respond(self, request):
        if request.path.endswith("/restore/next"):
            self.restored = True
            return Response({})
        if request.path.endswith("/invocation/next"):
            headers = {
                "Lambda-Runtime-Aws-Request-Id": "1",
                "Lambda-Runtime-Deadline-Ms": "9999999999999",
                "Lambda-Runtime-Invoked-Function-Arn": f"arn:aws:lambda:{REGION}:123456789012:function:houdi",
            }
            return Response(self.events.get(), headers=headers)
        self.answers.put((request.path.rpartition("/")[2], request.json))
        return Response({}, 202)


def sam(*arguments, cwd):
    variables = os.environ | {"AWS_DEFAULT_REGION": REGION}
    done = subprocess.run(["sam", *arguments], cwd=cwd, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def built(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("function") / "source"
    subprocess.run([sys.executable, "-P", "-c", _ASSEMBLE, folder], env=wheel, check=True)
    sam("build", "--parameter-overrides", "SnapStart=PublishedVersions", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def image(built):
    return yaml.safe_load((built / ".aws-sam/build/template.yaml").read_text())["Resources"]["Brain"]["Properties"][
        "ImageUri"
    ]


@pytest.fixture
def stack(moto):
    backend = OnMoto(*moto)
    path = f"/houdi/{backend.stack}"
    moto[1]("ssm").put_parameter(Name=f"{path}/HOUDI_LOCAL_API_TOKEN", Value="sample-token", Type="SecureString")
    given = backend.variables | {"HOUDI_SSM_PATH": path, "AWS_DEFAULT_REGION": REGION}
    backend.variables = {name: value for name, value in given.items() if value}
    return backend


@contextmanager
def function(engine, image, name, variables):
    with RuntimeApi() as api:
        container = engine.containers.create(
            image,
            [f"houdi_functions.{name}.handler"],
            environment={**variables, "AWS_LAMBDA_RUNTIME_API": api.url.removeprefix("http://")},
            network_mode="host",
            read_only=True,
            user="993",
        )
        try:
            container.start()
            yield api
        finally:
            print(container.logs().decode())
            container.kill()
            container.remove(force=True)


def run_python(engine, image, script):
    container = engine.containers.create(
        image, entrypoint=["/opt/houdi/bin/python", "-c"], command=[script], network_mode="none", read_only=True
    )
    container.start()
    status, said = container.wait()["StatusCode"], container.logs().decode()
    container.remove()
    return status, said


def event(name):
    return json.loads(bundled(f"events/{name}.json").read_text())


def test_its_name_changes_with_the_parameters_so_that_sam_publishes_a_version(image):
    assert image.endswith(":principal-PublishedVersions")


@pytest.mark.parametrize("name", ["webhook", "brain", "clock"])
def test_it_answers_the_sample_events(engine, image, stack, name):
    samples = sorted(bundled("events").glob(f"{name}-*.json"))
    assert samples
    with function(engine, image, name, stack.variables) as api:
        for sample in samples:
            answer = api.invoke(event(sample.stem))
            assert answer["statusCode"] < 500 if name == "webhook" else not answer.get("batchItemFailures"), sample


def test_a_brain_restored_from_a_snapshot_asks_a_model_and_answers(engine, image, stack, model, moto):
    for name, value in model.variables("anthropic").items():
        if value:
            moto[1]("ssm").put_parameter(Name=f"/houdi/{stack.stack}/{name}", Value=value, Type="SecureString")
    model.will("Había una vez un runner.")
    snapshot = stack.variables | {"AWS_LAMBDA_INITIALIZATION_TYPE": "snap-start"}
    message = event("webhook-bridge-message") | {"body": json.dumps({"text": "cuéntame un cuento", "wait": 0})}
    with (
        function(engine, image, "webhook", stack.variables) as webhook,
        function(engine, image, "brain", snapshot) as brain,
    ):
        cursor = json.loads(webhook.invoke(message)["body"])["cursor"]
        wake = event("brain-wake")
        wake["Records"][0]["body"] = stack.ports(None).queue(INBOX).receive(wait=5).body
        assert brain.invoke(wake) == {"batchItemFailures": []}
        message["requestContext"]["http"] |= {"method": "GET", "path": "/internal/cli/events"}
        asking = message | {"rawPath": "/internal/cli/events", "rawQueryString": f"chatId=1&after={cursor}", "body": ""}
        assert json.loads(webhook.invoke(asking)["body"])["replies"] == ["Había una vez un runner."]
        assert brain.restored


def test_every_module_of_the_brain_imports_with_only_its_lock(engine, image):
    script = (
        "import importlib, pkgutil, anthropic, openai, google.genai, houdi, houdi_functions\n"
        "for package in (houdi, houdi_functions):\n"
        "    for module in pkgutil.walk_packages(package.__path__, package.__name__ + '.'):\n"
        "        importlib.import_module(module.name)"
    )
    status, said = run_python(engine, image, script)
    assert status == 0, said


def test_sam_local_invoke(built, stack, tmp_path):
    """SAM passes on only the variables that the template declares, so this is the route that needs no AWS."""
    (tmp_path / "env.json").write_text(json.dumps({"Webhook": {"HOUDI_SSM_PATH": ""}}))
    options = ("--env-vars", tmp_path / "env.json", "--skip-pull-image")
    answer = sam("local", "invoke", "Webhook", "--event", "events/webhook-health.json", *options, cwd=built)
    assert json.loads(answer.splitlines()[-1])["statusCode"] == 200


def test_nothing_is_compiled_at_a_cold_start(engine, image):
    script = (
        "import os, sys, houdi_functions.webhook\n"
        "cached = (vars(module).get('__cached__') for module in list(sys.modules.values()))\n"
        "print(*(path for path in cached if path and not os.path.exists(path)), end='')"
    )
    assert run_python(engine, image, script) == (0, "")
