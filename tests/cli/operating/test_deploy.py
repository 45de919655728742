"""Up to the SAM CLI, which with CloudFormation is a stand-in. SSM, IAM, the table and the bucket are moto's."""

import json
import re
import secrets
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest
from botocore.awsrequest import AWSResponse
from botocore.exceptions import ClientError
from botocore.loaders import create_loader
from botocore.validate import validate_parameters
from docker.context import ContextAPI

from houdi.base.transaction import Transaction
from houdi.roster.host import enrol
from houdi_cli.deploy import sam
from houdi_cli.deploy.account import Account
from houdi_cli.dev.emulator import template
from houdi_cli.errors import Problem
from houdi_cli.home import load_settings, open_services
from houdi_common.aws.clients import Clients
from houdi_common.ports import INBOX, RESULTS, TIMERS, dead_letters
from houdi_common.settings import Settings, read_env_file
from tests.support.providers import BOT_TOKEN

URL = "https://api.example"
DEPLOY = ("deploy", "--no-account-check", "--no-live")


one_loader = cache(create_loader)  # Or each command would parse every service's model again.


class FakeSam:
    def __init__(self, clients):
        self.clients, self.calls, self.failing = clients, [], None
        self.stacks, self.url, self.endpoint = {}, URL, clients.sqs.meta.endpoint_url
        self.resources, self.standing_in = [], {"cloudformation": self}

    def describe_stacks(self, StackName):
        if StackName not in self.stacks:
            error = {"Code": "ValidationError", "Message": f"Stack with id {StackName} does not exist"}
            raise ClientError({"Error": error}, "DescribeStacks")
        return {"Stacks": [self.stacks[StackName]]}

    def delete_stack(self, StackName):
        if "Outputs" in self.stacks.pop(StackName):
            iam = self.clients("iam")
            assert not iam.list_access_keys(UserName=StackName)["AccessKeyMetadata"], "must delete access keys first"
            iam.delete_user(UserName=StackName)

    def describe_stack_resources(self, StackName):
        return {"StackResources": self.resources}

    def get_waiter(self, name):
        return SimpleNamespace(wait=lambda **_: None)

    def run(self, command, cwd, env, **_):
        self.variables = env
        verb, options = command[1], dict(pairwise(command[2:]))
        self.calls.append(verb)
        if verb != self.failing:
            getattr(self, verb)(command, options, Path(cwd))
        return SimpleNamespace(returncode=verb == self.failing)

    def build(self, command, options, folder):
        for needed in ("template.yaml", "functions/Dockerfile", "pyproject.toml", "layers/brain/houdi/turn/system.md"):
            assert (folder / needed).exists()
        Path(options["--build-dir"]).mkdir(exist_ok=True)
        Path(options["--build-dir"], "template.yaml").touch()

    def deploy(self, command, options, folder):
        assert Path(options["--template-file"]).exists()
        assert options["--capabilities"] == "CAPABILITY_IAM"
        assert {"--resolve-image-repos", "--no-confirm-changeset"} < set(command)
        self.given = dict(pair.split("=") for pair in command[command.index("--parameter-overrides") + 1 :])
        whole, name = template(), options["--stack-name"]
        assert self.given.keys() <= whole["Parameters"].keys()
        if name in self.stacks:
            assert self.stacks[name]["StackStatus"] != "ROLLBACK_COMPLETE", "such a stack cannot be updated"
            return
        bucket = f"{name}-123456789012-us-east-1"
        if self.given["Data"] == "create":
            table = whole["Resources"]["Table"]["Properties"]
            shape = {key: table[key] for key in ("AttributeDefinitions", "KeySchema", "BillingMode")}
            self.clients.dynamodb.create_table(TableName=name, **shape)
            self.clients.s3.create_bucket(Bucket=bucket)
        self.clients("iam").create_user(UserName=name)
        outputs = {
            "Url": self.url,
            "Bucket": bucket,
            "QueueUrlPrefix": f"{self.endpoint}/123456789012/{name}-",
            "RunnerUser": name,
        }
        assert outputs.keys() <= whole["Outputs"].keys()
        values = {key: str(parameter["Default"]) for key, parameter in whole["Parameters"].items()} | self.given
        self.stacks[name] = {
            "StackStatus": "CREATE_COMPLETE",
            "Parameters": [{"ParameterKey": key, "ParameterValue": value} for key, value in values.items()],
            "Outputs": [{"OutputKey": key, "OutputValue": value} for key, value in outputs.items()],
        }

    def delete(self, command, options, folder):
        assert "--no-prompts" in command
        self.delete_stack(options["--stack-name"])


@pytest.fixture
def cloud(terminal, providers, moto, monkeypatch):
    account, clients = moto
    fake, real = FakeSam(clients), Clients.__call__
    monkeypatch.setattr(Clients, "__call__", lambda self, name: fake.standing_in.get(name) or real(self, name))
    monkeypatch.setattr("botocore.session.create_loader", one_loader)
    monkeypatch.setattr(sam, "subprocess", SimpleNamespace(run=fake.run, DEVNULL=None))
    terminal.set(**{name: value for name, value in account.items() if value})
    terminal.set(DOCKER_HOST=providers.url.replace("http", "tcp"), TELEGRAM_API_BASE_URL=providers.url)
    terminal.home.mkdir()
    (terminal.home / ".env").write_text(f"# mío\nTELEGRAM_BOT_TOKEN={BOT_TOKEN}\nGEMINI_API_KEY=first-key\nOTRA=1\n")
    fake.name = f"h{secrets.token_hex(4)}"

    def stored():
        found = clients("ssm").get_parameters_by_path(Path=f"/houdi/{fake.name}", WithDecryption=True)["Parameters"]
        assert {parameter["Type"] for parameter in found} <= {"SecureString"}
        return {parameter["Name"].rpartition("/")[2]: parameter["Value"] for parameter in found}

    fake.stored, fake.new_client = stored, lambda service: real(Clients(Settings(account)), service)
    return fake


def create_queues(cloud):
    for queue in (INBOX, RESULTS, TIMERS, "jobs-principal"):
        for name in (queue, dead_letters(queue)):
            fifo = {"FifoQueue": "true"} if queue == INBOX else {}
            cloud.clients.sqs.create_queue(QueueName=f"{cloud.name}-{name}", Attributes=fifo)


def answering(cloud, service, **operations):
    """A real client of moto's, but for `operations`, which moto lacks. botocore still checks their arguments."""
    client, asked = cloud.new_client(service), {}

    def answer(model, **_):
        if operation := operations.get(model.name):
            body = operation(**asked)
            if "Error" not in body:
                validate_parameters(body, model.output_shape)
            return AWSResponse("", 403 if "Error" in body else 200, {}, None), body
        return None

    client.meta.events.register("provide-client-params", lambda params, **_: asked.clear() or asked.update(params))
    client.meta.events.register("before-call", answer)
    cloud.standing_in[service] = client


def account_with(cloud, concurrency=1000, denied=(), refusal=None, **detail):
    def simulate(PolicySourceArn, ActionNames, ResourceArns):
        (action,), (resource,) = ActionNames, ResourceArns
        assert re.fullmatch(rf"arn:aws:{action.partition(':')[0]}:(us-east-1)?:(123456789012)?:[^:].+", resource)
        decision = "implicitDeny" if action in denied else "allowed"
        return {"EvaluationResults": [{"EvalActionName": action, "EvalDecision": decision, **detail}]}

    limit = {"AccountLimit": {"UnreservedConcurrentExecutions": concurrency}}
    answering(cloud, "lambda", GetAccountSettings=lambda: {"Error": {"Code": refusal}} if refusal else limit)
    answering(cloud, "iam", SimulatePrincipalPolicy=simulate)


@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        ({"denied": ["iam:CreateUser", "ecr:CreateRepository"]}, "permisos: ecr:CreateRepository, iam:CreateUser."),
        ({"refusal": "SubscriptionRequiredException"}, "todavía no está activa"),
        ({}, "Ya existe la cola"),
    ],
)
def test_an_account_that_cannot_take_the_stack_is_left_untouched(terminal, cloud, trouble, said):
    account_with(cloud, **trouble)
    if not trouble:
        create_queues(cloud)
    ran = terminal("deploy", "--stack", cloud.name)
    assert (ran.code, said in ran.err, cloud.calls, cloud.stored()) == (2, True, [], {})


@pytest.mark.parametrize(
    "doubt",
    [
        {"refusal": "AccessDeniedException"},
        {"denied": ["iam:CreateUser"], "MissingContextValues": ["aws:RequestedRegion"]},
        {"denied": ["iam:CreateUser"], "OrganizationsDecisionDetail": {"AllowedByOrganizations": False}},
    ],
)
def test_what_cannot_be_found_out_is_no_obstacle(terminal, cloud, doubt):
    account_with(cloud, **doubt)
    assert "No falta ningún requisito" in terminal("deploy", "--stack", cloud.name, "--dry-run")


def test_a_new_accounts_queues_are_capped_until_its_quota_is_raised(terminal, cloud):
    account_with(cloud, concurrency=10)
    assert "Service Quotas" in terminal("deploy", "--stack", cloud.name, "--no-live")
    assert cloud.given["Concurrency"] == "capped"
    account_with(cloud)
    assert "Service Quotas" not in terminal("deploy", "--no-live")
    assert cloud.given["Concurrency"] == "free"


def test_it_ends_by_trying_the_stack_and_a_runner_still_to_install_is_no_failure(terminal, cloud, providers):
    (terminal.home / ".env").write_text("HOUDI_MAX_STEPS=5\n")
    cloud.url = providers.url
    create_queues(cloud)
    ran = terminal("deploy", "--stack", cloud.name, "--no-account-check")
    assert ran.code == 0
    assert all(said in ran.out for said in ("✗ Stack: no responde", "⚠ Runner principal", "no todo funciona")), ran.out
    assert "/internal/cli/message" in [request.path for request in providers.requests]


def test_only_images_that_no_version_uses_are_deleted(terminal, cloud):
    ecr, digests = cloud.clients("ecr"), {}
    for repository, tags in ((f"{cloud.name}/brain", ["vieja", "publicada", "nueva"]), (f"{cloud.name}-ajeno", ["x"])):
        ecr.create_repository(repositoryName=repository)
        for size, tag in enumerate(tags):
            manifest = {"mediaType": "application/vnd.oci.image.manifest.v1+json", "schemaVersion": 2}
            manifest["layers"] = [{"size": size, "digest": f"sha256:{size:064}"}]
            pushed = ecr.put_image(repositoryName=repository, imageManifest=json.dumps(manifest), imageTag=tag)
            digests[tag] = pushed["image"]["imageId"]["imageDigest"]
    tags, uri = {"$LATEST": "nueva", "7": "publicada"}, f"registro/{cloud.name}/brain"
    cloud.resources = [{"ResourceType": "AWS::Lambda::Function", "PhysicalResourceId": "brain"}]
    answering(
        cloud,
        "lambda",
        ListVersionsByFunction=lambda FunctionName: {"Versions": [{"Version": version} for version in tags]},
        GetFunction=lambda FunctionName, Qualifier: {
            "Code": {"ImageUri": f"{uri}:nueva", "ResolvedImageUri": f"{uri}@{digests[tags[Qualifier]]}"}
        },
    )

    assert "Borré de ECR 1 imagen" in terminal(*DEPLOY, "--stack", cloud.name)

    def left(repository):
        return sorted(image["imageTag"] for image in ecr.list_images(repositoryName=repository)["imageIds"])

    assert (left(f"{cloud.name}/brain"), left(f"{cloud.name}-ajeno")) == (["nueva", "publicada"], ["x"])


def test_sam_is_given_the_engine_of_dockers_context(terminal, cloud):
    address = f"unix://{terminal.folder}/colima.sock"
    terminal.set(DOCKER_HOST="", DOCKER_CONFIG=terminal.folder, DOCKER_CONTEXT="colima")
    (terminal.folder / "config.json").write_text("{}")
    ContextAPI.create_context("colima", host=address)
    cloud.failing = "build"
    with pytest.raises(Problem):
        sam.run(Account(load_settings()), ["build"], terminal.folder)
    assert cloud.variables["DOCKER_HOST"] == address


def test_a_deploy_leaves_secrets_in_ssm_a_webhook_and_a_runner_with_keys_of_its_own(terminal, cloud, providers):
    ran = terminal(*DEPLOY, "--stack", cloud.name, "--snapstart", "--alarm-email", "yo@example.com")

    stored, runner = cloud.stored(), read_env_file(terminal.home / "runner.env")
    assert ran.code == 0, ran.err
    assert (cloud.given["SnapStart"], cloud.given["AlarmEmail"]) == ("PublishedVersions", "yo@example.com")
    assert stored["TELEGRAM_BOT_TOKEN"] == BOT_TOKEN
    assert not {"OTRA", "HOUDI_HOME", "AWS_SECRET_ACCESS_KEY"} & stored.keys()
    assert providers.webhook["url"] == f"{URL}/webhook/telegram"
    assert providers.webhook["secret_token"] == stored["TELEGRAM_WEBHOOK_SECRET"]
    assert f"{URL}/webhook/whatsapp" in ran.out
    assert f"{URL}/webhook/slack" in ran.out
    assert runner["HOUDI_RUNNER_KEY"] == stored["HOUDI_RUNNER_KEY"]
    assert runner["AWS_ACCESS_KEY_ID"].startswith("AKIA")
    assert runner["HOUDI_BUCKET"] == f"{cloud.name}-123456789012-us-east-1"
    assert not {"TELEGRAM_BOT_TOKEN", "GEMINI_API_KEY", "HOUDI_LOCAL_API_TOKEN"} & runner.keys()
    assert (terminal.home / "runner.env").stat().st_mode & 0o777 == 0o600
    assert read_env_file(terminal.home / ".env")["HOUDI_BRIDGE_URL"] == URL
    assert not any(value in ran for name, value in (stored | runner).items() if name.endswith(("KEY", "TOKEN")))


def test_a_dry_run_changes_nothing(terminal, cloud, providers):
    ran = terminal(*DEPLOY, "--stack", cloud.name, "--dry-run")
    assert (ran.code, cloud.calls, cloud.stored(), providers.webhook) == (0, [], {}, {})
    assert "GEMINI_API_KEY" in ran.out
    assert [path.name for path in terminal.home.iterdir()] == [".env"]


def test_an_endpoint_that_is_not_aws_is_an_error_and_no_traceback(terminal, providers):
    terminal.set(AWS_ENDPOINT_URL=providers.url, AWS_ACCESS_KEY_ID="a", AWS_SECRET_ACCESS_KEY="b")
    ran = terminal(*DEPLOY, "--region", "us-east-1")
    assert (ran.code, "No pude hablar con AWS" in ran.err) == (2, True)


def test_every_missing_prerequisite_is_named_at_once(terminal, cloud):
    terminal.set(PATH=terminal.folder, DOCKER_HOST=f"unix://{terminal.folder}/none", AWS_PROFILE="nadie")
    ran = terminal(*DEPLOY)
    assert ran.code == 2
    assert all(missing in ran.err for missing in ("aws-sam-cli", "Docker", "nadie"))
    assert all("nombre del stack" in terminal(*DEPLOY, "--stack", name) for name in ("Con Espacios", "h", "ho"))


def test_it_resumes_after_a_failure_with_the_same_image_and_secrets(terminal, cloud):
    cloud.failing = "deploy"
    assert "Falló «sam deploy»" in terminal(*DEPLOY, "--stack", cloud.name)
    first, cloud.failing = cloud.stored(), None
    left = [{"ParameterKey": "RunnerName", "ParameterValue": "principal"}]
    cloud.stacks[cloud.name] = {"StackStatus": "ROLLBACK_COMPLETE", "Parameters": left}

    assert terminal(*DEPLOY, "--stack", cloud.name).code == 0
    assert (cloud.calls, cloud.stored()) == (["build", "deploy", "deploy"], first)


def test_secrets_and_the_runners_key_rotate_without_a_redeploy(terminal, cloud):
    terminal(*DEPLOY, "--stack", cloud.name)
    env, before = terminal.home / ".env", read_env_file(terminal.home / "runner.env")
    env.write_text(env.read_text().replace("first-key", "second-key"))
    assert "mismas credenciales" in terminal(*DEPLOY, "--settings-only")
    assert cloud.stored()["GEMINI_API_KEY"] == "second-key"

    env.write_text(env.read_text().replace("second-key", ""))
    assert "--prune" in terminal(*DEPLOY, "--settings-only")
    terminal(*DEPLOY, "--settings-only", "--prune", "--rotate-runner")

    after = read_env_file(terminal.home / "runner.env")["AWS_ACCESS_KEY_ID"]
    keys = cloud.clients("iam").list_access_keys(UserName=cloud.name)["AccessKeyMetadata"]
    assert [key["AccessKeyId"] for key in keys] == [after] != [before["AWS_ACCESS_KEY_ID"]]
    assert "GEMINI_API_KEY" not in cloud.stored()
    assert cloud.calls == ["build", "deploy"]


def test_destroy_keeps_the_data_for_the_next_deploy_unless_told_otherwise(terminal, cloud, providers):
    def tables():
        return cloud.clients.dynamodb.list_tables()["TableNames"]

    terminal(*DEPLOY, "--stack", cloud.name)
    assert "--yes" in terminal("destroy")
    assert terminal("destroy", "--yes").code == 0
    assert cloud.name in tables()
    assert (providers.webhook, (terminal.home / "runner.env").exists()) == ({}, False)
    assert "HOUDI_STACK" not in read_env_file(terminal.home / ".env")

    assert terminal(*DEPLOY, "--stack", cloud.name).code == 0
    assert cloud.given["Data"] == "reuse"
    cloud.clients.s3.put_object(Bucket=f"{cloud.name}-123456789012-us-east-1", Key="a", Body=b"")
    assert terminal("destroy", "--yes", "--delete-data").code == 0
    assert (cloud.name in tables(), cloud.stored()) == (False, {})
    assert "No hay un stack" in terminal("destroy", "--stack", cloud.name, "--yes", "--delete-data")


def test_what_is_not_houdis_is_left_alone(terminal, cloud):
    cloud.stacks[cloud.name] = {"StackStatus": "CREATE_COMPLETE"}
    assert "no es de Houdi" in terminal(*DEPLOY, "--stack", cloud.name)
    assert "no es de Houdi" in terminal("destroy", "--stack", cloud.name, "--yes")
    assert cloud.calls == []


def test_destroy_revokes_the_added_runners(terminal, cloud):
    terminal(*DEPLOY, "--stack", cloud.name)
    records, own = Transaction(open_services().store), f"{cloud.name}-runner-otro"
    enrol(records, "otro", "su-clave")
    records.commit()
    cloud.clients("iam").create_user(UserName=own)
    cloud.clients("iam").create_access_key(UserName=own)
    cloud.stacks[own] = {"StackStatus": "CREATE_COMPLETE", "Outputs": [{"OutputKey": "RunnerUser", "OutputValue": own}]}

    assert terminal("destroy", "--yes").code == 0
    assert cloud.stacks == {}


def test_doctor_judges_a_stack_by_its_own_settings_and_a_lone_runner_by_its_credentials(terminal, cloud, providers):
    env, cloud.url = terminal.home / ".env", providers.url
    env.write_text("HOUDI_MAX_STEPS=5\n")
    terminal(*DEPLOY, "--stack", cloud.name)
    create_queues(cloud)
    env.write_text(env.read_text().replace("STEPS=5", "STEPS=6"))

    ran = terminal("doctor")
    assert ran.code == 1
    expected = ("✗ Stack: no responde", "HOUDI_MAX_STEPS: aquí y en SSM", "nunca dio señales", "✓ Colas", "⚠ Alarmas")
    assert [text for text in expected if text not in ran] == []

    env.unlink()
    assert "✗ Runner: no está en marcha" in terminal("doctor")
