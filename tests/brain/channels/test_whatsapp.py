import pytest

from houdi.chats import inbox
from houdi.chats.events import Button, Notice, Reply
from tests.support import specs
from tests.support.chats import text_of
from tests.support.models import runs
from tests.support.whatsapp import PHONE, VERIFY, error

USER_ID = "AR.13491208655302741918"
DAY = 86_400


def remind(whatsapp, text, *buttons):
    inbox.accept(
        whatsapp.world.services, f"whatsapp:{PHONE}", Notice(reply=Reply(text=text, buttons=list(buttons))), id=text
    )
    whatsapp.world.settle()
    return whatsapp.news()


def test_the_handshake(world, whatsapp):
    query = "hub.mode=subscribe&hub.challenge=123&hub.verify_token="
    assert world.http("GET", "/webhook/whatsapp", query=query + VERIFY)[::2] == (200, b"123")
    assert world.http("GET", "/webhook/whatsapp", query=query + "otro")[0] == 403


def test_every_message_of_a_batch_is_answered_despite_a_bad_one(world, whatsapp):
    world.model.will("uno", "dos")
    messages = [whatsapp.message("/ask a"), {"text": 3}, whatsapp.message("/ask b")]
    assert text_of(whatsapp.deliver(whatsapp.batch(messages=messages))) == "uno\n\ndos"
    assert len(whatsapp.typing) == 2


def test_a_turn_of_several_steps_is_one_message_unless_it_takes_long(world, whatsapp):
    world.model.will(runs("ls"), runs("pwd"), "Listo.", runs("ls"))
    (message,) = whatsapp.say("/ask a")
    assert "$ ls" in message.text and message.text.endswith("Listo.")
    world.stop_runner()
    assert whatsapp.say("/ask b") == []
    assert "$ ls" in text_of(whatsapp.wait(16))


@pytest.mark.parametrize(("given", "accepted"), [(PHONE, "541122334455"), ("5215512345678", "525512345678")])
def test_the_other_spelling_is_tried_once_and_remembered(world, whatsapp, given, accepted):
    world.configure(WHATSAPP_ALLOWED_FROM=accepted)
    whatsapp.test_recipients = {accepted}
    assert [m.to for m in whatsapp.say("/version", user=given) + whatsapp.say("/version", user=given)] == [accepted] * 2
    assert sum(given.encode() in request.body for request in whatsapp.requests) == 1


def test_someone_who_hides_their_number_is_still_themselves(whatsapp):
    assert whatsapp.say("/version", user=None, from_user_id=USER_ID) == []
    whatsapp.say("/version", from_user_id=USER_ID)
    assert whatsapp.say("/version", user=None, from_user_id=USER_ID)[0].raw["recipient"] == USER_ID


def test_a_quoted_reply_is_context(world, whatsapp):
    world.model.will("Son 17 grados.", "Sí.")
    (answer,) = whatsapp.say("/ask a")
    whatsapp.say("¿estás seguro de eso?", context={"id": f"wamid.{answer.id}"})
    assert "Son 17 grados." in world.model.prompts[-1].last
    whatsapp.document("a.txt", b"a", id="wamid.doc")
    world.model.will("Una letra.")
    whatsapp.say("¿de qué va eso?", context={"id": "wamid.doc"})
    assert "(Archivo adjunto: a.txt)" in world.model.prompts[-1].last


@pytest.mark.parametrize("how", ["known", "refused", "reported"])
def test_a_message_outside_the_window_is_held_until_they_write(world, whatsapp, how):
    whatsapp.say("/version")
    world.wait(DAY + 1 if how == "known" else 60)
    whatsapp.fail("messages", *[error(131047)] * (how == "refused"))
    for message in remind(whatsapp, "Pagar la luz"):
        assert how == "reported" and whatsapp.report_failure(message, 131047) == []
    world.wait(60)
    assert "en espera de que escriba: 1" in world.send("/outbox")
    assert text_of(whatsapp.say("/version")).count("Pagar la luz") == 1
    assert "Pagar la luz" not in text_of(whatsapp.say("/version"))


def test_the_template_is_used_and_what_it_cannot_carry_is_held(world, whatsapp):
    world.configure(WHATSAPP_TEMPLATE_NAME="aviso")
    whatsapp.say("/version")
    world.wait(DAY + 1)
    (short,) = remind(whatsapp, "**Pagar**\nla luz")
    assert (short.raw["template"]["name"], short.text) == ("aviso", "Pagar la luz")
    assert "Responde a este mensaje" in text_of(remind(whatsapp, "largo " * 300 + "fin"))
    whatsapp.fail("messages", error(132001))
    assert remind(whatsapp, "Sin plantilla") == []
    released = text_of(whatsapp.say("/version"))
    assert "largo fin" in released and "Sin plantilla" in released and "Pagar" not in released


def test_a_linked_channel_takes_what_whatsapp_cannot(world, whatsapp, telegram):
    world.configure(WHATSAPP_BRIDGE_USER_ID="42")
    whatsapp.say("/version")
    world.wait(DAY + 1)
    assert remind(whatsapp, "Pagar la luz") == []
    assert [(message.to, message.text) for message in telegram.news()] == [("42", "Pagar la luz")]


@pytest.mark.parametrize("setting", [{"WHATSAPP_TEMPLATE_NAME": "aviso"}, {"WHATSAPP_BRIDGE_USER_ID": "42"}])
def test_a_reminder_goes_around_the_window_once_and_an_approval_is_also_held(world, whatsapp, telegram, setting):
    world.configure(**setting)
    whatsapp.say("/task add en 25 horas | pagar la luz")
    assert text_of(whatsapp.wait(25 * 3600 + 1) + telegram.news()) == "⏰ Recordatorio: pagar la luz"
    assert "¿Sigo?" in text_of(remind(whatsapp, "¿Sigo?", Button(label="Sí", command="/approve 7K2")) + telegram.news())
    held, answer = whatsapp.say("/version")
    assert held.buttons == {"Sí": "/approve 7K2"} and "luz" not in held.text + answer.text


def test_another_late_failure_is_a_dead_letter(world, whatsapp):
    (message,) = whatsapp.say("/version")
    whatsapp.report_failure(message, 131026)
    assert "131026" in world.send("/outbox")


def test_a_file_that_meta_refuses_is_reported(world, whatsapp):
    (world.workspace / "a.zip").write_bytes(b"PK\0\0")
    assert "No pude enviarte `a.zip`" in text_of(whatsapp.say("/getfile a.zip"))


@pytest.mark.skipif(not specs.FOLDER, reason="needs SERVICE_SPECS_DIR")
def test_published_samples_are_accepted(world, whatsapp, caplog):
    world.configure(WHATSAPP_ALLOWED_FROM="*", HOUDI_INCOMING_QUEUE_MAX_PER_CHAT="100")
    assert {whatsapp.post(sample) for sample in specs.whatsapp_samples()} == {200}
    assert caplog.text.count("unknown shape") == 1  # The one whose sender is a placeholder.


def test_a_first_message_that_is_too_long_is_told_so(whatsapp):
    assert "demasiado largo" in text_of(whatsapp.say("a" * 100_001))


@pytest.mark.parametrize("how", ["refused", "reported"])
def test_with_no_payment_method_the_owner_is_told_elsewhere_once(world, whatsapp, telegram, how):
    for _ in range(2):
        whatsapp.fail("messages", *[error(131042)] * (how == "refused"))
        for message in whatsapp.say("/version"):
            whatsapp.report_failure(message, 131042)
    (alert,) = telegram.news()
    assert alert.to == "42" and "medio de pago" in alert.text
    assert "sin entregar: 2. → WhatsApp: error 131042, falta un medio de pago" in world.send("/doctor")
    world.send("/outbox recover")
    assert text_of(whatsapp.news()).count("Houdi") == 2


@pytest.mark.parametrize("more", [0, 3], ids=["buttons", "list"])
def test_a_title_loses_its_marks_and_not_the_question(whatsapp, more):
    whatsapp.say("/version")
    labels = ["pagar *luz*", "_gas_ ~ya~ `mi_casa`", *map(str, range(more))]
    (question,) = remind(whatsapp, "¿Cuál?", *(Button(label=label, command=f"/{n}") for n, label in enumerate(labels)))
    assert list(question.buttons)[:2] == ["pagar luz", "gas ya mi_casa"]
