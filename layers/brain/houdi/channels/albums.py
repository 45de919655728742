"""An album comes as one update for each file, with no end mark. It is gathered in the store until they stop."""

from houdi.base.ids import digest
from houdi.chats.arrival import Arrival
from houdi.chats.events import MAIN, Event
from houdi.chats.step import Step
from houdi_common.limits import channels as limits
from houdi_common.ports import Key
from houdi_common.records import Record


class Album(Record):
    items: list[Arrival]


class AlbumQuiet(Event):
    KIND = "channel.album-quiet"
    NEWS = None

    album: str
    items: int


def gather(step: Step, item: Arrival) -> None:
    name = digest(step.chat.id, item.sender.account, item.album)
    album = step.read(Album, _key(name)) or Album(items=[])
    album.items.append(item)
    step.put(_key(name), album)
    step.arm(step.chat.id, AlbumQuiet(album=name, items=len(album.items)), step.now + limits.ALBUM_SECONDS, lane=MAIN)


def take(step: Step, quiet: AlbumQuiet) -> Arrival | None:
    """The album as one message, unless it has grown since."""
    album = step.read(Album, _key(quiet.album))
    if album is None or len(album.items) != quiet.items:
        return None
    step.delete(_key(quiet.album))
    items = sorted(album.items, key=lambda item: (len(item.id), item.id))
    whole = {
        "text": "\n".join(dict.fromkeys(item.text for item in items if item.text)),
        "quoted": "\n".join(dict.fromkeys(item.quoted for item in items if item.quoted)),
        "outside": any(item.outside for item in items),
        "addressed": any(item.addressed for item in items),
        "attachments": [attachment for item in items for attachment in item.attachments][: limits.ATTACHMENTS],
    }
    return items[0].model_copy(update=whole)


def _key(name: str) -> Key:
    return Key(f"album#{name}")
