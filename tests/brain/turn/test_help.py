"""Help that helps."""

import re
from datetime import UTC, datetime

import pytest

from houdi import app
from houdi.router.router import Router, Situation

TIPS = app.catalog().all(lambda feature: feature.tips)


def test_help_is_one_phone_screen_and_each_topic_leads_to_its_commands(world):
    (screen,) = world.send("/help").replies
    assert len(screen) < 900 and len(screen.splitlines()) <= 20 and "/intent" not in screen
    topics = re.findall(r"\*\*(\w+):\*\*", screen)
    assert len(topics) >= 7
    for topic in topics:
        assert world.send(f"/help {topic}").text.startswith("- `/")


@pytest.mark.parametrize("tip", TIPS, ids=lambda tip: tip.text)
def test_every_tip_works_with_no_model_for_whoever_is_shown_it(tip):
    catalog = app.catalog()
    if command := catalog.parse_command(tip.text):
        action = catalog.actions[command.action]
    else:
        (heard,) = Router(catalog).route(tip.text, Situation(datetime(2027, 3, 10, 14, tzinfo=UTC))).calls
        action = heard.action
    assert action.role <= tip.role


@pytest.mark.parametrize("text", ["/var está casi lleno, qué opinás", "/tmp se llenó otra vez", "/home"])
def test_a_sentence_that_starts_with_a_top_level_folder_is_a_sentence(world, text):
    world.model.will("Veamos.")
    assert world.send(text).replies == ["Veamos."]
    assert "¿Quisiste decir /status?" in world.send("/statsu del equipo")


@pytest.mark.parametrize(
    ("text", "time"),
    [("avisame también media hora antes", "9:30"), ("y recuérdamelo 15 minutos antes también", "9:45")],
)
def test_a_second_reminder_before_the_first(world, text, time):
    world.send("recordame mañana a las 10 ir al dentista")
    assert time in world.send(text)
    listed = world.send("/task list").text
    assert listed.count("ir al dentista") == 2 and time in listed and "10:00" in listed
