"""Up to the SAM CLI, which with CloudFormation is a stand-in. SSM, IAM, the table and the bucket are moto's."""

import secrets
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest
from botocore.exceptions import ClientError

from houdi.base.transaction import Transaction
from houdi.roster.host import enrol
from houdi_cli.deploy import sam
from houdi_cli.dev.emulator import template
from houdi_cli.home import open_services
from houdi_common.aws.clients import Clients
from houdi_common.ports import INBOX, RESULTS, TIMERS, dead_letters
from houdi_common.settings import read_env_file
from tests.support.providers import BOT_TOKEN

URL = "https://api.example"


class FakeSam:
    def __init__(self, clients):
        self.clients, self.calls, self.failing = clients, [], None
        self.stacks, self.url, self.endpoint = {}, URL, clients.sqs.meta.endpoint_url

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

    def get_waiter(self, name):
        return SimpleNamespace(wait=lambda **_: None)

    def run(self, command, cwd, **_):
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
    monkeypatch.setattr(Clients, "__call__", lambda self, name: fake if name == "cloudformation" else real(self, name))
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

    fake.stored = stored
    return fake


def test_a_deploy_leaves_secrets_in_ssm_a_webhook_and_a_runner_with_keys_of_its_own(terminal, cloud, providers):
    ran = terminal("deploy", "--stack", cloud.name, "--snapstart", "--alarm-email", "yo@example.com")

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
    ran = terminal("deploy", "--stack", cloud.name, "--dry-run")
    assert (ran.code, cloud.calls, cloud.stored(), providers.webhook) == (0, [], {}, {})
    assert "GEMINI_API_KEY" in ran.out
    assert [path.name for path in terminal.home.iterdir()] == [".env"]


def test_an_endpoint_that_is_not_aws_is_an_error_and_no_traceback(terminal, providers):
    terminal.set(AWS_ENDPOINT_URL=providers.url, AWS_ACCESS_KEY_ID="a", AWS_SECRET_ACCESS_KEY="b")
    ran = terminal("deploy", "--region", "us-east-1")
    assert (ran.code, "No pude hablar con AWS" in ran.err) == (2, True)


def test_every_missing_prerequisite_is_named_at_once(terminal, cloud):
    terminal.set(PATH=terminal.folder, DOCKER_HOST=f"unix://{terminal.folder}/none", AWS_PROFILE="nadie")
    ran = terminal("deploy")
    assert ran.code == 2
    assert all(missing in ran.err for missing in ("aws-sam-cli", "Docker", "nadie"))
    assert "nombre del stack" in terminal("deploy", "--stack", "Con Espacios")


def test_it_resumes_after_a_failure_with_the_same_image_and_secrets(terminal, cloud):
    cloud.failing = "deploy"
    assert "Falló «sam deploy»" in terminal("deploy", "--stack", cloud.name)
    first, cloud.failing = cloud.stored(), None
    left = [{"ParameterKey": "RunnerName", "ParameterValue": "principal"}]
    cloud.stacks[cloud.name] = {"StackStatus": "ROLLBACK_COMPLETE", "Parameters": left}

    assert terminal("deploy", "--stack", cloud.name).code == 0
    assert (cloud.calls, cloud.stored()) == (["build", "deploy", "deploy"], first)


def test_secrets_and_the_runners_key_rotate_without_a_redeploy(terminal, cloud):
    terminal("deploy", "--stack", cloud.name)
    env, before = terminal.home / ".env", read_env_file(terminal.home / "runner.env")
    env.write_text(env.read_text().replace("first-key", "second-key"))
    assert "mismas credenciales" in terminal("deploy", "--settings-only")
    assert cloud.stored()["GEMINI_API_KEY"] == "second-key"

    env.write_text(env.read_text().replace("second-key", ""))
    assert "--prune" in terminal("deploy", "--settings-only")
    terminal("deploy", "--settings-only", "--prune", "--rotate-runner")

    after = read_env_file(terminal.home / "runner.env")["AWS_ACCESS_KEY_ID"]
    keys = cloud.clients("iam").list_access_keys(UserName=cloud.name)["AccessKeyMetadata"]
    assert [key["AccessKeyId"] for key in keys] == [after] != [before["AWS_ACCESS_KEY_ID"]]
    assert "GEMINI_API_KEY" not in cloud.stored()
    assert cloud.calls == ["build", "deploy"]


def test_destroy_keeps_the_data_for_the_next_deploy_unless_told_otherwise(terminal, cloud, providers):
    def tables():
        return cloud.clients.dynamodb.list_tables()["TableNames"]

    terminal("deploy", "--stack", cloud.name)
    assert "--yes" in terminal("destroy")
    assert terminal("destroy", "--yes").code == 0
    assert cloud.name in tables()
    assert (providers.webhook, (terminal.home / "runner.env").exists()) == ({}, False)
    assert "HOUDI_STACK" not in read_env_file(terminal.home / ".env")

    assert terminal("deploy", "--stack", cloud.name).code == 0
    assert cloud.given["Data"] == "reuse"
    cloud.clients.s3.put_object(Bucket=f"{cloud.name}-123456789012-us-east-1", Key="a", Body=b"")
    assert terminal("destroy", "--yes", "--delete-data").code == 0
    assert (cloud.name in tables(), cloud.stored()) == (False, {})
    assert "No hay un stack" in terminal("destroy", "--stack", cloud.name, "--yes", "--delete-data")


def test_what_is_not_houdis_is_left_alone(terminal, cloud):
    cloud.stacks[cloud.name] = {"StackStatus": "CREATE_COMPLETE"}
    assert "no es de Houdi" in terminal("deploy", "--stack", cloud.name)
    assert "no es de Houdi" in terminal("destroy", "--stack", cloud.name, "--yes")
    assert cloud.calls == []


def test_destroy_revokes_the_added_runners(terminal, cloud):
    terminal("deploy", "--stack", cloud.name)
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
    terminal("deploy", "--stack", cloud.name)
    for queue in (INBOX, RESULTS, TIMERS, "jobs-principal"):
        for name in (queue, dead_letters(queue)):
            fifo = {"FifoQueue": "true"} if queue == INBOX else {}
            cloud.clients.sqs.create_queue(QueueName=f"{cloud.name}-{name}", Attributes=fifo)
    env.write_text(env.read_text().replace("STEPS=5", "STEPS=6"))

    ran = terminal("doctor")
    assert ran.code == 1
    expected = ("✗ Stack: no responde", "HOUDI_MAX_STEPS: aquí y en SSM", "nunca dio señales", "✓ Colas", "⚠ Alarmas")
    assert [text for text in expected if text not in ran] == []

    env.unlink()
    assert "✗ Runner: no está en marcha" in terminal("doctor")
