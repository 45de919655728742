"""The console's chat as a channel. Its replies wait in a feed, so it only receives."""

from houdi.actions.context import Context
from houdi.actions.forgetting import Forgetting
from houdi.base.ids import digest
from houdi.base.markdown import plain
from houdi.base.services import Services
from houdi.channels import reception
from houdi.chats.arrival import Arrival, Attachment
from houdi.chats.channel import Channel, SendRefused, Stage
from houdi.chats.events import Reply
from houdi.chats.feed import CONSOLE
from houdi.chats.markup import Runs
from houdi.chats.step import Step
from houdi.memory.erasing import FORGOTTEN
from houdi_common.ports import TEMPORARY, Json, TooLarge

OWN_WORDS: Json = {"echo": True}
"""The route of a reply that only repeats the person's message, so that the feed holds both sides."""


class Typed(Arrival):
    KIND = "console.typed"

    @property
    def echo(self) -> Reply:
        files = [f"📎 {attachment.name}" for attachment in self.attachments]
        return Reply(text=plain("\n".join([self.text, *files]).strip()), route=OWN_WORDS)


def chat_of(person: str, topic: str = "") -> str:
    """Their conversation; or one that nobody types in, where the forms of a topic are answered."""
    return f"{CONSOLE}:{person}" + (f"/{topic}" if topic else "")


def upload_prefix(person: str, upload: str) -> str:
    return f"{TEMPORARY}console/{digest(person, upload)}/"


def typed(step: Step, message: Typed) -> None:
    step.say(message.echo)
    reception.arrived(step, message)
    if step.is_held:  # It will be handled afresh.
        step.replies.clear()


def forget_echo(ctx: Context, forgetting: Forgetting) -> None:
    """The request to forget has the words too, and is not stored yet."""
    for reply in ctx.step.replies:
        if reply.route == OWN_WORDS and forgetting.matches(reply.text):
            reply.text = FORGOTTEN


class Client(Channel):
    long_reply_chars = float("inf")

    def __init__(self, services: Services) -> None:
        self._blobs = services.blobs

    def download(self, attachment: Attachment, limit: int) -> bytes:
        """Joins the parts in which it was uploaded."""
        data = b""
        for part in sorted(self._blobs.names(attachment.ref)):
            data += self._blobs.get(part) or b""
            if len(data) > limit:
                raise TooLarge(attachment.name)
        if len(data) != attachment.size:
            raise SendRefused("no llegó completo")
        return data

    def complete(self, chat: str, arrival: Arrival, *, first: bool) -> None:
        """It arrives whole."""

    def show(self, chat: str, request: str, stage: Stage) -> None:
        """The page reads that from the feed."""

    def render(self, runs: Runs, reply: Reply) -> list[Json]:
        raise SendRefused("a la consola no se le envía nada")

    def send(self, chat: str, message: Json, route: Json) -> None:
        raise SendRefused("a la consola no se le envía nada")

    def send_file(self, chat: str, name: str, data: bytes, route: Json) -> None:
        raise SendRefused("a la consola no se le envía nada")
