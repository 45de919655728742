"""What a step with a model call in it may cost in time."""

import re
import subprocess
import sys
from pathlib import Path

from houdi.base.transaction import Transaction
from houdi.chats.chat import Chat, chat_key
from houdi_common.limits import models as limits
from tests.support.models import Fails

QUESTION = "cuéntame algo interesante"


def test_the_longest_step_fits_in_the_brain_function():
    template = (Path(__file__).parents[3] / "template.yaml").read_text()
    timeout = max(map(int, re.findall(r" Timeout: (\d+)", template)))
    calls = limits.TRANSCRIPTION_SECONDS + limits.EMBEDDING_SECONDS + limits.ANSWER_SECONDS
    assert limits.STRETCH_SECONDS + calls + 30 <= timeout


def test_a_cold_start_loads_no_prices_and_no_sdk():
    program = "import sys, houdi.turn.worker, houdi.app; houdi.app.catalog(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "houdi.models.gateway" in loaded
    assert not {"genai_prices", "openai", "anthropic", "google.genai"} & set(loaded)


def test_a_step_that_runs_again_does_not_call_the_model_again(world):
    world.send("/eco off")

    def after_changing_the_chat(answer):
        def respond(prompt):
            records, key = Transaction(world.ports.store), chat_key("cli:1")
            records.put(key, records.read(Chat, key))
            records.commit()
            return answer

        return respond

    world.model.will(after_changing_the_chat("Una vez."), after_changing_the_chat(Fails(401)))
    assert world.send(QUESTION).replies == ["Una vez."]
    assert "rechazó la clave" in world.send(QUESTION)
    assert len(world.model.requests) == 2


def test_a_channel_with_drafts_sees_the_answer_grow(world, monkeypatch):
    drafts = []
    monkeypatch.setattr("houdi.turn.consult.draft_writer", lambda ctx: drafts.append)
    world.model.will("Los pulpos tienen tres corazones.")

    assert world.send(QUESTION).replies == [drafts[-1]]
    assert drafts[0] == "Los pul"
