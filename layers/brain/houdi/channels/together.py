"""What arrives together is one message: a paste that the channel split, or forwards and their comment.

The first part waits at the head of its lane, so nothing overtakes it and `/stop` reaches it, and takes in the rest.
"""

from datetime import UTC, datetime

from houdi.actions.catalog import catalog_of
from houdi.chats.arrival import Arrival
from houdi.chats.chat import channel_of
from houdi.chats.events import MAIN
from houdi.chats.settings import ChannelSettings
from houdi.chats.step import Step
from houdi.chats.transaction import Delivery
from houdi.policy.approvals import yes_or_no
from houdi.router.router import Router, Situation
from houdi.turn.understand import POINTS_AT_QUOTE
from houdi_common.limits import channels as limits
from houdi_common.limits.core import MESSAGE_BYTES
from houdi_common.text import head_and_tail

_SENDS_THE_COMMENT_FIRST = ("telegram",)
_CUT_ANYWHERE_AT = (4_096, 4_000)
"""A piece of just this length was cut where it fell. Any other was cut at a line, whose break is lost."""


def gather(step: Step, first: Arrival) -> list[Arrival] | None:
    """The parts of the message that starts with `first`. None if more may come, and the step is then held."""
    wait = step.settings(ChannelSettings).houdi_gather_seconds
    behind = [d for d in step.inbox if d.lane == step.delivery.lane and d.order > step.delivery.order]
    parts, last, taken = [first], step.delivery, list[Delivery]()
    for delivery in behind[: limits.GATHERED_PARTS - 1]:
        part = Arrival.unpack(delivery.event.body) if delivery.event.kind == Arrival.KIND else None
        if part is None or not _continues(parts, part):
            break
        if (part.written_at or delivery.at) - (parts[-1].written_at or last.at) > max(2 * wait, limits.ALBUM_SECONDS):
            break
        parts, last, taken = [*parts, part], delivery, [*taken, delivery]
    is_open = parts[-1].forwarded or _is_piece(parts[-1])
    until = last.at + (2 * wait if is_open else 0 if taken else wait)
    may_wait = taken == behind and last.at <= step.now < until
    if not ((taken or may_wait) and _may_be_continued(step, first)):
        return [first]
    if may_wait:
        step.hold_until(until)
        return None
    for delivery in taken:
        step.absorb(delivery)
    return parts


def whole(parts: list[Arrival]) -> Arrival:
    if len(parts) == 1:
        return parts[0]
    own = [part for part in parts if not part.forwarded]
    text = "".join(part.text + "\n" * (_utf16_length(part.text) not in _CUT_ANYWHERE_AT) for part in own).strip()
    quoted = "\n\n".join(part.quoted for part in parts if part.quoted)
    joined = {
        "text": text,
        "quoted": head_and_tail(quoted, limits.QUOTED_CHARS * 2),
        "outside": any(part.outside for part in parts),
        "forwarded": not own,
        "album": "",
        "attachments": [attachment for part in parts for attachment in part.attachments][: limits.ATTACHMENTS],
    }
    return (own or parts)[0].model_copy(update=joined)


def _may_be_continued(step: Step, first: Arrival) -> bool:
    if first.form != "message" or not first.addressed:
        return False
    return first.forwarded or _is_piece(first) or _may_be_a_comment(step, first)


def _may_be_a_comment(step: Step, first: Arrival) -> bool:
    """Whatever code can answer alone is not kept waiting."""
    if channel_of(step.chat.id) not in _SENDS_THE_COMMENT_FIRST or first.group or first.quoted or first.attachments:
        return False
    if first.text.startswith("/") or yes_or_no(first.text) is not None or step.delivery.lane != MAIN:
        return False
    if POINTS_AT_QUOTE.search(first.text):
        return True
    decision = Router(catalog_of(step.services)).route(first.text, Situation(datetime.fromtimestamp(step.now, UTC)))
    return not (decision.calls or decision.incomplete)


def _continues(parts: list[Arrival], part: Arrival) -> bool:
    size = sum(len(each.text.encode()) for each in (*parts, part))
    if part.form != "message" or part.sender.account != parts[0].sender.account or size > MESSAGE_BYTES:
        return False
    if part.forwarded:
        return not parts[0].text.startswith("/")
    if part.attachments or part.quoted or part.quotes:
        return False
    return _is_piece(parts[-1]) or (all(each.forwarded for each in parts) and not part.text.startswith("/"))


def _is_piece(part: Arrival) -> bool:
    return limits.PIECE_CHARS <= _utf16_length(part.text) <= max(_CUT_ANYWHERE_AT) and not part.attachments


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
