"""The bridge's settings and JSON, for its server and its clients."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from houdi.chats.events import Status
from houdi.chats.feed import Pending
from houdi_common.ports import Json
from houdi_common.settings import Address, Section, Token
from houdi_common.text import well_formed

CURSOR = r"^[0-9]{1,12}(\.[A-Za-z0-9_.:-]{1,180})?$"
Id = Annotated[int, Field(gt=0, lt=2**63)]


class BridgeSettings(Section):
    """Puente HTTP"""

    houdi_local_api_enabled: bool = Field(True, description="Con `false`, el puente no responde; los webhooks sí.")
    houdi_local_api_host: str = Field("127.0.0.1", description="Dirección en que escuchan `houdi up` y `houdi dev`.")
    houdi_local_api_port: int = Field(3210, ge=0, le=65535, description="Su puerto.")
    houdi_local_api_token: Token | None = Field(None, description="Token del puente. En local se genera si falta.")
    houdi_bridge_url: Address | None = Field(None, description="Dirección del stack al que habla la terminal.")
    houdi_public_url: Address | None = Field(
        None,
        description="Dónde llegan a Houdi los teléfonos y otros equipos: enlaces de consola, latidos y alertas. "
        "Por defecto, la dirección del stack, o la de este equipo.",
    )


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("no puede estar vacío")
    return text


class _Body(BaseModel):
    model_config = ConfigDict(defer_build=True, alias_generator=to_camel, populate_by_name=True, allow_inf_nan=False)

    def as_json(self) -> Json:
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


class Post(_Body):
    text: Annotated[
        str, BeforeValidator(lambda t: well_formed(t) if isinstance(t, str) else t), AfterValidator(_not_blank)
    ]
    chat_id: Id | None = None
    user_id: Id | None = None
    request_id: Annotated[str | None, BeforeValidator(lambda given: given if isinstance(given, str) else None)] = None
    session_key: Annotated[str, Field(max_length=200), AfterValidator(str.lower)] | None = None
    no_memory: bool = False
    no_remember: bool = False
    wait: float | None = Field(None, ge=0)
    """Seconds, if fewer than the bridge's own."""
    after: str | None = Field(None, pattern=CURSOR)
    """Answer with all that the chat was told since this cursor, not only the replies to this message."""


class FileLink(_Body):
    name: str
    url: str


class Answer(_Body):
    ok: bool = True
    chat_id: int
    user_id: int
    replies: list[str]
    status: Status
    pending: list[Pending]
    files: list[FileLink]
    cursor: str
    step: str | None = None
    """What a running turn is doing."""
    output: str | None = None
    """The end of what its command has printed so far."""
    offline: bool | None = None
    """The running turn waits for a runner that is offline, so the answer did not wait for it."""
    refused: bool | None = None
    """The turn's last action was refused, or ran and did not work."""
    request_id: str | None = None
    session_key: str | None = None
    idempotent: bool | None = None
