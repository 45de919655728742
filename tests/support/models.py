"""A scripted model behind the four real wire formats. It refuses what the real services refuse."""

import json
import re
import zlib
from dataclasses import dataclass, field
from email import message_from_bytes

from tests.support import sse, wire
from tests.support.http import FakeServer, Response

KEYS = {"OPENAI_API_KEY": "sk-openai-test", "ANTHROPIC_API_KEY": "sk-anthropic-test", "GEMINI_API_KEY": "gemini-test"}
DIALECTS = ("openai-chat", "openai-responses", "anthropic", "gemini")
AUDIO_SECONDS = 60


@dataclass
class Says:
    text: str = ""
    calls: list = field(default_factory=list)
    """Pairs of a tool's name and its arguments: a dictionary, or raw text."""
    ending: str = "complete"


@dataclass
class Fails:
    status: int
    message: str = "error"
    headers: dict = field(default_factory=dict)


def calls(tool, **arguments):
    return Says(calls=[(tool, arguments)])


def runs(*commands, explanation="Voy a mirar.", **options):
    return calls("run_commands", explanation=explanation, commands=list(commands), **options)


class FakeModels(FakeServer):
    """`will(...)` queues answers: a text, a `Says`, a `Fails`, a `Response`, or a function of the `wire.Prompt`."""

    def __init__(self):
        super().__init__()
        self.script = []
        self.otherwise = None
        """The answer when the script has run out. Without one, an unexpected call fails the test."""
        self.prompts = []
        self.streaming = "served"
        """What becomes of a request to stream: `served`, `ignored`, `refused`, or `broken` half-way."""
        self.transcript = "hola"
        """What any audio says: a text, a `Fails` or a `Response`."""
        self.audios = []
        """The fields of each request to transcribe, with the file's `name`."""
        self.embedding = words_vector
        self.embedded = []
        self._dialects = wire.dialects()

    @property
    def anthropic(self):
        return next(dialect for dialect in self._dialects if isinstance(dialect, wire.Anthropic))

    def will(self, *answers):
        self.script += answers

    def variables(self, dialect="openai-chat"):
        """Settings that make Houdi use this dialect, and no other provider."""
        if dialect.startswith("openai"):
            style = "responses" if dialect == "openai-responses" else ""
            return {
                "OPENAI_API_KEY": KEYS["OPENAI_API_KEY"],
                "OPENAI_BASE_URL": f"{self.url}/v1",
                "OPENAI_API_STYLE": style,
            }
        key, url = {
            "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
            "gemini": ("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
        }[dialect]
        return {"OPENAI_API_KEY": "", "OPENAI_BASE_URL": "", key: KEYS[key], url: self.url}

    def respond(self, request):
        if request.path.endswith("/models"):
            return Response({"data": []})
        other = {"/v1/audio/transcriptions": self._transcribe, "/v1/embeddings": self._embed}.get(request.path)
        dialect = self._dialects[0] if other else next(d for d in self._dialects if d.serves(request.path))
        if dialect.key_in(request.headers) not in KEYS.values():
            return dialect.error(*dialect.WRONG_KEY)
        if other or request.path.endswith(":batchEmbedContents"):
            return (other or self._embed_for_gemini)(request)
        try:
            prompt = dialect.read(request)
        except wire.Refused as refusal:
            return dialect.error(400, str(refusal))
        streamed = bool(prompt.body.get("stream")) or request.path.endswith(":streamGenerateContent")
        if streamed and self.streaming == "refused":
            return dialect.error(400, "streaming is not supported")
        if "inexistente" in prompt.model:
            return dialect.error(404, f"The model {prompt.model} does not exist")
        self.prompts.append(prompt)
        answer = self.script.pop(0) if self.script else self.otherwise
        assert answer is not None, f"the model was called with nothing scripted: {prompt.last[-200:]!r}"
        answer = answer(prompt) if callable(answer) else answer
        if isinstance(answer, Response):
            return answer
        if isinstance(answer, Fails):
            return dialect.error(answer.status, answer.message, answer.headers)
        says = Says(answer) if isinstance(answer, str) else answer
        written = [(name, a if isinstance(a, str) else json.dumps(a)) for name, a in says.calls]
        whole = dialect.write(prompt, says.text, written, says.ending)
        if streamed and self.streaming != "ignored":
            return sse.stream(prompt, whole.body, broken=self.streaming == "broken")
        return whole

    def _transcribe(self, request):
        form = message_from_bytes(f"Content-Type: {request.headers['content-type']}\n\n".encode() + request.body)
        fields = {"languages[]": []}
        for part in form.get_payload():
            name, value = part.get_param("name", header="content-disposition"), part.get_payload(decode=True)
            if name == "file":
                fields |= {"file": value, "name": part.get_filename()}
            else:
                fields[name] = [*fields[name], value.decode()] if name.endswith("[]") else value.decode()
        assert re.search(r"\.(flac|mp3|mp4|mpeg|mpga|m4a|ogg|wav|webm)$", fields["name"]), "unsupported file format"
        assert 0 < len(fields["file"]) <= 25_000_000
        if fields["model"] == "gpt-transcribe":
            assert "language" not in fields, "this model takes `languages`"
            assert fields.get("response_format", "json") == "json"
        else:
            assert not fields["languages[]"], "this model takes `language`"
        self.audios.append(fields)
        if isinstance(self.transcript, Fails):
            return self._dialects[0].error(self.transcript.status, self.transcript.message, self.transcript.headers)
        if isinstance(self.transcript, Response):
            return self.transcript
        return Response({"text": self.transcript, "usage": {"type": "duration", "seconds": AUDIO_SECONDS}})

    def _embed(self, request):
        vectors = self._vectors(request.json["input"], 2048)
        data = [{"object": "embedding", "index": place, "embedding": vector} for place, vector in enumerate(vectors)]
        return Response({"object": "list", "data": data, "usage": {"prompt_tokens": 10 * len(data)}})

    def _embed_for_gemini(self, request):
        texts = [one["content"]["parts"][0]["text"] for one in request.json["requests"]]
        return Response({"embeddings": [{"values": vector} for vector in self._vectors(texts, 100)]})

    def _vectors(self, texts, most):
        assert 0 < len(texts) <= most
        assert all(texts), "empty input"
        self.embedded += texts
        return [self.embedding(text) for text in texts]


def words_vector(text):
    """Texts that share words get vectors that point the same way."""
    vector = [0.0] * 64
    for word in re.findall(r"\w+", text.lower()) or [text]:
        vector[zlib.crc32(word.encode()) % 64] += 1
    return vector
