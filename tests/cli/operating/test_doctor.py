import json

import pytest

from houdi.channels import refusals
from houdi.chats.dead_letters import DEAD_EVENTS
from houdi.roster.people import Sender
from houdi_common.ports import INBOX, Key, Put, dead_letters
from tests.support.models import calls
from tests.support.providers import BOT_TOKEN, MODEL_KEY
from tests.support.whatsapp import ACCOUNT, APP, FakeWhatsApp

TELEGRAM = {"TELEGRAM_BOT_TOKEN": BOT_TOKEN, "TELEGRAM_ALLOWED_USER_IDS": "42"}


def findings(terminal):
    ran = terminal("doctor", "--json")
    found = json.loads(ran.out)["findings"]
    assert ran.code == any(one["level"] == "failure" for one in found)
    assert all(one["fix"] for one in found if one["level"] != "ok")
    return found


@pytest.fixture
def healthy(terminal, providers):
    keys = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY")
    terminal.set(**providers.addresses(), **TELEGRAM, **dict.fromkeys(keys, MODEL_KEY))


def test_a_sound_install_passes_and_shows_no_secret(terminal, healthy):
    ran = terminal("doctor")
    assert ran.code == 0, ran.out
    assert all(f"✓ {name}" in ran.out for name in ("Telegram", "OpenAI", "Claude", "Gemini", "Colas", "Ajustes"))
    assert BOT_TOKEN not in ran
    assert MODEL_KEY not in ran


@pytest.mark.parametrize(
    ("variables", "level", "said"),
    [
        ({"TELEGRAM_BOT_TOKEN": "1:revocado"}, "failure", "rechazó el token"),
        ({"TELEGRAM_ALLOWED_USER_IDS": ""}, "failure", "nadie puede escribirme"),
        ({"TELEGRAM_ALLOWED_USER_IDS": "@ana"}, "failure", "ids numéricos"),
        ({"TELEGRAM_ALLOWED_USER_IDS": "42,*"}, "warning", "cualquiera"),
        ({"OPENAI_API_KEY": "sk-vieja"}, "failure", "rechazó la clave"),
        ({"GEMINI_API_KEY": "vieja"}, "failure", "rechazó la clave"),
        ({"OPENAI_MODEL": "gpt-inventado"}, "warning", "no ofrece el modelo"),
        ({"GEMINI_MODEL": "gemini-2.0-flash"}, "failure", "ya no existe"),
        ({"SLACK_BOT_TOKEN": "xoxb-mal"}, "failure", "invalid_auth"),
        ({"WHATSAPP_ACCESS_TOKEN": "vencido"}, "failure", "rechazó el token"),
        ({"WHATSAPP_ACCESS_TOKEN": MODEL_KEY}, "failure", "WHATSAPP_APP_SECRET"),
        ({"ENABLE_GMAIL_ACCOUNT": "true"}, "failure", "GMAIL_REFRESH_TOKEN"),
        ({"HOUDI_LOCAL_API_HOST": "0.0.0.0"}, "warning", "sin cifrar"),
        ({"SLACK_API_BASE_URL": "http://172.217.0.1"}, "warning", "`SLACK_API_BASE_URL` envía claves"),
        ({"OPENAI_MAX_OUTPUT_TOKENS": "350"}, "warning", "sin responder"),
        ({"HOUDI_SCHEDULE_POLL_MS": "5"}, "warning", "HOUDI_SCHEDULE_POLL_MS"),
        ({"HOUDI_TIMEZOME": "UTC"}, "warning", "¿querías `HOUDI_TIMEZONE`?"),
        ({"HOUDI_RUNNER_PROFILES": "nadie"}, "failure", "nadie"),
    ],
)
def test_each_fault_is_found(terminal, healthy, variables, level, said):
    terminal.set(**variables)
    assert level in [one["level"] for one in findings(terminal) if said in one["text"]]


@pytest.mark.parametrize("host", ["localhost:8080", "ollama", "172.17.0.1", "100.64.0.7", "[::1]:80", "nas.local"])
def test_plain_http_within_the_house_is_no_risk(terminal, host):
    terminal.set(SLACK_API_BASE_URL=f"http://{host}")
    assert "sin cifrar" not in terminal("doctor")


def test_what_only_the_host_can_see(terminal, healthy, providers):
    (terminal.folder / ".env").write_text("EXEC_TIMEOUT_MS=1\n")
    (terminal.folder / ".env").chmod(0o644)
    providers.webhook = {"url": "https://otro.example/secreto-ajeno"}
    terminal("service", "install")
    assert "volverá tras un reinicio" in terminal("doctor")
    (terminal.folder / "broken").touch()

    ran = terminal("doctor")

    assert ran.code == 1
    assert all(said in ran for said in ("EXEC_TIMEOUT_MS", "chmod 600", "otro.example", "✗ Servicio houdi.service"))
    assert "secreto-ajeno" not in ran


def test_slash_doctor_sees_the_runner_dead_letters_and_strangers(world, providers):
    on_aws = {"TELEGRAM_WEBHOOK_SECRET": "secreto-del-webhook"} if world.backend.name == "moto" else {}
    providers.webhook = {"url": "https://api.example/webhook/telegram"} if on_aws else {}
    world.configure(**providers.addresses(), **on_aws, TELEGRAM_BOT_TOKEN=BOT_TOKEN, OPENAI_API_KEY=MODEL_KEY)
    assert "✗" not in world.send("/doctor").text

    refusals.note(world.services, Sender(account="telegram:666"))
    world.ports.queue(dead_letters(INBOX)).send("{}", group="g")
    world.ports.store.commit([Put(Key(DEAD_EVENTS, "AB123"), {"v": 1})])
    world.stop_runner()
    world.wait(400)
    heard = world.send("/doctor")

    assert "Diagnóstico: 1 falla" in heard
    assert all(said in heard for said in ("desconectado desde hace 6 min", "`dead-inbox.fifo`: 1", "telegram:666"))
    assert "apartados por un error: 1. → Míralos y reinténtalos con `/deadletters`" in heard
    world.configure(TELEGRAM_ALLOWED_USER_IDS="42,*")
    assert "permiso" in world.send("/doctor", chat=2, user=7)


@pytest.mark.parametrize("server", [None, "up"])
def test_live_goes_through_the_queue_the_clock_a_file_and_the_runner(houdi, server):
    houdi.model.will(calls("ping"), "Pong.")
    if server:
        houdi.start(server)
    ran = houdi.run("doctor", "--live")
    assert ran.returncode == 0, ran.stdout
    assert all(
        f"✓ {part} en vivo" in ran.stdout for part in ("OpenAI", "Cola", "Reloj", "Archivos", "Runner principal")
    )


def test_the_app_is_subscribed_to_whatsapp_only_when_asked(terminal):
    with FakeWhatsApp() as whatsapp:
        whatsapp.subscribed.remove(APP)
        terminal.set(**whatsapp.variables())
        assert "WHATSAPP_BUSINESS_ACCOUNT_ID" in terminal("whatsapp", "subscribe").err
        terminal.set(WHATSAPP_BUSINESS_ACCOUNT_ID=ACCOUNT)
        assert "✗ Suscripción de WhatsApp" in terminal("doctor")
        assert terminal("whatsapp", "subscribe").code == 0
        assert "✓ Suscripción de WhatsApp" in terminal("doctor")
