"""The adapters against a server that we did not write. Opt-in: `scripts/llama-server FOLDER`."""

import os
import subprocess
from dataclasses import replace

import httpx
import pytest

from houdi.models import gateway
from houdi.models.errors import ModelError
from houdi.models.messages import AssistantMessage, Request, Tool, ToolCall, ToolResult, UserMessage
from tests.support.processes import free_port
from tests.support.waiting import eventually

pytestmark = pytest.mark.skipif("LLAMA_MODEL" not in os.environ, reason="run scripts/llama-server")

QUESTION = UserMessage(text="What is the capital of France?")
REQUEST = Request("smollm", "You are a helpful assistant.", [QUESTION], 24)
KEY = "llama-test-key"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} --alias smollm --api-key {KEY} --jinja --temp 0 -c 8192 -np 1 -t 1"
    with (tmp_path_factory.mktemp("llama") / "log").open("w") as log:
        command = [os.environ["LLAMA_SERVER"], "--model", os.environ["LLAMA_MODEL"], *options.split()]
        process = subprocess.Popen(command, stdout=log, stderr=log)
    url = f"http://127.0.0.1:{port}"

    def is_ready():
        assert process.poll() is None, f"see {log.name}"
        try:
            return httpx.get(f"{url}/health", trust_env=False).status_code == 200
        except httpx.TransportError:
            return False

    try:
        eventually(is_ready, 120)
        yield url
    finally:
        process.kill()
        process.wait()


@pytest.fixture(params=["chat", "responses", "messages"])
def connect(request, server, services_with):
    def with_key(key=KEY):
        if request.param == "messages":
            return services_with(ANTHROPIC_BASE_URL=server, ANTHROPIC_API_KEY=key, ANTHROPIC_MODEL="smollm")
        return services_with(
            OPENAI_BASE_URL=f"{server}/v1", OPENAI_API_KEY=key, OPENAI_MODEL="smollm", OPENAI_API_STYLE=request.param
        )

    return with_key


@pytest.mark.parametrize("streamed", [False, True])
def test_it_answers_and_takes_its_own_answer_back(connect, streamed):
    services, drafts = connect(), []
    first = gateway.complete(services, replace(REQUEST, on_text=drafts.append if streamed else None))
    more = [QUESTION, first.message, UserMessage(text="And what is the capital of Italy?")]
    second = gateway.complete(services, replace(REQUEST, messages=more))

    assert "Paris" in first.message.text
    assert "Rome" in second.message.text
    assert 0 < first.usage.input_tokens < second.usage.input_tokens
    assert 0 < first.usage.output_tokens <= 24
    if streamed:
        assert len(drafts) > 2
        assert drafts[-1] == first.message.text


def test_it_accepts_tools_and_a_history_of_calls(connect):
    tool = Tool("capital", "Finds a capital", {"type": "object", "properties": {"country": {"type": "string"}}})
    called = AssistantMessage(calls=[ToolCall(id="x", name="capital", arguments='{"country": "France"}')])
    messages = [QUESTION, called, ToolResult(call="x", name="capital", text="Paris")]

    plain = gateway.complete(connect(), REQUEST)
    answer = gateway.complete(connect(), replace(REQUEST, messages=messages, tools=[tool], must_answer=True))

    assert answer.message.text.strip()
    assert answer.usage.input_tokens > plain.usage.input_tokens


def test_a_wrong_key_is_named(connect):
    with pytest.raises(ModelError, match="rechazó la clave"):
        gateway.complete(connect("another-key"), REQUEST)
