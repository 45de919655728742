import pytest

from houdi.models import gateway
from houdi.models.budget import USAGE
from houdi.models.errors import ModelError
from tests.support.models import Fails, words_vector

VOICE = b"OggS" + bytes(range(256)) * 400


def test_a_voice_note_is_sent_as_ogg_and_charged_by_the_minute(model, services_with):
    services = services_with(**model.variables())
    model.transcript = " ¿qué hora es? "

    assert gateway.transcribe(services, VOICE, "file_7.oga") == "¿qué hora es?"
    (sent,) = model.audios
    assert (sent["model"], sent["name"], sent["languages[]"]) == ("gpt-transcribe", "audio.ogg", ["es"])
    assert sent["file"] == VOICE
    assert USAGE.of_today(services)["held"] == USAGE.of_today(services)["spent"] == 4_500_000


def test_an_older_model_gets_one_language(model, services_with):
    services = services_with(**model.variables(), OPENAI_AUDIO_MODEL="whisper-1", OPENAI_AUDIO_LANGUAGE="PT, es")
    gateway.transcribe(services, b"ID3 canto", "sin extensión")
    assert (model.audios[0]["language"], model.audios[0]["name"]) == ("pt", "audio.mp3")


@pytest.mark.parametrize(
    ("audio", "variables", "words"),
    [
        (b"#!AMR\n...", {}, "ese formato"),
        (b"", {}, "está vacío"),
        (VOICE * 5000, {}, "transcribo hasta 25 MB"),
        (VOICE, {"OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}, "OPENAI_API_KEY"),
        (VOICE, {"HOUDI_DAILY_BUDGET_USD": "0"}, "No queda presupuesto"),
    ],
    ids=["amr", "empty", "large", "no key", "no budget"],
)
def test_audio_that_cannot_be_transcribed_is_not_sent(model, services_with, audio, variables, words):
    with pytest.raises(ModelError, match=words):
        gateway.transcribe(services_with(**model.variables() | variables), audio, "nota.ogg")
    assert model.requests == []


@pytest.mark.parametrize(("transcript", "words"), [("", "ninguna palabra"), (Fails(500), "error 500")])
def test_a_failed_transcription_names_its_cause(model, services_with, transcript, words):
    model.transcript = transcript
    with pytest.raises(ModelError, match=words):
        gateway.transcribe(services_with(**model.variables()), VOICE, "nota.ogg")


@pytest.mark.parametrize("dialect", ["openai-chat", "gemini"])
def test_each_text_gets_its_vector_and_all_are_paid_for(model, services_with, dialect):
    services = services_with(**model.variables(dialect))
    texts = [f"nota {number}" for number in range(150)]

    assert gateway.embed(services, [*texts, ""])[:150] == [words_vector(text) for text in texts]
    assert len(model.requests) == 2
    assert sum(amount for name, amount in USAGE.of_today(services).items() if name.startswith("cost|embedding|")) > 0


@pytest.mark.parametrize(("dialect", "words"), [("anthropic", "GEMINI_API_KEY"), ("gemini", "No queda presupuesto")])
def test_embeddings_need_a_provider_and_a_budget(model, services_with, dialect, words):
    with pytest.raises(ModelError, match=words):
        gateway.embed(services_with(**model.variables(dialect), HOUDI_DAILY_BUDGET_USD="0"), ["hola"])
