"""The round trips of `houdi doctor --live` through outside services."""

import pytest

from houdi.actions.finding import report
from houdi.features.doctor.examination import examine
from tests.support import gmail as google
from tests.support import slack as slacks
from tests.support import telegram as telegrams
from tests.support.http import FakeServer, Response
from tests.support.models import Fails, calls
from tests.support.whatsapp import ACCOUNT, APP, NUMBER, FakeWhatsApp


def live(world):
    found = examine(world.services, live=True)
    assert all(one.fix for one in found if one.level != "ok")
    return report(found)


@pytest.fixture(autouse=True)
def obedient(model):
    model.otherwise = lambda prompt: "Pong." if "pong" in str(prompt.body) else calls("ping", text="hola")


class Tunnel(FakeServer):
    """A public address in front of the webhooks."""

    def __init__(self, world):
        super().__init__()
        self.world = world

    def respond(self, request):
        query = "&".join(map("=".join, request.query_pairs))
        status, _, body = self.world.http(
            request.method, request.path, headers=request.headers, body=request.body, query=query
        )
        return Response(body, status)


@pytest.fixture
def tunnel(world, monkeypatch):
    monkeypatch.setattr("houdi.channels.public_address.PublicAddress.is_loopback", False)
    with Tunnel(world) as server:
        world.configure(HOUDI_PUBLIC_URL=server.url)
        yield server


@pytest.mark.parametrize("dialect", ["openai-chat", "openai-responses", "anthropic", "gemini"])
def test_each_model_calls_a_tool_and_is_given_its_result(world, dialect):
    world.configure(**world.model.variables(dialect))
    assert "llamó a una herramienta y recibió su resultado" in live(world)
    assert len(world.model.prompts) == 2


@pytest.mark.parametrize(
    ("script", "said"),
    [
        (["Hola."], "no llamó a la herramienta que le pedí. → Sin herramientas no puedo actuar"),
        ([Fails(400, "qwen does not support tools")], "`OPENAI_MODEL`"),
        ([Fails(402)], "no tiene saldo o agotó su cuota. → Revisa su facturación"),
        ([calls("ping"), Fails(400, "bad signature")], "bad signature"),
    ],
)
def test_a_models_failure_is_not_hidden_by_another_provider(world, script, said):
    world.configure(**world.model.variables("gemini") | world.model.variables())
    world.model.will(*script)
    heard = live(world)
    assert said in heard and "✓ **OpenAI en vivo" not in heard and "✓ **Gemini en vivo" in heard


def test_telegram_writes_to_the_owner(world):
    with telegrams.FakeTelegram() as telegram:
        telegram.attach(world)
        assert "✓ **Telegram en vivo" in live(world)
        assert [message.to for message in telegram.news()] == ["42"]
        telegram.fail("sendMessage", telegrams.error(400, "Bad Request: chat not found"))
        assert "chat not found). → Abre el bot en Telegram y envíale /start" in live(world)


def test_whatsapp_needs_its_subscription_number_window_and_webhook(world, tunnel):
    with FakeWhatsApp() as whatsapp:
        whatsapp.attach(world, WHATSAPP_PHONE_NUMBER_ID="999")
        assert "Revisa `WHATSAPP_PHONE_NUMBER_ID`" in live(world)
        world.configure(WHATSAPP_PHONE_NUMBER_ID=NUMBER, WHATSAPP_BUSINESS_ACCOUNT_ID=ACCOUNT)
        whatsapp.subscribed.remove(APP)
        heard = live(world)
        assert "houdi whatsapp subscribe" in heard and "no me escribió en las últimas 24 horas" in heard
        whatsapp.subscribed.add(APP)
        whatsapp.say("/version")
        heard = live(world)
        assert "✗" not in heard and "✓ **Webhook de WhatsApp en vivo" in heard and len(whatsapp.news()) == 1
        tunnel.respond = lambda request: Response("", 403)
        assert "tiene otro `WHATSAPP_VERIFY_TOKEN`" in live(world)


def test_slack_needs_its_scopes_and_a_way_in(world, tunnel):
    with slacks.FakeSlack() as slack:
        slack.attach(world)
        assert "✓ **Webhook de Slack en vivo" in live(world)
        assert [message.to for message in slack.news()] == [slacks.USER]
        slack.scopes = slack.scopes.replace("files:read,", "")
        world.configure(SLACK_APP_TOKEN="xapp-viejo")
        heard = live(world)
        assert "le faltan permisos: `files:read`" in heard and "ponlo en `SLACK_APP_TOKEN`" in heard


def test_gmail_is_searched(world):
    with google.FakeGmail() as gmail:
        world.configure(**gmail.variables())
        assert f"buzón de `{google.ME}`" in live(world)
        gmail.fail("messages.list", google.error(403, "Gmail API has not been used", "accessNotConfigured"))
        assert "Biblioteca → Gmail API" in live(world)
        assert gmail.sent == []


def test_a_check_that_breaks_costs_no_other(world, monkeypatch):
    monkeypatch.setattr("houdi.features.doctor.machinery.panic_state", None)
    heard = live(world)
    assert "no pude terminar `timers`" in heard and "✓ **Colas" in heard


def test_ping_says_why_a_runner_did_not_answer(world):
    assert "`principal` responde" in world.send("/doctor ping principal")
    world.stop_runner()
    world.wait(400)
    assert "`principal` no hizo el trabajo" in world.send("/doctor ping principal")
