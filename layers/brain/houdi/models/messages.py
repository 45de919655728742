"""The neutral message model. Adapters translate at the edge, and carry their vendor's extras opaquely."""

import json
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal, Protocol

from pydantic import Field

from houdi_common.ports import Json
from houdi_common.records import Record


class Image(Record):
    blob: str
    media_type: str


class UserMessage(Record):
    role: Literal["user"] = "user"
    text: str
    images: list[Image] = Field(default_factory=list)


class ToolCall(Record):
    id: str
    name: str
    arguments: str
    """As the model wrote them, which is not always JSON."""

    @property
    def parsed(self) -> Json | None:
        try:
            value = json.loads(self.arguments or "{}")
            json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None


class Native(Record):
    """An answer as its vendor sent it, with reasoning and signatures, to be replayed to that vendor unchanged."""

    adapter: str
    model: str
    parts: list[Json]
    prefix: str = ""
    """A digest of what came before it, where the vendor binds reasoning to that."""


class AssistantMessage(Record):
    role: Literal["assistant"] = "assistant"
    text: str = ""
    calls: list[ToolCall] = Field(default_factory=list)
    native: Native | None = None


class ToolResult(Record):
    role: Literal["tool"] = "tool"
    call: str
    name: str
    text: str
    failed: bool = False


ModelMessage = Annotated[UserMessage | AssistantMessage | ToolResult, Field(discriminator="role")]


def turn_starts(messages: Sequence[ModelMessage]) -> list[int]:
    """Where each of the person's messages is. All before the last is history, which the next request repeats."""
    return [place for place, message in enumerate(messages) if isinstance(message, UserMessage)]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Json


@dataclass(frozen=True)
class Request:
    model: str
    system: str
    messages: Sequence[ModelMessage]
    max_output_tokens: int
    tools: Sequence[Tool] = ()
    must_answer: bool = False
    """The tools are still described, to keep the cached prefix, but may not be called."""
    purpose: str = "chat"
    """What the call is for, in the usage report."""
    on_text: Callable[[str], None] | None = None
    """If set, the answer is streamed, and this is called with all of its text so far."""
    is_stopped: Callable[[], bool] = lambda: False
    """Asked now and then while the call lasts. Once it is true, the request is closed."""
    other_tools: Collection[str] = ()
    """The names of those that may be called although they are not declared."""
    eco_tokens: int | None = None
    """A lower cap to try first. If reasoning uses it all up, the request is repeated with the full one."""
    images: Mapping[str, bytes] = field(default_factory=dict)
    """By blob name. The gateway fills it."""


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    """All of them, cached or not."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    audio_seconds: float = 0

    def at_most(self, most: "Usage") -> "Usage":
        """A server can report anything."""
        entered = min(self.input_tokens, most.input_tokens)
        cached = min(self.cached_tokens, entered)
        written, output = min(self.cache_write_tokens, entered - cached), min(self.output_tokens, most.output_tokens)
        return Usage(entered, cached, written, output, min(self.audio_seconds, most.audio_seconds))


def counted(reported: object) -> int:
    """A count that a server reported. One that makes no sense is 0, as if it had not been reported."""
    try:
        return max(math.ceil(float(str(reported))), 0)
    except (ValueError, OverflowError):
        return 0


@dataclass(frozen=True)
class Answer:
    message: AssistantMessage
    usage: Usage
    ending: Literal["complete", "cut", "refused", "malformed"] = "complete"
    saw_images: bool = True
    """False if the newest message's had to be left out."""


class Adapter(Protocol):
    name: str

    def complete(self, request: Request) -> Answer:
        """Make one attempt. Raises `ModelError`."""


class Embedder(Protocol):
    def embed(self, model: str, texts: list[str]) -> tuple[list[list[float]], int]:
        """The vectors, and the tokens used, or 0 if the server does not say."""
