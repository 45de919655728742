"""One question at a time: a bare answer goes to what was last asked, and a doubtful one does nothing."""

import pytest

from tests.support.chats import text_of
from tests.support.models import Says, calls, runs
from tests.support.telegram import BOT_ID, FakeTelegram, error

DOUBT = "No sé si eso era por esta aprobación"


@pytest.fixture
def doomed(world):
    (file := world.workspace / "a.txt").touch()
    return file


@pytest.fixture
def telegram(world):
    with FakeTelegram() as fake:
        yield fake.attach(world)


def replying_to(shown):
    return {"reply_to_message": {"from": {"id": BOT_ID, "is_bot": True}, "text": shown.text}}


@pytest.mark.both_backends
@pytest.mark.parametrize("answer", ["sí", "no", "👍"])
def test_an_answer_to_the_models_question_leaves_an_older_approval_alone(world, doomed, answer):
    approval = world.send("/workspace rm a.txt").approval
    world.model.will("Se puede con cron. ¿Quieres que te explique cómo?", "Vale.")
    world.send("/ask se puede automatizar")
    assert world.send(answer).replies == ["Vale."]
    assert doomed.exists()
    world.send(f"/approve {approval}")
    assert not doomed.exists()


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("Si quieres, te lo detallo.", "sí"),
        ("Puedo darte un ejemplo.", "sí"),
        ("Quedo atento por si te hace falta un ejemplo.", "sí"),
        ("Necesitas un ejemplo", "sí"),
        ("Son las tres.", "ok"),
        ("Listo.", "👍"),
    ],
)
def test_an_answer_that_could_mean_two_things_is_asked_about(world, doomed, said, answer):
    world.send("/workspace rm a.txt")
    world.model.will(said)
    world.send("/ask otra cosa")
    heard = world.send(answer)
    assert DOUBT in heard and "a.txt" in heard and doomed.exists()
    world.send(answer)
    assert not doomed.exists()


def test_a_yes_still_approves_when_nothing_else_was_asked(world, doomed):
    world.send("/workspace rm a.txt")
    world.model.will("Borra ese archivo.")
    world.send("¿y eso para qué sirve?")
    world.send("sí")
    assert not doomed.exists()


def test_a_second_yes_does_not_fall_through_to_an_older_approval(world, doomed):
    world.send("/workspace rm a.txt")
    world.send(f"/approve {world.send('/exec touch b').approval}")
    assert DOUBT in world.send("sí") and doomed.exists()


def test_a_no_to_the_routers_question_denies_nothing(world, doomed):
    approval = world.send("/workspace rm a.txt").approval
    assert "¿Qué te recuerdo?" in world.send("recordame mañana a las 10")
    assert "lo dejo" in world.send("no")
    assert approval in world.send("/approvals")


def test_a_thumb_after_a_reminder_approves_nothing(world, doomed):
    world.send("recordame en 1 minuto tomar agua")
    world.send("/workspace rm a.txt")
    assert "tomar agua" in world.wait(61)
    assert DOUBT in world.send("👍") and doomed.exists()


def test_an_approval_that_arrives_while_the_model_waits_for_an_answer_is_not_given_by_it(world, doomed):
    world.model.will(runs("sleep 0"), "¿Te lo resumo?", runs("rm a.txt"))
    world.stop_runner()
    world.send("/ask limpia")
    world.send("/ask qué es cron")
    world.start_runner()
    assert "Necesito tu aprobación" in world.wait(0)
    assert DOUBT in world.send("sí") and doomed.exists()


def test_a_question_in_the_words_before_a_plan_is_the_plans_own(world, doomed):
    world.model.will(Says("¿Lo borro?", runs("rm a.txt").calls), "Listo.")
    world.send("/ask limpia")
    world.send("dale")
    assert not doomed.exists()


def test_a_number_answers_the_model_and_not_an_earlier_choice(world):
    world.send("recordame mañana a las 9 pagar la luz")
    world.send("recordame mañana a las 10 pagar el gas")
    world.model.will(runs("sleep 0"), "¿Cuántas copias guardo?", "Dos, entonces.")
    world.stop_runner()
    world.send("/ask prepara el respaldo")
    assert "Dime cuál" in world.send("borra el recordatorio de pagar")
    world.start_runner()
    world.wait(0)
    assert world.send("2").replies == ["Dos, entonces."]
    assert "pagar el gas" in world.send("/task list")


def test_a_reply_answers_the_message_that_it_quotes(world, telegram, doomed):
    (first,) = telegram.say("/workspace rm a.txt")
    (second,) = telegram.say("/exec touch b")
    world.model.will("¿Te explico cómo?", "Así.")
    (question,) = telegram.say("/ask se puede")
    telegram.say("no", **replying_to(second))
    assert text_of(telegram.say("sí", **replying_to(question))) == "Así." and doomed.exists()
    assert "ya fue rechazada" in text_of(telegram.say("sí", **replying_to(second))) and doomed.exists()
    telegram.say("👍", **replying_to(first))
    assert list(world.workspace.iterdir()) == []


def test_a_reply_to_a_choice_chooses_and_a_reply_to_anything_else_does_not(world, telegram):
    (receipt,) = telegram.say("recordame mañana a las 9 pagar la luz")
    telegram.say("recordame mañana a las 10 pagar el gas")
    telegram.say("borra el recordatorio de pagar")
    world.model.will("¿Dos qué?")
    assert text_of(telegram.say("2", **replying_to(receipt))) == "¿Dos qué?"
    (choice,) = telegram.say("borra el recordatorio de pagar")
    telegram.say("2", **replying_to(choice))
    assert "pagar el gas" not in text_of(telegram.say("/task list"))


def test_a_plan_that_was_never_delivered_is_not_approved(world, telegram, doomed):
    telegram.fail("sendMessage", error(502, "Bad Gateway"))
    assert telegram.say("/workspace rm a.txt") == []
    telegram.say("sí")
    assert doomed.exists()


def test_a_yes_answers_a_notice_that_asks(world):
    world.model.will(calls("add_task", when="en 1 hora", title="/exec echo puntual", execute=True), "Listo.")
    world.send("/ask prográmalo")
    assert "¿La ejecuto ahora?" in world.wait(2 * 86_400)
    assert "\npuntual\n" in world.send("sí").text + world.wait(0).text
