import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from houdi.chats.transaction import ChatTransaction
from houdi.features.web.profile import Interests, add_interest
from houdi.features.web.suggestions import SuggestionSettings, earliest
from tests.support.http import Response
from tests.support.world import ADMIN_ID, OWNER_ID

MINUTE, HOUR = 60, 3600


@pytest.fixture
def news(world, web):
    web.stories = [(f"Nota {n}", f"https://a.example/{n}", world.now - n * MINUTE) for n in range(1, 7)]
    world.configure(HOUDI_SUGGESTIONS_MIN_OBSERVATIONS="1")
    return web


def suggested(heard):
    return re.findall(r"\[Nota (\d)\]", heard.text)


def test_interests_are_learned_from_repeated_requests_and_suggested_after_enough_of_them(world, news):
    world.configure(HOUDI_SUGGESTIONS_MIN_OBSERVATIONS="4")
    for request in ("noticias sobre el litio", "/news Litio", "/news ajedrez"):
        world.send(request)
    status = world.send("/interests")
    assert "- litio (aprendido" in status and "- ajedrez (pedido una vez" in status and "tras 1 pedido más" in status
    assert world.wait(HOUR).replies == []

    world.send("/news")

    assert "Por tu interés en «litio»" in world.wait(10 * MINUTE)


def test_suggestions_keep_the_interval_the_cap_and_the_quiet_hours_and_never_repeat(world, news):
    world.configure(HOUDI_SUGGESTIONS_MAX_PER_DAY="2")
    world.send("/interests add litio")

    assert suggested(world.wait(10 * MINUTE)) == ["1"]
    assert suggested(world.wait(89 * MINUTE)) == []
    news.stories.append(("Nota 1", "https://otro.example/copia", world.now))
    assert suggested(world.wait(MINUTE)) == ["2"]
    assert suggested(world.wait(2 * HOUR)) == []
    assert "Hoy: 2 de 2" in world.send("/suggest status")
    assert "tope diario" in world.send("/suggest now")
    assert suggested(world.wait(13 * HOUR + 59 * MINUTE)) == []
    assert suggested(world.wait(MINUTE)) == ["3"]


def test_one_tap_stops_them_and_panic_holds_them(world, news):
    world.send("/interests add litio")
    assert "/suggest off" in world.wait(10 * MINUTE)
    world.send("/suggest off")
    world.send("/news litio")
    assert world.wait(2 * HOUR).replies == []
    world.send("/suggest on")
    world.send("/panic on")
    assert world.wait(HOUR).replies == []
    world.send("/panic off")
    assert suggested(world.wait(10 * MINUTE)) == ["2"]


def test_a_failing_service_is_tried_later_in_silence_and_lost_access_ends_them(world, news):
    world.send("/interests add litio", user=ADMIN_ID)
    news.broken["google_news"] = Response("", 503)
    assert world.wait(10 * MINUTE).replies == []
    news.broken.clear()
    assert suggested(world.wait(10 * MINUTE)) == ["1"]
    world.configure(TELEGRAM_ALLOWED_USER_IDS=str(OWNER_ID))
    assert world.wait(2 * HOUR).replies == []


def test_the_commands(world, news):
    assert "Todavía no hay intereses" in world.send("/suggest now")
    assert "Agregué «Energía solar»" in world.send('/interests add "Energía solar"')
    assert "ya estaba" in world.send("/interests add energia solar")
    world.send("agrega ajedrez a mis intereses")
    assert "«Energía solar»" in world.send("/interests suggest")
    assert "«ajedrez»" in world.send("/suggest now")
    assert "Todavía no hay" in world.send("/interests status", chat=2)
    assert "no está entre" in world.send("/interests del tenis")
    assert "Quité «Energía solar»" in world.send("/interests del energia solar")
    news.stories = news.stories[:2]
    assert "que no te haya sugerido ya" in world.send("/suggest now")
    world.send("/interests clear")
    assert "Observaciones: 0" in world.send("/interests")
    news.requests.clear()
    assert (world.wait(3 * HOUR).replies, news.requests) == ([], [])


def test_forgetting_reaches_interests(world, news):
    world.send("/interests add litio")
    world.send("/interests add ajedrez")
    if (asked := world.send("/forget litio")).pending:
        world.send(f"/approve {asked.approval}")
    status = world.send("/interests")
    assert "ajedrez" in status and "litio" not in status


def test_importing_twice_adds_once(world):
    changes = ChatTransaction(world.services)
    assert [add_interest(changes, "cli:1", "litio", 2, observations=7) for _ in range(2)] == [True, False]
    changes.commit()
    assert "- litio (aprendido, peso 2)\n\nObservaciones: 7" in world.send("/interests")


@pytest.mark.parametrize(
    ("quiet", "moment", "allowed"),
    [
        ("22-8", "2027-03-10T21:59", "2027-03-10T21:59"),
        ("22-8", "2027-03-10T22:00", "2027-03-11T08:00"),
        ("22-8", "2027-04-03T23:30", "2027-04-04T08:00"),
        ("13:30 a 15:00", "2027-03-10T14:00", "2027-03-10T15:00"),
        ("0-0", "2027-03-10T03:00", "2027-03-10T03:00"),
    ],
)
def test_quiet_hours_are_the_persons_own(quiet, moment, allowed):
    zone = ZoneInfo("America/Santiago")
    start, end = (datetime.fromisoformat(wall).replace(tzinfo=zone).timestamp() for wall in (moment, allowed))
    assert earliest(SuggestionSettings(houdi_suggestions_quiet_hours=quiet), Interests(), start, zone) == end


def test_a_keyword_removes_the_topics_that_have_it(world):
    for topic in ("política argentina", "política chilena", "litio"):
        world.send(f"/interests add {topic}")
    assert "«política argentina», «política chilena»" in world.send("/interests del politica")
    left = world.send("/interests")
    assert "litio" in left and "política" not in left
