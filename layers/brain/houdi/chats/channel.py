"""What a chat service's client must do, and how a send can fail."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, Protocol

from houdi.base.services import Services
from houdi.chats.events import Reply, Status
from houdi.chats.feed import CONSOLE
from houdi_common.ports import Json

if TYPE_CHECKING:
    from houdi.chats.arrival import Arrival, Attachment
    from houdi.chats.markup import Runs

CHANNELS = ("telegram", "whatsapp", "slack")
BILLED_PER_MESSAGE = ("whatsapp",)

Stage = Status | Literal["received"]


class SendError(Exception):
    """Its text is for an admin, and holds no secret."""


class SendLater(SendError):
    """It certainly was not delivered, and may be later."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class SendUnknown(SendError):
    """The request left and no answer came."""


class SendRefused(SendError):
    """Trying again cannot help. `code` is the service's own."""

    def __init__(self, reason: str, code: int | str = 0) -> None:
        super().__init__(reason)
        self.code = code


class Unreachable(SendRefused):
    """The channel does not let us write to this person until they write first."""


class Channel(Protocol):
    """A method makes one attempt and raises a `SendError`, apart from the courtesies, which never raise."""

    long_reply_chars: float
    """A longer reply is sent as a file."""

    def render(self, runs: "Runs", reply: Reply) -> list[Json]:
        """The text and buttons as the messages that this channel takes, always the same for the same reply."""

    def send(self, chat: str, message: Json, route: Json) -> str | None:
        """The message's id, if the service may yet report that it failed."""

    def send_file(self, chat: str, name: str, data: bytes, route: Json) -> str | None: ...

    def download(self, attachment: "Attachment", limit: int) -> bytes:
        """Raises `TooLarge` as soon as it is known to be over `limit`."""

    def complete(self, chat: str, arrival: "Arrival", *, first: bool) -> None:
        """Courtesy: fill in what only the service can tell. `first` is true if Houdi never spoke in this chat."""

    def draft_writer(self, chat: str, draft: str) -> Callable[[str], None] | None:
        """Courtesy: takes all the text so far of the answer `draft`, as it grows. None where there are no drafts."""
        return None

    def show_live(self, chat: str, message: str, text: str) -> str:
        """Courtesy: shows a running command's output in `message`, or in a new one. Returns its id, or nothing."""
        return ""

    def show(self, chat: str, request: str, stage: Stage) -> None:
        """Courtesy: typing, or a reaction, for the message that was accepted under the id `request`."""


def channel_named(services: Services, name: str) -> Channel:
    if name not in (*CHANNELS, CONSOLE):
        raise SendRefused(f"no existe el canal {name}")
    channel: Channel = services.provided(name)
    return channel
