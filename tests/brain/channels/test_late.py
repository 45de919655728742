"""Late, never lost: outages, backlogs and a clock that was wrong."""

import pytest

from houdi.chats import clock
from tests.support.chats import text_of
from tests.support.telegram import error

DOWN = error(502, "Bad Gateway")


def choke_on(telegram, word):
    respond = telegram.respond
    telegram.respond = lambda request: DOWN if word.encode() in request.body else respond(request)
    return lambda: setattr(telegram, "respond", respond)


@pytest.mark.both_backends
@pytest.mark.slow
def test_reminders_outlive_an_outage_of_a_day_in_order_and_say_that_they_are_late(telegram):
    telegram.say("/task add en 1 minuto | primero")
    telegram.say("/task add en 2 minutos | segundo")
    recover = choke_on(telegram, "chat_id")
    for seconds in (61, 60, 5, 10, 30, 60, 60, 3_600, 86_400):
        assert telegram.wait(seconds) == []
    recover()
    first, second = telegram.wait(60)
    assert "primero" in first.text and "segundo" in second.text and "Hecho" in first.buttons
    assert all(shown.text.startswith("Llega con ") and "de retraso" in shown.text for shown in (first, second))


def test_a_new_message_retries_at_once(telegram):
    recover = choke_on(telegram, "chat_id")
    telegram.say("/version")
    for seconds in (2, 3, 5, 15, 30):
        telegram.wait(seconds)
    recover()
    first, second = telegram.say("/task list")
    assert first.text.startswith("Houdi ") and "retraso" not in second.text


def test_a_wait_that_the_channel_asked_for_is_kept(telegram):
    telegram.fail("sendMessage", error(429, "Too Many Requests", retry_after=30))
    assert telegram.say("/version") == telegram.say("/task list") == []
    assert len(telegram.wait(30)) == 2


def test_replies_that_the_channel_chokes_on_do_not_hold_the_rest(world, telegram):
    choke_on(telegram, "veneno")
    world.model.will("veneno uno", "veneno dos")
    telegram.say("/ask uno")
    telegram.say("/ask dos")
    shown = telegram.say("/version") + telegram.wait(5) + telegram.wait(15)
    assert text_of(shown).startswith("Houdi ")
    for _ in range(12):
        assert len(telegram.say("/version")) == 1
    assert "Pendientes: 0, fallidas: 2" in text_of(telegram.say("/outbox"))


def test_houdis_own_backlog_refuses_nobody(world):
    world.configure(HOUDI_INCOMING_QUEUE_MAX_TOTAL="4")
    for number in range(6):
        world.send(f"/task add en 1 hora | aviso {number}")
    world.now += 7_200
    clock.sweep(world.services)
    world.post("/task list")
    assert "Houdi " in world.send("/version")


@pytest.mark.both_backends
def test_what_repeats_is_scheduled_again_when_the_clock_is_set_back(world):
    world.send("/task add todos los días a las 20 | regar")
    assert "regar" in world.wait(365 * 86_400)
    assert world.wait(60 - 365 * 86_400).replies == []
    assert "Recordatorio: regar" in world.wait(6 * 3_600)
