"""The index stands in for the features, so that a message imports only those that it uses."""

import subprocess
import sys
from dataclasses import fields
from inspect import isfunction

import pytest

from houdi import app
from houdi.actions.action import Action
from houdi.actions.feature import Feature
from houdi.actions.indexing import index_of

ONE_MESSAGE = """
import os, sys
from houdi import app
from houdi.chats.transaction import Wake
from houdi.turn.worker import work
from houdi_common.backends import open_ports
from houdi_common.settings import Settings

settings, clock = Settings(os.environ), lambda: float(sys.argv[2])
assert work(app.build(settings, open_ports(settings, clock), clock), Wake.loads(sys.argv[1]))["steps"]
print(*sys.modules)
"""
HEARD_BESIDE_A_REMINDER = {"routines.routine", "watches.phrases", "incidents.phrases", "workspace.paths"}
"""The router must also ask whether the sentence names a routine, a watch or a silence."""


def test_the_index_is_current():
    is_current = app.INDEX.read_text(encoding="utf-8") == index_of(app.catalog().features)
    assert is_current, "run scripts/references.py"


def test_every_action_reads_the_same_through_the_index():
    real, indexed = app.catalog().actions, app.indexed_catalog().actions
    assert list(real) == list(indexed)
    for name, action in real.items():
        for field in (*(field.name for field in fields(Action)), "schema"):
            declared, told = getattr(action, field), getattr(indexed[name], field)
            if isfunction(declared):
                assert callable(told), (name, field)
            else:
                assert told == (list(declared) if declared and isinstance(declared, tuple) else declared), (name, field)


def test_a_handler_that_has_no_address_is_refused(monkeypatch):
    event, _ = app.catalog().events["message"]
    feature = Feature(name="nameless", events={event: lambda step, event: None})
    monkeypatch.setattr(app, "FEATURE", feature, raising=False)
    with pytest.raises(ValueError, match="at the top of a module"):
        index_of([feature])


@pytest.mark.parametrize(
    ("text", "answer", "used"),
    [
        ("/status", "Modelo:", {"admin"}),
        ("/task list", "No tienes", {"tasks"}),
        ("recordame mañana a las 10 pagar expensas", "pagar expensas", {"tasks"}),
    ],
)
def test_a_message_imports_only_the_features_that_it_uses(world, text, answer, used):
    world.post(text)
    wake = world.ports.queue("inbox.fifo").receive().body
    program = [sys.executable, "-c", ONE_MESSAGE, wake, str(world.now)]
    loaded = subprocess.run(program, env=world.variables, capture_output=True, text=True, check=True).stdout.split()
    assert answer in world.heard().text
    assert "houdi.turn.prompt" not in loaded
    modules = {name.removeprefix("houdi.features.") for name in loaded if name.startswith("houdi.features.")}
    if not text.startswith("/"):
        modules -= HEARD_BESIDE_A_REMINDER
    assert {name.partition(".")[0] for name in modules if "." in name} == used
