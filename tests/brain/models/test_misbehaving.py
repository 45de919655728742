"""Real models misbehave, and none of it reaches the person or poisons the chat."""

import json
import socket
import threading

import pytest

from houdi.chats.events import URGENT
from houdi.chats.transaction import Wake
from houdi.models.mending import draft, mended
from houdi.models.messages import Answer, AssistantMessage, Request, Tool, Usage
from houdi.turn import worker
from houdi_common.ports import INBOX
from tests.support.chats import PNG, text_of
from tests.support.http import Response
from tests.support.models import DIALECTS, Fails, runs
from tests.support.telegram import FakeTelegram

ARGUMENTS = '{"explanation": "Miro.", "commands": ["echo corrió"]}'
CALL = f'{{"name": "run_commands", "arguments": {ARGUMENTS}}}'


def mend(text):
    request = Request("m", "", [], 100, tools=[Tool("run_commands", "", {})])
    return mended(Answer(AssistantMessage(text=text), Usage()), request)


@pytest.mark.parametrize(
    "text",
    [
        CALL,
        f"[{CALL}]",
        f"```json\n{CALL}\n```",
        f"<tool_call>\n{CALL}\n</tool_call>",
        f"<tool_call>{CALL}",
        f"[TOOL_CALLS][{CALL}]",
        f"Hay que mirar.</think>{CALL}",
        "<|python_tag|>" + CALL.replace('"arguments"', '"parameters"'),
        f'{{"type": "function", "function": {CALL}}}',
        f'{{"tool_calls": [{{"type": "function", "function": {CALL}}}]}}',
        f"<function=run_commands>{ARGUMENTS}</function>",
        "<tool_call><function=run_commands><parameter=explanation>\nMiro.\n</parameter></function></tool_call>",
    ],
)
def test_a_call_written_as_text_is_a_call(text):
    message = mend(text).message
    assert (message.text, [(c.name, c.parsed["explanation"]) for c in message.calls]) == (
        "",
        [("run_commands", "Miro.")],
    )
    assert draft(text) == ""


@pytest.mark.parametrize(
    ("text", "shown", "calls", "ending"),
    [
        (f"Lo miro: {CALL}", "Lo miro:", 1, "complete"),
        ('run_commands(explanation="Miro.", commands=["ls"])', "", 0, "malformed"),
        ('```tool_code\nprint(default_api.run_commands(commands=["ls"]))\n```', "", 0, "malformed"),
        ("Hola.<|im_end|>\n", "Hola.", 0, "complete"),
    ],
)
def test_what_was_meant_for_the_server_is_not_shown(text, shown, calls, ending):
    answer = mend(text)
    assert (answer.message.text, len(answer.message.calls), answer.ending) == (shown, calls, ending)


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "Ana", "arguments": {"a": 1}}',
        "La etiqueta `</think>` cierra el razonamiento, y `<tool_call>` abre una llamada.",
        f"Se escribe así:\n```json\n{CALL}\n```\nY el servidor la lee.",
    ],
)
def test_talk_about_such_things_is_left_alone(text):
    assert mend(text) == Answer(AssistantMessage(text=text), Usage())


@pytest.mark.parametrize("dialect", DIALECTS)
def test_leaked_reasoning_and_written_calls_are_never_shown_or_stored(world, dialect):
    world.configure(**world.model.variables(dialect))
    broken = f"<tool_call>{CALL[:-9]}"
    world.model.will(broken, f"<tool_call>{CALL}</tool_call>", "Quiere un saludo corto.</think>Hola.", "Bien.")
    heard = world.send("/ask algo")
    assert heard.replies[-1] == "Hola." and "tool_call" not in heard
    assert "corrió" in world.model.prompts[-1].last
    world.send("/ask más")
    sent = json.dumps(world.model.prompts[-1].body)
    assert "saludo corto" not in sent and "<tool_call>" not in sent


def test_a_written_call_passes_the_gate(world):
    world.model.will(CALL.replace("echo corrió", "touch a"))
    assert world.send("/ask algo").status == "waiting"


def fits(chars, words):
    def answer(prompt):
        return Fails(400, words) if sum(len(text) for _, text in prompt.messages) > chars else "Cabe."

    return answer


@pytest.mark.parametrize(
    "words",
    [
        "context_length_exceeded",
        "exceed_context_size_error",
        "prompt is too long: 9000 tokens > 8192 maximum",
        "The input token count (9000) exceeds the maximum number of tokens allowed (8192).",
    ],
)
def test_an_overflow_is_answered_in_the_same_turn_with_less_history(world, words):
    world.model.otherwise = fits(6_000, words)
    for number in range(5):
        assert world.send(f"/ask mensaje{number} " + "x" * 1_300).replies == ["Cabe."]
    assert len(world.model.prompts) == 6, "it was refused once, and remembered"
    assert "mensaje0" not in str(world.model.prompts[-1].messages)


def test_a_result_that_overflows_is_cut_and_a_message_that_does_is_named(world):
    world.model.otherwise = fits(6_000, "context_length_exceeded")
    world.model.will(runs("seq 3000"))
    assert world.send("/ask cuenta").replies[-1] == "Cabe."
    heard = world.send("/ask " + "palabra " * 2_000)
    assert heard.status == "failed" and "Tu mensaje no cabe" in heard
    assert world.send("/ask hola").replies == ["Cabe."]


@pytest.mark.parametrize(
    "refusal",
    [
        Fails(400, "unknown variant `image_url`, expected `text`"),
        Fails(404, "No endpoints found that support image input"),
        Fails(500, "image input is not supported - hint: you may need to provide the mmproj"),
    ],
)
def test_a_model_that_takes_no_images_answers_without_them(world, refusal):
    with FakeTelegram() as telegram:
        telegram.attach(world, TELEGRAM_DRAFTS="false")
        world.model.will("Un punto.")
        telegram.photo(PNG, "¿qué ves?")
        world.model.otherwise = lambda prompt: refusal if prompt.images else "Sigo aquí."
        assert text_of(telegram.say("/ask hola")) == "Sigo aquí."
        assert "no aceptó la imagen" in text_of(telegram.photo(PNG, "¿y aquí?"))
        assert "una imagen que no puedes ver" in world.model.prompts[-1].last


def test_an_endless_answer_is_cut(world):
    world.model.will("palabra " * 60_000, "Bien.")
    heard = world.send("/ask algo")
    assert heard.status == "done" and "se cortó por su largo" in heard and len(heard.text) > 70_000
    assert world.send("/ask más").replies == ["Bien."]


def test_an_absurd_count_of_tokens_costs_no_more_than_the_call_could_have(world):
    usage = {"prompt_tokens": 10**30, "completion_tokens": 10**30}
    world.model.will(Response({"choices": [{"message": {"content": "Uno."}}], "usage": usage}), "Dos.")
    assert [world.send("/ask algo").replies for _ in range(2)] == [["Uno."], ["Dos."]]


class Stalling:
    """A server that reads a request, does `then`, and sends `drip` over and over until its client hangs up."""

    def __init__(self, then=lambda: None, drip=b""):
        self.listener, self.hung_up = socket.create_server(("127.0.0.1", 0)), threading.Event()
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._serve, args=(then, drip), daemon=True).start()

    def _serve(self, then, drip):
        with self.listener, self.listener.accept()[0] as client:
            client.recv(1)
            then()
            client.settimeout(0.05)
            client.sendall(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n" if drip else b"")
            while not self.hung_up.is_set():
                try:
                    client.sendall(drip)
                    if not client.recv(65_536):
                        self.hung_up.set()
                except TimeoutError:
                    continue
                except ConnectionError:
                    self.hung_up.set()

    def variables(self, model, dialect):
        return {name: value.replace(model.url, self.url) for name, value in model.variables(dialect).items()}


@pytest.mark.parametrize(
    ("dialect", "order"), [("openai-chat", "/stop"), ("anthropic", "/stop"), ("gemini", "/panic on")]
)
def test_a_stop_closes_the_request(world, dialect, order):
    def stop():
        world.post(order)
        worker.work(world.services, Wake(chat="cli:1", lane=URGENT, upto=2**63))

    server = Stalling(stop)
    world.configure(**server.variables(world.model, dialect), HOUDI_MODEL_TIMEOUT_SECONDS="60")
    world.post("/ask algo largo")
    world.drain(INBOX)
    assert server.hung_up.wait(30)
    heard = world.heard()
    assert "Cancelado" in heard and "tardó demasiado" not in heard


def test_a_stream_of_reasoning_alone_is_closed_at_the_timeout(world):
    server = Stalling(drip=b'data: {"choices": [{"delta": {"reasoning_content": "mmm"}}]}\n\n')
    with FakeTelegram() as telegram:
        telegram.attach(world, **server.variables(world.model, "openai-chat"), HOUDI_MODEL_TIMEOUT_SECONDS="1")
        assert "tardó demasiado" in text_of(telegram.say("/ask algo"))
    assert server.hung_up.wait(30)
