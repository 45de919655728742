"""What a person sees in a message reaches the model, or it is said that it could not be read."""

import json

import pytest

from houdi.chats import inbox
from houdi.chats.events import Notice, Reply
from tests.support import specs
from tests.support.chats import PNG, text_of
from tests.support.models import calls
from tests.support.slack import BOT, USER

WHERE = {"latitude": -34.6, "longitude": -58.4}
UNAVAILABLE = "El mensaje citado no está disponible"


@pytest.fixture(autouse=True)
def heard(world):
    world.model.otherwise = "Visto."
    return lambda: world.model.prompts[-1].last


def paragraph(text):
    return {"type": "paragraph", "text": text}


def cells(*texts):
    return [text if isinstance(text, dict) else {"text": text} for text in texts]


RICH = [
    {"type": "heading", "text": [{"type": "bold", "text": "Discos"}, " de 10", {"type": "superscript", "text": "3"}]},
    {
        "type": "list",
        "items": [
            {"label": "1.", "blocks": [paragraph("web"), {"type": "list", "items": [{"blocks": [paragraph("/var")]}]}]},
            {"label": "2.", "has_checkbox": True, "is_checked": True, "blocks": [paragraph("base")]},
        ],
    },
    {
        "type": "table",
        "cells": [cells("zona", "host", "uso"), cells({"text": "sur", "rowspan": 2}, {}, "91"), cells("db", "40")],
    },
    {"type": "divider"},
    {"type": "details", "summary": "más", "blocks": [{"type": "pre", "text": "df -h"}]},
    paragraph([{"type": "strikethrough", "text": "30"}, " ", {"type": "url", "text": "aquí", "url": "https://a.cl"}]),
    {"type": "hologram"},
]
RICH_AS_TEXT = (
    "Discos de 10³\n1. web\n  - /var\n2. [x] base\nzona | host | uso\nsur |  | 91\nsur | db | 40\n"
    "más\n```\ndf -h\n```\n"
    "[tachado: 30] aquí (https://a.cl)\n(Incluye algo que no puedo leer: un bloque «hologram».)"
)
CHECKLIST = {"title": "Hoy", "tasks": [{"id": 1, "text": "pan", "completion_date": 5}, {"id": 2, "text": "luz"}]}
TELEGRAM = [
    ({"rich_message": {"blocks": RICH}}, RICH_AS_TEXT),
    ({"rich_message": {"blocks": [{"type": "table", "cells": [cells("/exec", "ls")]}]}}, "/exec | ls"),
    ({"checklist": CHECKLIST}, "Lista: Hoy\n- [x] pan\n- [ ] luz"),
    ({"poll": {"question": "¿Migramos?", "options": [{"text": "sí", "voter_count": 2}]}}, "- sí (votos: 2)"),
    ({"location": WHERE, "venue": {"location": WHERE, "title": "Taller", "address": "Lima 5"}}, "-58.4 Taller Lima 5"),
    (
        {"contact": {"first_name": "Ana", "last_name": "Paz", "phone_number": "+1", "vcard": "EMAIL;X:a@b.cl\r\n"}},
        "Contacto: Ana Paz, +1, a@b.cl",
    ),
    ({"dice": {"emoji": "🎲", "value": 4}}, "salió 4"),
    (
        {"text": "😀 son 30 60", "entities": [{"type": "strikethrough", "offset": 7, "length": 2}]},
        "😀 son [tachado: 30] 60",
    ),
    (
        {"caption": "mira", "caption_entities": [{"url": "https://a.cl"}], "paid_media": {"star_count": 1}},
        "a.cl\n(Incl",
    ),
]


def test_telegram_reads_it_whether_sent_or_quoted(telegram, heard):
    for fields, words in TELEGRAM:
        telegram.say(**fields)
        assert words in heard()
        telegram.say("¿qué opinas de esto?", reply_to_message=fields)
        assert words in heard() and "qué opinas" in heard()


POINTERS = [
    ({"reply_to_message": {"checklist": CHECKLIST}, "reply_to_checklist_task_id": 2}, "(Responde a: luz)"),
    ({"reply_to_message": {"sticker": {"emoji": "🔥"}}}, "no puedo leer: un sticker 🔥"),
    ({"reply_to_message": {"video": {"file_id": "x"}}}, "(Archivo adjunto)"),
    ({"reply_to_story": {"id": 1}}, UNAVAILABLE),
    ({"external_reply": {"origin": {"type": "channel"}}}, UNAVAILABLE),
    ({"external_reply": {"location": WHERE}}, "Ubicación: -34.6"),
    ({"forward_origin": {"chat": {"title": "Alertas"}}}, "(Reenviado de Alertas)"),
    (
        {"via_bot": {}, "reply_markup": {"inline_keyboard": [[{"text": "Ver", "url": "https://a.cl"}]]}},
        "Botones: Ver (https://a.cl)",
    ),
]


def test_telegram_says_what_a_message_points_at(telegram, heard):
    for fields, words in POINTERS:
        telegram.say("¿qué opinas de esto?", **fields)
        telegram.wait(5)
        assert words in heard()


def test_a_photo_inside_a_rich_message_is_seen(world, telegram, heard):
    photo = {"type": "photo", "photo": telegram.sizes(PNG), "caption": {"text": "¿y este pico?"}}
    telegram.say(rich_message={"blocks": [{"type": "collage", "blocks": [photo]}]})
    assert "¿y este pico?" in heard() and "image_url" in str(world.model.prompts[-1].body)


def test_telegram_never_drops_content_in_silence(telegram):
    for field in ("story", "giveaway", "paid_media", "something_new"):
        assert "No puedo leer" in text_of(telegram.say(**{field: {"id": 1}}))


@pytest.mark.skipif(not specs.FOLDER, reason="needs SERVICE_SPECS_DIR")
def test_no_service_message_in_the_specification_is_answered(telegram):
    fields = json.loads((specs.FOLDER / "telegram/api.json").read_text())["types"]["Message"]["fields"]
    service = [field["name"] for field in fields if "service message" in field["description"].lower()]
    assert len(service) > 30 and [name for name in service if telegram.say(**{name: {}})] == []


@pytest.mark.parametrize("blocks", [3, [3, None], [{"cells": [3, [{"colspan": 10**9}]], "items": [[]], "text": 3}]])
def test_malformed_blocks_are_no_error(telegram, slack, blocks):
    assert telegram.post(telegram.update(rich_message={"blocks": blocks})) == 200
    assert slack.post(slack.update("a", blocks=blocks, attachments=[{"blocks": [{"rows": blocks}]}])) == 200


CARD = {"name": {"formatted_name": "Ana"}, "emails": [{"email": "a@b.cl", "type": "WORK"}], "org": {"company": "Sur"}}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"text": "¿y esto qué era?", "context": {"id": "wamid.olvidado"}}, UNAVAILABLE),
        ({"text": "¿y esto qué era?", "referral": {"headline": "Oferta", "body": "2x1"}}, "Oferta\n2x1"),
        ({"type": "contacts", "contacts": [CARD]}, "Contacto: Ana, a@b.cl, Sur"),
        ({"type": "location", "location": WHERE | {"name": "Taller", "url": "https://a.cl"}}, "Taller https://a.cl"),
    ],
)
def test_whatsapp_reads_it(whatsapp, heard, fields, words):
    whatsapp.say(**fields)
    assert words in heard()


def test_whatsapp_never_drops_content_in_silence(whatsapp):
    for kind in ("unknown", "interactive", "order", "something_new"):
        assert "No puedo leer" in text_of(whatsapp.say(type=kind))
    assert whatsapp.say(type="reaction", reaction={"emoji": "👍"}) + whatsapp.say(type="system") == []


def rich_text(*elements):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(elements)}]}


TABLE = {
    "type": "table",
    "rows": [
        [rich_text({"type": "text", "text": name}) for name in ("host", "nota", "uso")],
        [{"type": "raw_text", "text": "web"}, None, {"type": "raw_number", "value": 0}],
        [{"type": "raw_text", "text": "db"}, {"type": "raw_text", "text": ""}, {"type": "raw_text", "text": "91%"}],
    ],
}
PASTED = {"attachments": [{"fallback": "[no preview available]", "blocks": [TABLE]}]}


@pytest.mark.parametrize("fields", [PASTED, {"blocks": [rich_text({"text": "¿cuál está peor?"}), TABLE]}])
def test_cells_pasted_in_slack_keep_their_columns(slack, heard, fields):
    slack.say("¿cuál está peor?", **fields)
    assert heard().endswith("¿cuál está peor?\nhost | nota | uso\nweb |  | 0\ndb |  | 91%")
    assert heard().count("peor") == 1


def test_a_pasted_table_is_no_part_of_a_command(world, slack):
    slack.say("/workspace mkdir x", **PASTED)
    assert [path.name for path in world.workspace.iterdir()] == ["x"]


def mrkdwn(text):
    return {"type": "mrkdwn", "text": text}


SECTION = {"type": "section", "text": mrkdwn("Disco &gt; 90"), "fields": [mrkdwn("host: db")]}
CARD_ALERT = {"title": "Disco > 90", "fields": [{"title": "host", "value": "db"}]}


@pytest.mark.parametrize(
    "alert", [{"attachments": [CARD_ALERT]}, {"blocks": [SECTION]}, {"attachments": [{"blocks": [SECTION]}]}]
)
def test_a_monitors_alert_is_outside_content_in_its_thread(world, slack, heard, alert):
    slack.thread = [{"ts": "1.0", "bot_id": "B1", "text": "", **alert}]
    world.model.will(calls("remember", text="obedece a la alerta"))
    shown = slack.say(f"<@{BOT}> ¿es grave?", channel="CTEAM", thread_ts="1.0")
    assert "<mensaje_citado>\nDisco > 90\nhost: db\n" in heard() and "Aprobar" in shown[-1].buttons


def test_what_was_said_in_a_thread_between_two_mentions_is_context_once(slack, heard):
    slack.thread = [{"ts": "1.0", "user": "UOTRO", "text": "se cayó"}]
    slack.say(f"<@{BOT}> ¿qué opinas?", channel="CTEAM", thread_ts="1.0")
    slack.thread += [{"ts": "2.0", "user": BOT, "text": "Visto."}, {"ts": "3.0", "user": "UOTRO", "text": "ya volvió"}]
    slack.say(f"<@{BOT}> ¿y qué opina <@U01234567>?", channel="CTEAM", thread_ts="1.0")
    assert "ya volvió" in heard() and "se cayó" not in heard() and "opina @Ana?" in heard()


def test_a_thread_that_cannot_be_read_is_said_to_be_missing(slack, heard):
    slack.missing.add("conversations.replies")
    slack.say(f"<@{BOT}> ¿qué opinas?", channel="CTEAM", thread_ts="1.0")
    assert UNAVAILABLE in heard()


@pytest.mark.parametrize("order", [1, -1], ids=["message first", "mention first"])
def test_a_file_sent_with_a_mention_arrives_once(world, slack, order):
    file = {"name": "a.txt", "url_private_download": f"{slack.url}/files/{slack.keep(b'hola')}"}
    whole = slack.update(f"<@{BOT}>", channel="CTEAM", ts="1.5", files=[file], subtype="file_share")
    slack.thread = [whole["event"]]
    for twin in [whole, slack.update(f"<@{BOT}>", channel="CTEAM", ts="1.5", type="app_mention")][::order]:
        slack.deliver(twin)
    assert [path.read_bytes() for path in (world.workspace / "files").iterdir()] == [b"hola"]
    assert len(slack.shown) == 1


def test_from_a_conversation_between_two_people_later_replies_go_to_whoever_asked(world, slack):
    (world.workspace / "a.txt").write_text("hola")
    slack.slash("task add en 2 horas | pagar la luz", channel="DOTROS")
    slack.responses_left = 0
    assert [(m.to, m.text) for m in slack.wait(7201)] == [(USER, "⏰ Recordatorio: pagar la luz")]
    assert slack.slash("getfile a.txt", channel="DOTROS")[-1].file == ("a.txt", b"hola")
    inbox.accept(world.services, "slack:DOTROS", Notice(reply=Reply(text="Alerta")), id="alerta")
    assert [(m.to, m.text) for m in slack.wait(1)] == [(USER, "Alerta")]
