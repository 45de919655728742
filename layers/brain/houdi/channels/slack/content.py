"""What a Slack message shows: its text, blocks, attachments and files.

Blocks are read by the fields that they have, so a new kind with text or elements inside is read too.
"""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from houdi.channels.admission import Shape
from houdi.channels.content import item, lines, listed, unread
from houdi.chats.arrival import Arrival, Attachment, kind_of, with_file_names
from houdi.net.attempt import mapping
from houdi_common import notation
from houdi_common.limits import channels as limits
from houdi_common.ports import Json

_WRAPPED = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_HOLDERS = ("title", "subtitle", "label", "text", "body", "description", "details", "output", "fields", "elements")
_MORE_HOLDERS = ("element", "accessory", "actions", "blocks", "child_blocks", "tasks", "message")
_INLINE = ("rich_text_section", "rich_text_preformatted", "rich_text_quote")
_NAMED = {"user": "@{}", "usergroup": "@{}", "channel": "#{}", "broadcast": "@{}", "emoji": ":{}:"}


def as_typed(text: str) -> str:
    """Slack escapes `&<>`, and wraps addresses and mentions in angle brackets."""

    def unwrap(found: re.Match[str]) -> str:
        target, label = found[1], found[2]
        if target.startswith("!date^"):
            return label or target
        if target.startswith(("@", "#", "!")):
            return target[0].replace("!", "@") + (label or target[1:]).removeprefix("@")
        if not label:
            return target.removeprefix("mailto:")
        return (
            label
            if re.sub(r"^(?:https?://|mailto:|tel:)", "", target) == label or target == label
            else f"{label} ({target})"
        )

    return _WRAPPED.sub(unwrap, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _read(node: Any) -> str:
    """A block, an element, or a list of them."""
    if not isinstance(node, dict):
        return lines(map(_read, node)) if isinstance(node, list) else node if isinstance(node, str) else ""
    kind, elements = str(node.get("type")), listed(node.get("elements"))
    if "rows" in node:
        return lines(notation.row(map(_read, listed(row))) for row in listed(node["rows"]))
    if kind in _INLINE:
        return "".join(_inline(mapping(element)) for element in elements)
    if kind == "rich_text_list":
        is_numbered = node.get("style") == "ordered"
        return lines(item(f"{n}." if is_numbered else "-", _read(entry)) for n, entry in enumerate(elements, 1))
    if kind == "mrkdwn":
        return as_typed(_read(node.get("text")))
    if kind == "image":
        return unread(f"una imagen «{_read(node.get('alt_text'))}»")
    text = lines(_read(node.get(name)) for name in (*_HOLDERS, *_MORE_HOLDERS))
    if text or kind in ("raw_text", "raw_number"):
        return notation.linked(text or str(node.get("value", "")), _read(node.get("url") or node.get("title_url")))
    return unread(f"un bloque «{kind}»") if kind in ("file", "call", "video") or "chart" in node else ""


def _inline(element: Json) -> str:
    kind, text = str(element.get("type")), _read(element.get("text") or element.get("fallback"))
    if kind in _NAMED:
        return _NAMED[kind].format(element.get(f"{kind}_id") or element.get("name") or element.get("range"))
    url = _read(element.get("url"))
    text = notation.linked(text, url) if text else url
    return notation.marked(text, notation.Mark.STRUCK) if mapping(element.get("style")).get("strike") else text


def _blocks(blocks: Any) -> list[Json]:
    return [{"type": mapping(block).get("type"), "text": notation.spelled(_read(block))} for block in listed(blocks)]


class Block(Shape):
    type: str = ""
    text: str


Blocks = Annotated[list[Block], BeforeValidator(_blocks)]


class Upload(Shape):
    id: str = ""
    name: str = ""
    mimetype: str = ""
    size: int = 0
    subtype: str = ""
    url_private: str = ""
    url_private_download: str = ""

    @property
    def attachment(self) -> Attachment:
        is_voice = self.subtype == "slack_audio" or self.mimetype.startswith("audio/")
        return Attachment(
            kind="voice" if is_voice else kind_of(self.mimetype),
            ref=self.url_private_download or self.url_private or self.id,
            name=self.name,
            media_type=self.mimetype,
            size=self.size,
        )


class Labelled(Shape):
    title: str = ""
    value: str = ""


class Card(Shape):
    """One of a message's `attachments`: a monitor's alert, a shared message, a link's preview or a pasted table."""

    pretext: str = ""
    author_name: str = ""
    title: str = ""
    title_link: str = ""
    text: str = ""
    fields: list[Labelled] = Field(default_factory=list)
    footer: str = ""
    fallback: str = ""
    image_url: str = ""
    is_share: bool = False
    is_msg_unfurl: bool = False
    from_url: str = ""
    blocks: Blocks = Field(default_factory=list)
    message_blocks: Blocks = Field(default_factory=list)
    files: list[Upload] = Field(default_factory=list)

    @property
    def is_pasted_table(self) -> bool:
        is_borrowed = self.is_share or self.is_msg_unfurl or self.from_url or self.text or self.title
        return not is_borrowed and {block.type for block in self.blocks} == {"table"}

    @property
    def words(self) -> str:
        head = (self.pretext, self.author_name, notation.linked(self.title, self.title_link))
        fields = (f"{field.title}: {field.value}".removeprefix(": ") for field in self.fields)
        blocks = _beyond(self.text, self.blocks + ([] if self.text else self.message_blocks))
        body = lines([*map(as_typed, (*head, self.text, *fields)), blocks, as_typed(self.footer)])
        text = lines([body or as_typed(self.fallback), unread("una imagen") if self.image_url else ""])
        return with_file_names(text, [upload.attachment for upload in self.files])


class Message(Shape):
    type: str = "message"
    subtype: str = ""
    channel: str = ""
    channel_type: str = ""
    user: str = ""
    bot_id: str = ""
    text: str = ""
    ts: str = ""
    thread_ts: str = ""
    blocks: Blocks = Field(default_factory=list)
    files: list[Upload] = Field(default_factory=list)
    attachments: list[Card] = Field(default_factory=list)

    @property
    def words(self) -> str:
        """All of it, as it reads in a thread."""
        text = lines([as_typed(self.text), _beyond(self.text, self.blocks), *(card.words for card in self.attachments)])
        return with_file_names(text, [upload.attachment for upload in self.files])

    @property
    def pictures(self) -> list[Attachment]:
        """Its images, for a message that quotes it."""
        return _pictures(self.files)

    def fill(self, arrival: Arrival, bot: str) -> None:
        """A pasted table is its author's words, though never a command's. Other attachments are outside content."""
        me = rf"<@{re.escape(bot) or '[^>|]+'}(?:\|[^>]*)?>"
        text = as_typed(re.sub(rf"^\s*{me}[\s,:]*|\s*{me}\s*$", "", self.text, count=1)).strip()
        pasted = lines([_beyond(self.text, self.blocks), *(c.words for c in self.attachments if c.is_pasted_table)])
        shared = [card for card in self.attachments if not card.is_pasted_table and card.words]
        is_command = text.startswith("/")
        is_apart = is_command or not text
        arrival.text = text if is_apart else lines([text, pasted])
        arrival.quoted = "\n\n".join(filter(None, [pasted if is_apart else "", *(card.words for card in shared)]))
        arrival.outside = bool(shared)
        pictures = [] if is_command else _pictures([upload for card in shared for upload in card.files])
        arrival.attachments = ([upload.attachment for upload in self.files] + pictures)[: limits.ATTACHMENTS]


def _pictures(uploads: list[Upload]) -> list[Attachment]:
    attachments = (upload.attachment for upload in uploads)
    return [found.model_copy(update={"quoted": True}) for found in attachments if found.kind == "image"]


def _beyond(text: str, blocks: list[Block]) -> str:
    """What the blocks add to the text. Rich text is a copy of it."""
    said = as_typed(text)
    return lines(block.text for block in blocks if not (text and (block.type == "rich_text" or block.text in said)))
