"""The main job, with each part holding only the policy that the template gives it."""

import json
import re

import httpx
import pytest

from houdi import app
from houdi.channels.bridge import Bridge
from houdi.features.doctor import machinery
from houdi.features.doctor.examination import examine
from houdi_cli.dev import lambdas
from houdi_cli.dev.emulator import ACCOUNT, REGION, template
from houdi_common import aws
from houdi_common.aws.clients import Clients
from houdi_common.jobs import epoch_blob
from houdi_common.ports import INBOX, RESULTS, TIMERS, Key, Unavailable
from houdi_common.settings import Settings
from houdi_runner.runner import Runner
from tests.support.backends import OnMoto
from tests.support.console import Browser
from tests.support.models import runs
from tests.support.world import World

RESOURCES = template()["Resources"]


def resolved(value, stack):
    names = {"AWS::StackName": stack, "AWS::Region": REGION, "AWS::AccountId": ACCOUNT, "AWS::Partition": "aws"}
    match value:
        case {"Fn::Sub": text} if ":dynamodb:" in text:
            return "*"  # moto denies a table's right ARN, so only the actions are tried.
        case {"Fn::Sub": text}:
            text = text.replace("-${AWS::AccountId}-${AWS::Region}", "-files")
            return re.sub(r"\$\{(.+?)\}", lambda match: (names | {"RunnerName": "principal"})[match[1]], text)
        case {"Fn::GetAtt": name} if name.endswith("Logs.Arn"):
            return f"arn:aws:logs:{REGION}:{ACCOUNT}:log-group:{name}:*"
        case {"Fn::GetAtt": name}:
            queue = resolved(RESOURCES[name.removesuffix(".Arn")]["Properties"]["QueueName"], stack)
            return f"arn:aws:sqs:{REGION}:{ACCOUNT}:{queue}"
        case dict():
            return {key: resolved(inner, stack) for key, inner in value.items()}
        case list():
            return [resolved(inner, stack) for inner in value]
    return value


def by_item(statement):
    """IAM judges a transaction by the actions inside it; moto, by its own name."""
    writes = "dynamodb:PutItem" in statement["Action"]
    return statement | {"Action": [*statement["Action"], "dynamodb:TransactWriteItems"]} if writes else statement


@pytest.fixture
def roles(moto, model, tmp_path):
    account, clients = moto
    world = World(OnMoto(account, clients), tmp_path, model)
    policies = {
        name: RESOURCES[f"{name}Role"]["Properties"]["Policies"][0]["PolicyDocument"]["Statement"]
        for name in ("Webhook", "Brain", "Clock", "Console")
    }
    policies["Runner"] = RESOURCES["RunnerPolicy"]["Properties"]["PolicyDocument"]["Statement"]
    policies["Lambda"] = [{"Effect": "Allow", "Action": "sqs:*", "Resource": "*"}]  # It feeds the functions.
    ports, iam = {}, clients("iam")
    for name, statements in policies.items():
        user = f"{world.backend.stack}-{name}"
        document = {"Version": "2012-10-17", "Statement": list(map(by_item, resolved(statements, world.backend.stack)))}
        iam.create_user(UserName=user)
        iam.put_user_policy(UserName=user, PolicyName="own", PolicyDocument=json.dumps(document))
        key = iam.create_access_key(UserName=user)["AccessKey"]
        own = Settings(
            world.variables | {"AWS_ACCESS_KEY_ID": key["AccessKeyId"], "AWS_SECRET_ACCESS_KEY": key["SecretAccessKey"]}
        )
        ports[name] = aws.ports_on(Clients(own), own, world.clock)
    world.stop_runner()
    enforcement = f"{account['AWS_ENDPOINT_URL']}/moto-api/reset-auth"
    httpx.post(enforcement, content=b"0", trust_env=False).raise_for_status()
    yield world, ports
    world.stop_runner()
    httpx.post(enforcement, content=b"inf", trust_env=False).raise_for_status()


def test_the_main_job_and_a_reminder(roles):
    world, ports = roles
    webhook, brain, clock = (
        app.build(world.services.settings, ports[n], world.clock) for n in ("Webhook", "Brain", "Clock")
    )
    world.ports, world.bridge = ports["Lambda"], Bridge(webhook, lambda file: file.blob)
    world.backend.deliver = lambda _, queue, lease: lambdas.deliver(clock if queue == TIMERS else brain, queue, lease)
    world.backend.tick = lambda _: lambdas.tick(clock)
    world.runner = Runner(world.services.settings, ports["Runner"], world.clock)
    world.wait(1)
    world.model.will(runs("echo hola > nota.txt"), "Hecho.")

    asked = world.send("deja un saludo breve por escrito para quien venga después")
    assert "Hecho." in world.send(f"/approve {asked.approval}")
    assert (world.workspace / "nota.txt").read_text() == "hola\n"
    world.send("/task add en 10 minutos | sacar la pava")
    assert "sacar la pava" in world.wait(601)
    found = examine(brain, [machinery.queues, machinery.runners, machinery.timers])
    assert {one.level for one in found} - {"warning"} == {"ok"}  # Warnings are about this host, such as its OCR.
    world.send("/panic on")
    assert ports["Runner"].blobs.get(epoch_blob("principal"))


def test_the_console_does_its_jobs_and_writes_only_uploads(roles):
    world, ports = roles
    webhook, brain, world.services = (
        app.build(world.services.settings, ports[n], world.clock) for n in ("Webhook", "Brain", "Console")
    )
    world.ports, world.bridge = ports["Lambda"], Bridge(webhook, lambda file: file.blob)
    world.backend.deliver = lambda _, queue, lease: lambdas.deliver(brain, queue, lease)
    world.runner = Runner(world.services.settings, ports["Runner"], world.clock)
    browser = Browser(world).sign_in()

    assert browser.request("POST", "/console/chat/uploads/u/0", b"hola", x_token=browser.token).status == 204
    browser.get("/console/chat")
    assert "Guardé" in browser.press("Enviar", files='[{"id": "u", "name": "a.txt", "type": "", "size": 4}]')
    (saved,) = world.workspace.rglob("a.txt")
    (link,) = browser.press("Enviar", text=f"/getfile {saved.relative_to(world.workspace)}").links(
        "/console/chat/files"
    )
    assert browser.get(link).body == b"hola"
    browser.get("/console/memory")
    browser.press("Anotar", text="uso Debian")
    assert "uso Alpine" in browser.press("Corregir", text="uso Alpine")
    browser.get("/console/sessions")
    assert browser.press("Salir").status == 401
    with pytest.raises(Unavailable):
        ports["Console"].blobs.put(epoch_blob("principal"), b"")


def test_the_runner_is_denied_everything_else(roles):
    runner = roles[1]["Runner"]
    for attempt in (
        lambda: runner.store.get([Key("panic")]),
        lambda: runner.store.query("hosts"),
        lambda: runner.store.add(Key("a"), {"n": 1}),
        lambda: runner.queue(INBOX).send("{}", group="g"),
        lambda: runner.queue(RESULTS).receive(),
        lambda: runner.blobs.put(epoch_blob("principal"), b""),
        lambda: runner.blobs.put("tmp/runners/otro/a", b""),
        lambda: list(roles[1]["Brain"].store.export()),
    ):
        with pytest.raises(Unavailable, match=r"AccessDenied|403|not authorized"):
            attempt()
    runner.blobs.put("tmp/runners/principal/a", b"")
