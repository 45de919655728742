"""What the person sees above their message in a thread, and Houdi has not been told."""

from houdi.channels.slack.content import Message
from houdi.chats.arrival import Arrival


def unseen(messages: list[Message], arrival: Arrival, bot: str, *, first: bool) -> list[Message]:
    """All that came before; or, where Houdi has spoken, what was said since without mentioning it."""
    ids = [message.ts for message in messages]
    earlier = messages[: ids.index(arrival.id)] if arrival.id in ids else messages
    if first:
        return earlier
    ours = [place for place, message in enumerate(earlier) if bot and message.user == bot]
    return [m for m in earlier[ours[-1] + 1 :] if m.bot_id or f"<@{bot}" not in m.text] if ours else []


def quote(messages: list[Message], arrival: Arrival) -> None:
    """The first image comes along, since an alert is often its chart."""
    shown = [message for message in messages if message.words]
    user = arrival.sender.account.partition(":")[2]
    arrival.quoted = "\n\n".join(filter(None, [*(message.words for message in shown), arrival.quoted]))
    arrival.outside |= any(message.user != user or bool(message.bot_id or message.attachments) for message in shown)
    if not (arrival.attachments or arrival.text.startswith("/")):
        arrival.attachments = [picture for message in shown for picture in message.pictures][:1]
