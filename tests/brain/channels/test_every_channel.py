"""The same conversations in Telegram, WhatsApp and Slack, as API Gateway events."""

from types import SimpleNamespace

import pytest

from houdi.channels import refusals
from houdi_common.ports import Unavailable
from tests.support.chats import OGG, PNG, text_of
from tests.support.http import HANG_UP, Response
from tests.support.models import runs


def test_the_main_job_an_approval_a_voice_note_a_photo_and_a_file_each_way(world, phone):
    assert "files/datos.csv" in text_of(phone.document("../datos.csv", b"a,b\n1,2\n"))
    assert (world.workspace / "files/datos.csv").read_bytes() == b"a,b\n1,2\n"
    assert [m.file for m in phone.say("/getfile files/datos.csv") if m.file] == [("datos.csv", b"a,b\n1,2\n")]

    world.model.transcript = "quisiera entender cómo termina esa planilla"
    world.model.will(runs("tail -1 files/datos.csv"), lambda prompt: f"Termina en **1,2**: {'1,2' in prompt.last}")
    shown = text_of(phone.voice(OGG))
    assert "Entendí: «quisiera entender cómo termina esa planilla»" in shown
    assert shown.endswith(": True")

    world.model.will("Un punto rojo.")
    assert "Un punto rojo." in text_of(phone.photo(PNG, "¿qué es?"))
    assert len(world.model.prompts[-1].images) == 1 and world.model.prompts[-1].last.endswith("¿qué es?")
    assert [path.read_bytes() for path in (world.workspace / "images").iterdir()] == [PNG]

    phone.say("/safe on")
    question = phone.say("/exec mkdir nueva")[-1]
    assert not (world.workspace / "nueva").exists()
    phone.tap(question, "Aprobar")
    (world.workspace / "nueva").rmdir()
    assert "ya fue aprobada" in text_of(phone.tap(question, "Aprobar"))
    assert not (world.workspace / "nueva").exists()


def test_a_duplicate_is_one_turn_even_days_later(world, phone):
    update = phone.update("/ask hola")
    world.model.will("Hola.")
    assert text_of(phone.deliver(update)) == "Hola."
    world.wait(6 * 86_400)
    assert phone.deliver(update) == []


def test_what_is_unsigned_malformed_or_oversized_is_refused(world, phone):
    assert phone.post(phone.update("hola"), secret="otro") == 401
    for body in (b"", b"{", b"[]", b"\xff\xfe", b"[" * 100_000):
        assert phone.post(body) == 400
    assert phone.post(b" " * 3_300_000) == 413
    assert phone.deliver({"update_id": 1, "type": "novedad", "object": "novedad", "novedad": {}}) == []
    world.configure(TELEGRAM_WEBHOOK_SECRET="", WHATSAPP_APP_SECRET="", SLACK_SIGNING_SECRET="")
    assert phone.post(phone.update("hola"), secret="") == 401


def test_a_failure_to_store_is_a_5xx_and_the_retry_is_answered(world, phone, monkeypatch):
    def unavailable(writes):
        raise Unavailable("disk full")

    update = phone.update("/version")
    with monkeypatch.context() as broken:
        broken.setattr(world.services.store, "commit", unavailable)
        assert phone.post(update) == 503
    assert len(phone.deliver(update)) == 1


def test_a_stranger_gets_nothing_and_is_noted(world, phone):
    assert phone.say("hola", user=56911112222) == []
    assert [refused.account.partition(":")[2] for refused in refusals.recent(world.services.store)] == ["56911112222"]
    assert phone.requests == []


def test_an_allowlisted_message_costs_the_webhook_one_read_and_one_write(world, phone, monkeypatch):
    store, used = world.services.store, []
    for name in ("get", "query", "commit", "add"):
        real = getattr(store, name)
        monkeypatch.setattr(store, name, lambda *a, name=name, real=real, **k: used.append(name) or real(*a, **k))
    assert phone.post(phone.update("/version")) == 200
    assert used == ["query", "commit"]


def test_a_busy_sender_is_told_once(world, phone):
    world.configure(HOUDI_INCOMING_QUEUE_MAX_PER_CHAT="1")
    phone.post(phone.update("/version"))
    phone.post(second := phone.update("/version"))
    assert text_of(phone.deliver(second)).count("no acepté el último") == 1


def test_retries_wait_as_told_and_keep_the_order(world, phone):
    world.model.will("uno", "dos")
    phone.fail(phone.SEND, Response({}, 429, {"Retry-After": "30"}))
    assert phone.say("/ask a") + phone.say("/ask b") + phone.wait(29) == []
    assert text_of(phone.wait(2)) == "uno\n\ndos"


def test_an_unknown_outcome_is_resent_once_and_then_left_to_outbox_recover(world, phone):
    world.model.will("la respuesta")
    phone.fail(phone.SEND, HANG_UP, HANG_UP)
    assert phone.say("/ask a") + phone.wait(5) + phone.wait(600) == []
    assert "fallidas: 1" in world.send("/outbox status")
    assert "Reintento ahora 1 respuesta" in world.send("/outbox recover")
    assert text_of(phone.news()).replace("_", "").endswith("porque no sé si te llegó:\n\nla respuesta")
    assert "No hay respuestas" in text_of(phone.say("/outbox"))


def test_outbox_flush_does_not_wait_for_the_backoff(world, phone):
    world.model.will("la respuesta")
    phone.fail(phone.SEND, Response({}, 503))
    assert phone.say("/ask a") == []
    assert phone.say("/outbox flush")[0].text == "la respuesta"


def test_a_very_long_reply_is_a_file_or_else_chunks(world, phone):
    answer = " ".join(f"p{number}" for number in range(4000))
    world.model.will(answer, answer)
    start, file = phone.say("/ask a")
    assert answer.startswith(start.text) and file.file == ("respuesta.md", answer.encode())
    for method in ("sendDocument", "media", "files.getUploadURLExternal"):
        phone.fail(method, Response({}, 403))
    assert text_of(phone.say("/ask b")).split() == answer.split()


def test_a_photo_is_answered_while_the_runner_is_off_and_files_wait_for_days(world, phone):
    world.stop_runner()
    world.wait(400)
    world.model.will("Un punto.")
    assert "Un punto." in text_of(phone.photo(PNG))
    assert "desconectado" in text_of(phone.document("a.txt", b"uno"))
    phone.document("a.txt", b"dos")
    world.wait(3 * 86_400)
    world.start_runner()
    world.settle()
    assert {path.read_bytes() for path in world.workspace.glob("[fi]*/*")} == {PNG, b"uno", b"dos"}


def test_a_file_past_the_limit_or_out_of_reach_is_refused_clearly(world, phone):
    world.configure(HOUDI_FILE_MAX_FILE_BYTES="1000")
    assert "El límite es de 1 kB" in text_of(phone.document("a.bin", bytes(1001)))
    phone.fail("file", Response("", 404))
    assert "No pude descargar" in text_of(phone.document("a.bin", b"x"))
    assert not (world.workspace / "files").exists()


def test_a_caption_is_asked_about_the_saved_file(world, phone):
    world.model.will("Es una lista.")
    assert "Es una lista." in text_of(phone.document("lista.txt", b"pan", "¿de qué va?"))
    assert "files/lista.txt" in world.model.prompts[0].last


def test_missing_courtesies_lose_no_reply(world, phone):
    phone.missing = {"sendChatAction", "sendMessageDraft", "setMyCommands", "reactions.add", "reactions.remove"}
    world.model.will("Aquí estoy, como siempre.")
    assert text_of(phone.say("cuéntame algo curioso")) == "Aquí estoy, como siempre."


def test_a_reminder_returns_to_where_it_was_set(world, phone):
    where = {
        "sendMessage": {"chat": -1001, "is_topic_message": True, "message_thread_id": 7},
        "chat.postMessage": {"channel": "CTEAM", "thread_ts": "1.0", "type": "app_mention"},
    }.get(phone.SEND, {})
    (receipt,) = phone.say("/task add en 10 minutos | sacar la basura", **where)
    assert ("24 horas" in receipt.text) == (not where)
    (reminder,) = phone.wait(601)
    assert "sacar la basura" in reminder.text and (reminder.to, reminder.thread) == (receipt.to, receipt.thread)


def test_a_null_is_as_good_as_a_missing_field(phone):
    assert "Houdi" in text_of(phone.say("/version", caption=None, context=None, files=None))


@pytest.mark.parametrize(("delay", "due"), [(50, "14:50"), (600, "14:40"), (90_000, "14:50"), (-600, "14:50")])
def test_a_message_that_is_delivered_late_counts_from_when_it_was_written(world, phone, delay, due):
    written = int(world.now - delay)
    stamps = {"date": written, "timestamp": str(written), "ts": f"{written}.0001"}
    assert f"a las {due}" in text_of(phone.say("recuérdame en 30 minutos regar", **stamps))


def test_a_download_waits_as_told(world, phone, monkeypatch):
    pauses = []
    monkeypatch.setattr("houdi.channels.media.time", SimpleNamespace(sleep=pauses.append))
    phone.fail("file", Response({}, 429, {"Retry-After": "3"}), Response({}, 429, {"Retry-After": "900"}))
    assert "files/a.txt" in text_of(phone.document("a.txt", b"a"))
    assert pauses == [3, 5]


@pytest.mark.parametrize(
    ("request_", "outcome"),
    [
        ("borra la tarea de pagar", "Eliminé"),
        ("/task pause pagar", "Pausé"),
        ("/task snooze pagar en 2 horas", "a las 16:20"),
        ("/task edit pagar | mañana a las 11:15", "a las 11:15"),
    ],
)
def test_a_choice_between_tasks_is_buttons(phone, request_, outcome):
    phone.say("/task add mañana a las 9 | pagar luz")
    phone.say("/task add mañana a las 10 | pagar gas")
    (question,) = phone.say(request_)
    answer = text_of(phone.tap(question, next(label for label in question.buttons if "gas" in label)))
    assert outcome in answer and "pagar gas" in answer


def test_a_choice_between_files_is_buttons(world, phone):
    for folder in ("a", "año 2"):
        (world.workspace / folder).mkdir()
        (world.workspace / folder / "plan.txt").write_text(f"Carpeta {folder}")
    (question,) = phone.say("/askfile plan.txt ¿de quién es?")
    world.model.will("De Ana.")
    assert "De Ana." in text_of(phone.tap(question, next(label for label in question.buttons if "año" in label)))
    assert "Carpeta año 2" in world.model.prompts[0].last and "¿de quién es?" in world.model.prompts[0].last
