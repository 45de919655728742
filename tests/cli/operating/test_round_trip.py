"""`houdi doctor --live` against a stack, for which a local server stands in, and how the trip can fail."""

from types import SimpleNamespace

import pytest

from houdi.actions.finding import report
from houdi.channels.bridge_types import Answer, FileLink
from houdi_cli import diagnosis
from houdi_cli.home import open_services
from houdi_cli.round_trip import through_the_brain
from houdi_common.settings import Settings
from tests.support.http import FakeServer
from tests.support.models import calls
from tests.support.telegram import FakeTelegram


def test_a_stack_is_tried_through_its_address_with_its_own_secrets(houdi, monkeypatch):
    houdi.model.otherwise = calls("ping")
    houdi.start("up", TELEGRAM_WEBHOOK_SECRET="secreto-del-stack")

    def tried(**in_ssm):
        brain = open_services(Settings(houdi.variables | in_ssm))
        brain.settings = brain.settings.replace(HOUDI_STACK="houdi")
        stack = SimpleNamespace(outputs={"Url": houdi.url}, parameters={})
        account = SimpleNamespace(stack=lambda name: stack, brain=lambda stack: brain, parameters=lambda name: {})
        monkeypatch.setattr("houdi_cli.deploy.account.Account", lambda settings: account)
        return report(diagnosis.of_stack(brain.settings, live=True))

    with FakeTelegram() as telegram:
        bot = telegram.variables() | {"TELEGRAM_ALLOWED_USER_IDS": "42"}
        heard = tried(**bot | {"TELEGRAM_WEBHOOK_SECRET": "secreto-del-stack"})
        for part in ("OpenAI", "Telegram", "Webhook de Telegram", "Cola", "Reloj", "Archivos", "Runner principal"):
            assert f"✓ **{part} en vivo" in heard
        heard = tried(**bot, HOUDI_LOCAL_API_TOKEN="otro-token-cualquiera")
        assert "tiene otro `TELEGRAM_WEBHOOK_SECRET`" in heard and "rechazó el token. Revisa HOUDI_LOCAL" in heard


def answer(status="done", replies=(), files=()):
    return Answer(chat_id=1, user_id=1, replies=replies, status=status, pending=[], files=files, cursor="1")


@pytest.fixture
def dead_link():
    with FakeServer() as server:
        yield FileLink(name="ping.txt", url=f"{server.url}/ping.txt?firma=secreta")


def test_a_silent_brain_names_its_logs_and_nothing_more_is_waited_for():
    (found,) = through_the_brain(SimpleNamespace(post=lambda post: answer("running")), ["casa"], on_aws=True)
    assert (found.level, found.fix) == ("failure", "Mira los registros de la función Brain en CloudWatch.")


def test_a_dead_link_a_stopped_clock_and_a_silent_runner_are_told_apart(dead_link):
    answers = iter([answer(replies=["Recibí el mensaje."], files=[dead_link]), answer("running")])
    transport = SimpleNamespace(post=lambda post: next(answers), events=lambda *_, **__: answer())
    heard = report(list(through_the_brain(transport, ["casa"], on_aws=True)))
    assert "3 fallas" in heard and "secreta" not in heard
    assert all(said in heard for said in ("respondió 404", "la función Clock", "no devolvió un trabajo"))
