"""What arrives together is one message."""

import pytest

from tests.support.chats import OGG, text_of
from tests.support.models import calls

FORWARD = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "Monitor"}}


@pytest.fixture
def telegram(telegram, world):
    world.configure(HOUDI_GATHER_SECONDS="1")
    return telegram


@pytest.mark.both_backends
@pytest.mark.parametrize("order", [1, -1])
def test_a_forward_and_its_comment_get_one_answer(world, telegram, order):
    world.model.will(calls("remember", text="algo"))
    first, second = [("El certificado vence mañana", FORWARD), ("¿me tengo que preocupar?", {})][::order]
    shown = telegram.say(first[0], **first[1]) + telegram.wait(0.5) + telegram.say(second[0], **second[1])
    assert "leí contenido que no escribiste" in text_of(shown + telegram.wait(3))
    (prompt,) = world.model.prompts
    assert prompt.last.endswith("El certificado vence mañana\n</mensaje_citado>\n\n¿me tengo que preocupar?")


def test_a_paste_that_was_split_is_put_together(world, telegram):
    paste = "¿qué falla?\n" + "".join(f"/var/log/app:{number}:error" for number in range(450))
    world.model.will("El disco.")
    for start in range(0, len(paste), 4_096):
        shown = telegram.say(paste[start : start + 4_096])
    assert text_of(shown + telegram.wait(3)) == "El disco."
    assert world.model.prompts[0].last.endswith(paste)


def test_only_what_goes_to_the_model_waits_and_nothing_overtakes_it(world, telegram):
    assert "te recuerdo" in text_of(telegram.say("recordame mañana a las 9 pagar la luz"))
    world.model.will("Uno.", "Dos.")
    assert telegram.say("cuéntame un chiste") == []
    assert [shown.text[:4] for shown in telegram.say("/version")] == ["Uno.", "Houd"]
    assert telegram.say("cuéntame otro") == []
    assert text_of(telegram.wait(1)) == "Dos."


def test_a_stop_reaches_a_message_that_is_waiting(telegram):
    telegram.say("cuéntame un chiste")
    assert "Cancelado" in text_of(telegram.say("/stop") + telegram.wait(2))


def test_messages_that_are_further_apart_stay_apart(world, telegram):
    world.model.will("Uno.", "Dos.")
    telegram.post(telegram.update("El certificado vence mañana", **FORWARD))
    world.now += 30
    assert text_of(telegram.say("cuéntame un chiste") + telegram.wait(2)) == "Uno.\n\nDos."


def test_a_reply_to_a_voice_note_comes_with_its_transcript(world, telegram):
    world.model.transcript = "hay que cambiar el disco"
    world.model.will("De acuerdo.")
    note = {"from": {"id": 42}, "voice": {"file_id": telegram.keep(OGG), "mime_type": "audio/ogg"}}
    assert text_of(telegram.say("¿qué opinás de esto?", reply_to_message=note)) == "De acuerdo."
    assert "(Nota de voz) hay que cambiar el disco\n</mensaje_citado>" in world.model.prompts[0].last


def test_the_same_in_whatsapp_where_a_quote_is_only_an_id(world, whatsapp):
    world.model.transcript = "/version"
    note = whatsapp.message(type="audio", audio={"id": whatsapp.keep(OGG), "mime_type": "audio/ogg"})
    whatsapp.deliver(whatsapp.batch(messages=[note]))
    world.model.will("De acuerdo.")
    whatsapp.say("¿qué opinás de esto?", context={"id": note["id"]})
    assert "(Nota de voz) /version\n</mensaje_citado>" in world.model.prompts[0].last


def test_a_yes_in_the_slack_thread_of_an_approval_gives_it(world, slack):
    (asked,) = slack.say("/exec touch a")
    slack.thread = [{"ts": asked.id, "user": "UHOUDI", "text": asked.text}]
    slack.say("sí", thread_ts=asked.id)
    assert (world.workspace / "a").exists()
