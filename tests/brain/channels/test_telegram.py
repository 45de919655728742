import pytest

from houdi.chats.events import MAIN
from houdi.chats.step import Step
from houdi.chats.transaction import Wake
from houdi.turn.worker import work
from tests.support.chats import OGG, PNG, text_of
from tests.support.models import runs
from tests.support.telegram import BOT_ID, error

GROUP = -1001


def last_turn_was_outside(world, chat="telegram:42"):
    return world.services.store.query(f"history#{chat}", reverse=True, limit=1)[0].data["outside"]


@pytest.mark.both_backends
def test_an_album_is_one_turn_with_every_photo(world, telegram):
    for number in range(3):
        assert telegram.photo(PNG + bytes([number]), "compáralas" * (number == 1), media_group_id="9") == []
        assert telegram.wait(1) == []
    world.model.will("Son iguales.")
    assert telegram.wait(2)[0].text == "Son iguales."
    (prompt,) = world.model.prompts
    assert len(prompt.images) == 3 and prompt.last.endswith("compáralas")
    assert len({path.read_bytes() for path in (world.workspace / "images").iterdir()}) == 3


def test_replies_go_to_the_topic_but_a_reply_thread_is_no_topic(telegram):
    assert telegram.say("/version", chat=GROUP, is_topic_message=True, message_thread_id=7)[0].thread == 7
    assert telegram.say("/version", chat=GROUP, message_thread_id=7)[0].thread is None
    telegram.fail("sendMessage", error(400, "Bad Request: message thread not found"))
    assert telegram.say("/version", chat=GROUP, is_topic_message=True, message_thread_id=7)[0].thread is None


def test_a_group_is_answered_only_when_it_addresses_houdi(world, telegram):
    for text in ("hola", "usa /ask para eso", "/version@otro_bot", "hola @otro_bot", "a@houdi_bot.cl"):
        assert telegram.say(text, chat=GROUP) == []
    assert len(telegram.say("/version@Houdi_Bot", chat=GROUP)) == 1
    world.model.will("Uno.", "Dos.")
    assert text_of(telegram.say("@houdi_bot para qué sirve eso de /ask", chat=GROUP)) == "Uno."
    assert world.model.prompts[0].last.endswith("Ana: para qué sirve eso de /ask")
    ours = {"from": {"id": BOT_ID, "is_bot": True}, "text": "Uno."}
    assert text_of(telegram.say("¿y por qué?", chat=GROUP, reply_to_message=ours)) == "Dos."


def test_a_mention_is_answered_without_get_me(telegram):
    telegram.missing = {"getMe"}
    assert len(telegram.say("@houdi_bot /version", chat=GROUP)) == 1


def test_only_who_asked_can_approve(world, telegram):
    telegram.say("/safe on", chat=GROUP)
    question = telegram.say("/exec mkdir x", chat=GROUP)[-1]
    assert telegram.tap(question, "Aprobar", user=99) == []
    assert "Solo puede aprobarlo quien lo pidió" in text_of(telegram.tap(question, "Aprobar", user=43))
    assert not (world.workspace / "x").exists()
    telegram.tap(question, "Aprobar")
    assert (world.workspace / "x").exists()
    assert len(telegram.called("answerCallbackQuery")) == 2


def test_an_edit_runs_only_by_its_button_and_only_once(world, telegram):
    name = "b" * 80
    telegram.say("/workspace mkdir a", message_id=5)
    assert telegram.say("/workspace mkdir a", message_id=5, kind="edited_message") == []
    (offer,) = telegram.say(f"/workspace mkdir {name}", message_id=5, kind="edited_message")
    assert not (world.workspace / name).exists()
    telegram.tap(offer, "Usar el texto nuevo")
    (world.workspace / name).rmdir()
    assert text_of(telegram.tap(offer, "Usar el texto nuevo")) == "Ya usaste ese botón."


def test_forwarded_and_quoted_text_is_outside_content_and_never_a_command(world, telegram):
    world.model.will("Es mío.", "Es ajeno.", "Es un comando.")
    telegram.say("explícame esto", reply_to_message={"from": {"id": 42}, "text": "lo mío"})
    assert "lo mío" in world.model.prompts[-1].last and not last_turn_was_outside(world)
    telegram.say("explícame esto", reply_to_message={"from": {"id": BOT_ID}, "text": "lo ajeno"})
    assert last_turn_was_outside(world)
    assert text_of(telegram.say("/exec mkdir x", forward_origin={"type": "user"})) == "Es un comando."
    assert last_turn_was_outside(world) and not (world.workspace / "x").exists()


@pytest.mark.parametrize(
    "heard", ["Subtítulos realizados por la comunidad de Amara.org", "¡Gracias por ver!", "[Música]"]
)
def test_a_transcript_of_silence_is_not_a_request(world, telegram, heard):
    world.model.transcript = heard
    assert "No entendí nada" in text_of(telegram.voice(OGG))


def test_refused_html_is_resent_as_plain_text(world, telegram):
    world.model.will("**Ana** y `a<b`")
    telegram.fail("sendMessage", error(400, "Bad Request: can't parse entities: Unsupported start tag"))
    assert [message.raw["text"] for message in telegram.say("/ask a")] == ["Ana y a<b"]


def test_typing_drafts_and_the_menu(world, telegram):
    world.model.will("Una respuesta de varias palabras.", "En un grupo no hay borradores.")
    telegram.say("cuéntame algo curioso")
    telegram.say("/ask a", chat=GROUP)
    assert telegram.called("sendChatAction")[0] == {"chat_id": 42, "action": "typing"}
    assert {draft["chat_id"] for draft in telegram.called("sendMessageDraft")} == {42}
    assert {"help", "exec", "pair"} <= {c["command"] for c in telegram.called("setMyCommands")[0]["commands"]}


def test_progress_notices(world, telegram):
    world.configure(HOUDI_PROGRESS_NOTICES="true")
    world.model.will(runs("ls"), "Nada.")
    shown = telegram.say("cuéntame algo curioso")
    assert (shown[0].text, shown[-1].text) == ("Pensando…", "Nada.")
    world.model.will("Un punto.")
    assert text_of(telegram.photo(PNG)).count("Pensando…") == 1


def test_half_an_emoji_and_a_sticker(world, telegram):
    world.model.will("Bien.")
    assert text_of(telegram.say("/ask \ud83d")) == "Bien."
    assert "No puedo leer" in text_of(telegram.say(sticker={"file_id": "x"}))
    assert telegram.say(new_chat_members=[{"id": 1}]) == []


def test_a_png_is_shown_as_a_photo_or_else_sent_as_a_document(world, telegram):
    (world.workspace / "a.png").write_bytes(PNG)
    telegram.say("/getfile a.png")
    assert (len(telegram.called("sendPhoto")), telegram.called("sendDocument")) == (1, [])
    telegram.fail("sendPhoto", error(400, "Bad Request: PHOTO_INVALID_DIMENSIONS"))
    assert telegram.say("/getfile a.png")[-1].file == ("a.png", PNG)


@pytest.mark.parametrize("text", ["recuérdame esto mañana a las 9", "recuérdamelo mañana a las 9"])
def test_a_request_about_the_quoted_message_goes_to_the_model_with_it(world, telegram, text):
    world.model.will("Bien.")
    assert text_of(telegram.say(text, reply_to_message={"from": {"id": 42}, "text": "pagar el gas"})) == "Bien."
    assert "pagar el gas" in world.model.prompts[0].last


def test_a_quoted_document_is_named(world, telegram):
    world.model.will("Bien.")
    telegram.say("resúmelo", reply_to_message={"from": {"id": 42}, "document": {"file_id": "1", "file_name": "a.pdf"}})
    assert "(Archivo adjunto: a.pdf)" in world.model.prompts[0].last


def test_only_a_photo_that_telegram_encoded_is_taken_for_an_image_unseen(world, telegram):
    world.model.will("Bien.")
    assert "images/foto-" in text_of(telegram.photo(b"otro formato"))
    document = {"file_id": telegram.keep(b"texto"), "file_name": "a.png", "mime_type": "image/png"}
    assert "files/a.png" in text_of(telegram.say(document=document))


def test_a_choice_between_jobs_is_buttons(world, telegram):
    world.stop_runner()
    telegram.say("/exec ls")
    telegram.say("/exec pwd")
    (question,) = telegram.say("/kill")
    label = next(label for label in question.buttons if "pwd" in label)
    assert f"Pedí detener el trabajo {label.split()[0]}" in text_of(telegram.tap(question, label))


def test_a_brain_that_loses_a_message_to_another_does_not_take_the_next_for_it(world, telegram, monkeypatch):
    for text in ("/task add mañana | primera", "/task add mañana | segunda"):
        telegram.post(telegram.update(text))
    first, second = Step(world.services, "telegram:42", MAIN).inbox
    finish = Step.finish

    def overtaken(step):
        monkeypatch.setattr(Step, "finish", finish)
        work(world.services, Wake(chat=first.chat, lane=MAIN, upto=first.order))
        finish(step)

    monkeypatch.setattr(Step, "finish", overtaken)
    work(world.services, Wake(chat=second.chat, lane=MAIN, upto=second.order))
    assert sorted(item.data["title"] for item in world.ports.store.query("tasks#owner")) == ["primera", "segunda"]
