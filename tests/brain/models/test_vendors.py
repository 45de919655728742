"""What each vendor's own server demands, and its own ways of saying no."""

import pytest

from houdi.models import gateway
from houdi.models.errors import ModelError
from houdi.models.messages import AssistantMessage, Request, Tool, ToolCall, ToolResult, UserMessage
from tests.support.http import Response
from tests.support.models import calls

TOOL = Tool("leer", "Lee un archivo", {"type": "object", "properties": {"ruta": {"type": "string"}}})
HELLO = UserMessage(text="hola")


@pytest.fixture
def ask(model, services_with):
    def ask(name, *messages, on_text=None, **variables):
        dialect = {"claude": "anthropic", "gemini": "gemini"}.get(name.partition("-")[0], "openai-chat")
        services = services_with(**model.variables(dialect), **variables)
        request = Request(name, "Eres Houdi.", messages or [HELLO], 500, [TOOL], on_text=on_text)
        return gateway.complete(services, request).message

    return ask


def after(message):
    return HELLO, message, *(ToolResult(call=call.id, name=call.name, text="leído") for call in message.calls)


def test_a_key_of_several_workspaces_names_the_setting_and_works_with_it(ask, model):
    model.anthropic.workspace, model.otherwise = "wrkspc_01", "Hola."
    with pytest.raises(ModelError, match="ANTHROPIC_WORKSPACE_ID") as raised:
        ask("claude-sonnet-5-5")
    assert "rechazó la clave" not in str(raised.value)
    assert ask("claude-sonnet-5-5", ANTHROPIC_WORKSPACE_ID="wrkspc_01").text == "Hola."


def test_claudes_effort_is_sent_only_when_set(ask, model):
    model.otherwise = "Hola."
    ask("claude-sonnet-5-5")
    ask("claude-sonnet-5-5", ANTHROPIC_EFFORT="Low")
    assert [prompt.body.get("output_config") for prompt in model.prompts] == [None, {"effort": "low"}]


@pytest.mark.parametrize("code", ["credit_balance_exhausted", "project_spend_limit_exceeded", None])
def test_no_credit_is_no_rate_limit(ask, model, code):
    model.will(Response({"error": {"message": "No.", "type": "insufficient_quota", "code": code}}, 429))
    with pytest.raises(ModelError, match="no tiene saldo"):
        ask("gpt-6-luna")
    assert len(model.requests) == 1


def exhausted(quota, wait):
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": wait},
    ]
    return Response({"error": {"code": 429, "message": "You exceeded your current quota", "details": details}}, 429)


def test_geminis_wait_is_obeyed(ask, model, monkeypatch):
    pauses = []
    monkeypatch.setattr("houdi.models.attempts.pause_for", lambda seconds, _: pauses.append(seconds))
    model.will(exhausted("GenerateRequestsPerMinutePerProjectPerModel", "2.5s"), "Hola.")
    assert (ask("gemini-3.8-flash").text, pauses) == ("Hola.", [2.5])

    model.will(exhausted("GenerateRequestsPerMinutePerProjectPerModel", "300s"))
    with pytest.raises(ModelError, match="Prueba de nuevo en 5 min"):
        ask("gemini-3.8-flash")


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("gemini-3.8-flash", exhausted("GenerateRequestsPerDayPerProjectPerModel-FreeTier", "3s")),
        ("llama-3.3", Response({"error": {"message": "Rate limit reached on tokens per day (TPD)"}}, 429)),
    ],
)
def test_a_spent_daily_quota_is_named_and_not_retried(ask, model, name, answer):
    model.will(answer)
    with pytest.raises(ModelError, match="cuota diaria"):
        ask(name)
    assert len(model.requests) == 1


@pytest.mark.parametrize("on_text", [None, lambda text: None], ids=["whole", "streamed"])
@pytest.mark.parametrize("name", ["deepseek-v4-pro", "anthropic/claude-sonnet-5.5", "llama-3.3"])
def test_reasoning_goes_back_as_each_server_wants_it(ask, model, name, on_text):
    model.will(calls("leer", ruta="a"), "Listo.")
    first = AssistantMessage.loads(ask(name, on_text=on_text).dumps())
    assert ask(name, *after(first), on_text=on_text).text == "Listo."
    assert len(model.prompts[1].body["messages"][2].get("reasoning_details", [])) == 2 * ("/" in name)


def test_deepseek_takes_over_calls_that_have_no_reasoning(ask, model):
    model.will("Listo.")
    foreign = AssistantMessage(calls=[ToolCall(id="1", name="leer", arguments="{}")])
    assert ask("deepseek-v4-pro", *after(foreign)).text == "Listo."


def test_a_model_that_must_reason_names_the_other_api(ask):
    with pytest.raises(ModelError, match="OPENAI_API_STYLE=responses"):
        ask("gpt-6.2-sol")


def test_a_call_that_groq_could_not_read_is_asked_for_again(ask, model):
    failed = Response({"error": {"message": "Failed to call a function.", "code": "tool_use_failed"}}, 400)
    model.will(failed, "Listo.", failed, failed)
    assert ask("llama-3.3").text == "Listo."
    with pytest.raises(ModelError, match="mal formados"):
        ask("llama-3.3")


def test_a_gateway_gives_the_reason_of_the_provider_behind_it(ask, model):
    model.will(Response({"error": {"message": "Provider returned error", "metadata": {"raw": "bad image"}}}, 400))
    with pytest.raises(ModelError, match="bad image"):
        ask("anthropic/claude-sonnet-5.5")


def counting(tokens):
    message = {"role": "assistant", "content": "Listo."}
    return Response({"choices": [{"message": message, "finish_reason": "stop"}], "usage": {"prompt_tokens": tokens}})


@pytest.mark.parametrize(
    ("words", "counted", "is_cut"),
    [(6000, 1500, True), (2600, 4096, True), (6000, 9000, False), (900, 500, False), (1500, 4096, False)],
)
def test_a_server_that_drops_what_does_not_fit_is_reported_once(model, services_with, words, counted, is_cut):
    services, model.otherwise = services_with(**model.variables()), counting(counted)
    request = Request("qwen3", "Eres Houdi.", [UserMessage(text="palabra " * words)], 500)
    notes = [gateway.complete(services, request).note for _ in range(2)]
    assert ["OLLAMA_CONTEXT_LENGTH" in note for note in notes] == [is_cut, False]
