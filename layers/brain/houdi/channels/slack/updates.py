"""Slack's events, slash commands and button taps, over HTTP or Socket Mode.

A chat is `slack:CHANNEL`, a thread `slack:CHANNEL:TS`, and what one user alone sees of a channel `slack:CHANNEL:USER`.
"""

import re

from pydantic import Field

from houdi.base.ids import digest
from houdi.base.services import Services
from houdi.channels import admission, refusals
from houdi.channels.admission import Shape
from houdi.channels.settings import SlackSettings
from houdi.channels.slack.content import Message, as_typed
from houdi.chats.arrival import Arrival
from houdi.roster.people import ANYONE, PeopleSettings, Sender
from houdi_common.ports import Json

MESSAGE_ID = "message:"
"""A mention arrives as two events. Both are accepted under this, the channel and the `ts`, so they are one turn."""
BOT, PARTIAL = "bot", "partial"
"""In an arrival's route, until the client completes it: our user id, and that its twin may have had files."""
_WRITTEN_BY_PEOPLE = ("", "file_share", "thread_broadcast", "me_message")
_URGENT = re.compile(r"(?i)^(?=(?:stop|kill|panic)\b)")
"""Only the brain knows the commands, but these must be seen to be commands here, to overtake the queue."""


class Authorization(Shape):
    user_id: str = ""


class Envelope(Shape):
    event: Json
    authorizations: list[Authorization] = Field(default_factory=list)


class Slash(Shape):
    command: str
    text: str = ""
    user_id: str
    user_name: str = ""
    channel_id: str
    response_url: str = ""
    trigger_id: str = ""


class Named(Shape):
    id: str = ""
    name: str = ""


class Container(Shape):
    channel_id: str = ""
    message_ts: str = ""
    ts: str = ""
    thread_ts: str = ""
    is_ephemeral: bool = False


class Pressed(Shape):
    value: str = ""
    block_id: str = ""
    action_ts: str = ""


class Taps(Shape):
    user: Named
    channel: Named = Field(default_factory=Named)
    container: Container = Field(default_factory=Container)
    message: Container = Field(default_factory=Container)
    actions: list[Pressed] = Field(default_factory=list)
    response_url: str = ""
    trigger_id: str = ""


def receive(services: Services, payload: Json) -> None:
    """Raises `door.Malformed`."""
    if payload.get("type") == "event_callback":
        envelope = admission.shaped(Envelope, payload)
        if envelope.event.get("type") in ("message", "app_mention"):
            bot = envelope.authorizations[0].user_id if envelope.authorizations else ""
            _message(services, admission.shaped(Message, envelope.event), bot)
    elif payload.get("type") == "block_actions":
        _taps(services, admission.shaped(Taps, payload))
    elif "command" in payload:
        _slash(services, admission.shaped(Slash, payload))


def _message(services: Services, message: Message, bot: str) -> None:
    if message.bot_id or message.user in ("", bot) or message.subtype not in _WRITTEN_BY_PEOPLE:
        return
    if not (message.channel and message.ts):
        raise admission.Malformed
    text, is_direct = message.text, message.channel_type == "im" or _is_direct(message.channel)
    is_mention = message.type == "app_mention" or (bool(bot) and f"<@{bot}" in text)
    if not (is_direct or is_mention or not services.settings(SlackSettings).slack_require_mention_in_channels):
        return
    thread = message.thread_ts or ("" if is_direct else message.ts)
    arrival = Arrival(
        sender=_sender(message.user, message.channel),
        text="",
        id=message.ts,
        written_at=admission.moment(message.ts),
        group=not is_direct,
        quotes=thread if thread != message.ts else "",
        route={BOT: bot, PARTIAL: message.type == "app_mention" and not message.files},
    )
    message.fill(arrival, bot)
    chat = f"slack:{message.channel}" + (f":{thread}" if thread else "")
    _admit(services, message.channel, chat, arrival, f"{MESSAGE_ID}{message.channel}:{message.ts}")


def _slash(services: Services, slash: Slash) -> None:
    settings = services.settings(SlackSettings)
    if slash.command.removeprefix("/").lower() != settings.slack_slash_command.removeprefix("/").lower():
        return
    is_private = settings.slack_slash_ephemeral and not _is_direct(slash.channel_id)
    chat = f"slack:{slash.channel_id}" + (f":{slash.user_id}" if is_private else "")
    arrival = Arrival(
        sender=_sender(slash.user_id, slash.channel_id, slash.user_name),
        text=_URGENT.sub("/", as_typed(slash.text).strip()) or "/help",
        form="slash",
        group=_is_group(chat),
        route={"response_url": slash.response_url, "user": slash.user_id},
    )
    _admit(services, slash.channel_id, chat, arrival, f"slash:{digest(slash.model_dump())}")


def _taps(services: Services, taps: Taps) -> None:
    channel, thread = taps.channel.id or taps.container.channel_id, taps.container.thread_ts or taps.message.thread_ts
    for pressed in taps.actions:
        if not (pressed.value and channel):
            continue
        # Our blocks are named after their chat, which need not be where they were shown.
        here = f"slack:{channel}" + (f":{thread}" if thread else "")
        chat = pressed.block_id if pressed.block_id.startswith("slack:") else here
        arrival = Arrival(
            sender=_sender(taps.user.id, chat.split(":")[1], taps.user.name),
            text=pressed.value,
            form="tap",
            id=taps.container.message_ts or taps.message.ts,
            group=_is_group(chat),
            route={"response_url": taps.response_url, "user": taps.user.id} if taps.container.is_ephemeral else {},
        )
        _admit(services, channel, chat, arrival, f"tap:{digest(taps.model_dump(), pressed.value)}")


def _is_direct(channel: str) -> bool:
    return channel.startswith(("D", "U", "W"))


def _is_group(chat: str) -> bool:
    return not any(map(_is_direct, chat.split(":")[1:]))


def _sender(user: str, channel: str, name: str = "") -> Sender:
    return Sender(account=f"slack:{user}", name=name, place="" if _is_direct(channel) else channel)


def _admit(services: Services, channel: str, chat: str, arrival: Arrival, id_: str) -> None:
    allowed = services.settings(PeopleSettings).slack_allowed_channel_ids
    if _is_direct(channel) or not allowed or channel in allowed or ANYONE in allowed:
        admission.admit(services, chat, arrival, id=id_)
    else:
        refusals.note(services, Sender(account=f"slack:{channel}", name="canal no permitido"))
