"""Each real SDK against its strict fake, whole and streamed."""

import json
import re
import threading
from dataclasses import replace

import pytest

from houdi.models import gateway
from houdi.models.budget import USAGE
from houdi.models.errors import ModelError
from houdi.models.messages import AssistantMessage, Image, Request, Tool, ToolResult, Usage, UserMessage
from houdi.models.providers import default_model
from houdi_common.settings import Settings
from tests.support.http import HANG_UP, Response
from tests.support.models import DIALECTS, Fails, Says
from tests.support.processes import free_port

TOOL = Tool("leer", "Lee un archivo", {"type": "object", "properties": {"ruta": {"type": "string"}}})
HELLO = UserMessage(text="hola")
TWO_CALLS = Says("Leo los dos.", [("leer", {"ruta": "año.txt"}), ("leer", {"ruta": "b.txt"})])
LONG = "Una respuesta más larga que un fragmento, con eñes."
HTML = Response("<html><body>Bad Gateway</body></html>", 200, {"Content-Type": "text/html"})


def request_for(services, *messages, **options):
    return Request(default_model(services.settings), "Eres Houdi.", messages or [HELLO], 500, [TOOL], **options)


def results_of(message):
    return [ToolResult(call=call.id, name=call.name, text=f"texto de {call.parsed['ruta']}") for call in message.calls]


@pytest.fixture(params=DIALECTS)
def dialect(request):
    return request.param


@pytest.fixture
def services(dialect, model, services_with):
    return services_with(**model.variables(dialect))


@pytest.fixture(params=["whole", "streamed"])
def ask(request, services):
    on_text = (lambda text: None) if request.param == "streamed" else None
    return lambda *messages, **changes: gateway.complete(
        services, replace(request_for(services, *messages, on_text=on_text), **changes)
    )


def test_parallel_calls_go_out_and_their_results_come_back_in_order(ask, model):
    model.will(TWO_CALLS, "Listo.")
    first = ask()
    second = ask(HELLO, first.message, *reversed(results_of(first.message)))

    assert first.message.text == "Leo los dos."
    assert [(call.name, call.parsed) for call in first.message.calls] == TWO_CALLS.calls
    assert model.prompts[1].messages[-2:] == [("tool", "texto de año.txt"), ("tool", "texto de b.txt")]
    assert second.message.text == "Listo."
    assert second.usage == Usage(input_tokens=1000, cached_tokens=400, output_tokens=50)


def test_reasoning_and_signatures_are_stored_and_replayed_verbatim(ask, model, dialect):
    name = {"model": "deepseek-reasoner"} if dialect == "openai-chat" else {}
    field = {"openai-chat": "reasoning_content", "openai-responses": "encrypted_content", "anthropic": "signature"}
    model.will(TWO_CALLS, "Listo.")
    stored = AssistantMessage.loads(ask(**name).message.dumps())
    ask(HELLO, stored, *results_of(stored), **name)

    (kept,) = re.findall(rf'"{field.get(dialect, "thought_signature")}": "([^"]{{16,}})"', json.dumps(stored.pack()))
    assert f'"{kept}"' in json.dumps(model.prompts[1].body)


def test_an_image_arrives_intact_and_a_lost_one_is_mentioned(ask, model, services):
    picture = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
    services.blobs.put("tmp/foto", picture)
    images = [Image(blob=name, media_type="image/png") for name in ("tmp/foto", "tmp/vencida")]
    model.will("Un gato.")
    ask(UserMessage(text="¿qué es?", images=images))

    assert model.prompts[0].images == [picture]
    assert model.prompts[0].last == "¿qué es?\n(una imagen ya no está disponible)"


@pytest.mark.slow
def test_history_cut_at_every_point_is_accepted(model, services, services_with):
    """It holds every provider's answers, and loses any start and any end."""
    history = []
    for author in (services_with(**model.variables(dialect)) for dialect in DIALECTS):
        model.will(TWO_CALLS)
        history.append(HELLO)
        calling = gateway.complete(author, request_for(author, *history)).message
        history += [calling, *results_of(calling)]
    model.otherwise = "Sigo aquí."
    history.append(gateway.complete(services, request_for(services, *history)).message)
    cuts = [history[start:end] for start in range(len(history)) for end in range(start, len(history) + 1)]

    answers = [gateway.complete(services, request_for(services, *cut, UserMessage(text="¿y?"))) for cut in cuts]

    assert [answer.message.text for answer in answers] == ["Sigo aquí."] * 170


BAD = {
    "429": ([Fails(429)] * 3, "rate", "limitando las solicitudes"),
    "long wait": ([Fails(429, headers={"Retry-After": "60"})], "rate", "error 429"),
    "no credit": ([Fails(429, "insufficient_quota")], "credit", "no tiene saldo"),
    "wrong key": ([Fails(401)], "key", "rechazó la clave"),
    "overloaded": ([Fails(529)] * 3, "down", "error 529"),
    "proxy page": ([replace(HTML, status=502)] * 3, "down", "error 502"),
    "hangs up": ([HANG_UP] * 3, "down", "No pude conectar"),
    "empty": ([Says("")] * 2, "empty", "respuesta vacía"),
    "blank": ([Says(" \n")] * 2, "empty", "respuesta vacía"),
    "refused": ([Says(ending="refused")], "refused", "se negó"),
    "cut": ([Says(ending="cut")], "cut", "límite de salida"),
    "cut call": ([replace(TWO_CALLS, ending="cut")], "cut", "límite de salida"),
}


@pytest.mark.parametrize(("answers", "cause", "words"), BAD.values(), ids=BAD)
def test_a_bad_answer_names_its_cause_and_the_next_request_works(ask, model, answers, cause, words):
    model.will(*answers, "Ahora sí.")
    with pytest.raises(ModelError, match=words) as raised:
        ask()

    assert raised.value.cause == cause
    assert ask().message.text == "Ahora sí."


@pytest.mark.parametrize("answer", [HTML, Response("<html>"), Response([1])], ids=["html", "mislabelled", "list"])
def test_what_is_not_the_api_points_at_the_address(ask, model, answer):
    model.otherwise = answer
    with pytest.raises(ModelError, match=r"No entendí la respuesta.*_BASE_URL"):
        ask()


def test_an_unknown_model_is_named(ask, services):
    name = default_model(services.settings) + "-inexistente"
    with pytest.raises(ModelError, match=f"no conoce el modelo `{name}`"):
        ask(model=name)


@pytest.mark.parametrize(
    ("suffix", "words"), [("_API_KEY", "rechazó la clave.*_API_KEY"), ("_BASE_URL", "No pude conectar.*_BASE_URL")]
)
def test_a_wrong_key_or_address_names_its_variable(model, dialect, services_with, suffix, words):
    wrong = f"http://127.0.0.1:{free_port()}"
    variables = {name: wrong if v and name.endswith(suffix) else v for name, v in model.variables(dialect).items()}
    services = services_with(**variables)
    with pytest.raises(ModelError, match=words):
        gateway.complete(services, request_for(services))


@pytest.mark.parametrize("dialect", ["anthropic", "gemini"])
def test_calls_that_the_provider_found_malformed_are_not_run(ask, model):
    model.will(*[replace(TWO_CALLS, ending="malformed")] * 2)
    with pytest.raises(ModelError, match="argumentos mal formados"):
        ask()


def test_a_passing_error_is_retried(ask, model):
    model.will(Fails(503), Fails(429, headers={"Retry-After": "0"}), "Al fin.")
    assert ask().message.text == "Al fin."


def test_pauses_between_retries_double_and_vary(model, services_with, monkeypatch):
    services, pauses = services_with(**model.variables(), HOUDI_TRANSIENT_RETRY_BASE_MS="400"), []
    monkeypatch.setattr("houdi.models.attempts.pause_for", lambda seconds, _: pauses.append(seconds))
    for _ in range(2):
        model.will(Fails(500), Fails(500), "Al fin.")
        gateway.complete(services, request_for(services))

    assert all(0.2 <= pause <= 0.6 for pause in pauses[::2])
    assert all(0.4 <= pause <= 1.2 for pause in pauses[1::2])
    assert len(set(pauses)) == 4


def test_a_call_that_outlasts_the_whole_limit_is_abandoned(model, services_with, monkeypatch):
    services, release = services_with(**model.variables()), threading.Event()
    model.will("Hola.", lambda prompt: release.wait(60) and "Tarde.")
    gateway.complete(services, request_for(services))
    monkeypatch.setattr("houdi_common.limits.models.ANSWER_SECONDS", 0.3)
    before = USAGE.of_today(services)["spent"]
    with pytest.raises(ModelError, match="tardó demasiado"):
        gateway.complete(services, request_for(services))
    release.set()

    assert USAGE.of_today(services)["held"] == USAGE.of_today(services)["spent"] > before


def test_a_streamed_answer_is_shown_as_it_grows(services, model):
    drafts = []
    model.will(LONG)
    answer = gateway.complete(services, request_for(services, on_text=drafts.append))

    assert drafts[:2] == [LONG[:7], LONG[:14]]
    assert drafts[-1] == answer.message.text == LONG


@pytest.mark.parametrize(("streaming", "requests"), [("ignored", 2), ("refused", 3), ("broken", 4)])
def test_a_server_that_cannot_stream_still_answers(services, model, streaming, requests):
    model.streaming, model.otherwise = streaming, LONG
    answers = [gateway.complete(services, request_for(services, on_text=lambda text: None)) for _ in range(2)]

    assert [answer.message.text for answer in answers] == [LONG, LONG]
    assert len(model.requests) == requests


def test_a_draft_that_fails_does_not_lose_the_answer(services, model):
    model.will(LONG)
    assert gateway.complete(services, request_for(services, on_text=lambda text: 1 / 0)).message.text == LONG


@pytest.mark.parametrize("dialect", ["gemini"])
def test_gemini_is_asked_on_the_version_that_has_tools_and_aliases(ask, model):
    model.otherwise = "Hola."
    ask(model="gemini-flash-latest")
    ask()
    assert [request.path.split("/")[1] for request in model.requests] == ["v1beta", "v1beta"]


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, None),
        ({"GEMINI_API_KEY": "g"}, "gemini-3.5-flash-lite"),
        ({"GEMINI_API_KEY": "g", "ANTHROPIC_API_KEY": "a"}, "claude-sonnet-5-5"),
        ({"ANTHROPIC_API_KEY": "a", "OPENAI_API_KEY": "o", "AI_PROVIDER": "AUTO"}, "gpt-6-luna"),
        ({"OPENAI_API_KEY": "o", "GEMINI_API_KEY": "g", "AI_PROVIDER": "gemini"}, "gemini-3.5-flash-lite"),
        ({"OPENAI_BASE_URL": "http://localhost:11434/v1", "OPENAI_MODEL": "qwen3"}, "qwen3"),
    ],
)
def test_the_default_model_is_the_first_configured_providers(variables, expected):
    assert default_model(Settings(variables)) == expected


def bare(message, **rest):
    return Response({"choices": [{"message": message}], **rest})


@pytest.mark.parametrize("dialect", ["openai-chat"])
@pytest.mark.parametrize(
    "reply",
    [
        bare({"content": "Hola."}),
        bare({"content": [{"type": "thinking", "thinking": "a ver"}, {"type": "text", "text": "Hola."}]}),
        "<think>\nMe saluda.\n</think>\n\nHola.",
        Response('{"choices": [{"message": {"content": "Hola."}}]}', 200, {"Content-Type": "text/plain"}),
    ],
)
def test_a_compatible_server_may_write_its_answer_loosely(ask, model, reply):
    model.will(reply)
    assert ask().message.text == "Hola."


@pytest.mark.parametrize("dialect", ["openai-chat"])
def test_a_call_with_a_number_for_an_id_is_answered(ask, model):
    model.will(bare({"tool_calls": [{"id": 7, "function": {"name": "leer", "arguments": {"ruta": "a"}}}]}), "Listo.")
    first = ask().message
    ask(HELLO, first, *results_of(first))
    assert model.prompts[-1].messages[-1] == ("tool", "texto de a")


@pytest.mark.parametrize("dialect", ["openai-chat"])
@pytest.mark.parametrize(("reported", "kept"), [("12", 12), (11.5, 12), (-(10**9), 0), ("muchos", 0), (None, 0)])
def test_odd_usage_neither_loses_the_answer_nor_gives_money_back(ask, model, services, reported, kept):
    model.will(bare({"content": "Hola."}, usage={"prompt_tokens": reported, "completion_tokens": 3}))
    assert ask().usage == Usage(input_tokens=kept, output_tokens=3)
    assert USAGE.of_today(services)["held"] == USAGE.of_today(services)["spent"] > 0


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Response({"error": 'model "x" not found, try pulling it first'}, 400), r"no conoce el modelo.*set`\.$"),
        (Response("<html>Not Found</html>", 404, {"Content-Type": "text/html"}), "BASE_URL"),
        (Response({"error": {"message": "gemma does not support tools"}}, 400), "no sabe usar herramientas"),
        (Response({"detail": "falta un campo"}, 422), r"\(error 422\): falta un campo"),
        (Response({}, 400), r"\(error 400\)\.\n"),
    ],
)
def test_an_error_in_any_shape_names_its_cause(ask, model, reply, words):
    model.otherwise = reply
    with pytest.raises(ModelError, match=words):
        ask()


@pytest.mark.parametrize("dialect", ["openai-chat"])
def test_an_error_inside_a_200_names_its_cause(ask, model):
    model.otherwise = Response({"error": {"code": 429, "message": "slow down"}})
    with pytest.raises(ModelError, match="limitando"):
        ask()
