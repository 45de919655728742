"""What the channels add, declared as any feature is."""

from collections.abc import Callable
from typing import Any

from houdi.actions.feature import Backup, Feature
from houdi.channels import attachments, reception, settings
from houdi.channels.albums import AlbumQuiet
from houdi.channels.bridge_types import BridgeSettings
from houdi.channels.telegram import menu
from houdi.channels.whatsapp import window
from houdi.chats.arrival import Arrival
from houdi.chats.events import Event
from houdi.chats.settings import ChannelSettings
from houdi.chats.step import Step
from houdi.chats.undelivered import FailureReported, Undelivered

_EVENTS: dict[type[Event], Callable[[Step, Any], None]] = {
    Arrival: reception.arrived,
    AlbumQuiet: reception.album_quiet,
    menu.PublishMenu: menu.publish_later,
    window.Release: window.release,
    FailureReported: window.failure_reported,
    Undelivered: window.undelivered,
}
FEATURE = Feature(
    name="channels",
    actions=attachments.ACTIONS,
    events=_EVENTS,
    settings=[
        BridgeSettings,
        ChannelSettings,
        settings.SlackSettings,
        settings.TelegramSettings,
        settings.WhatsAppSettings,
    ],
    backup=Backup(skip_partitions=["album#", "held-replies#", "invitation#"], skip_events=list(_EVENTS)),
    on_turn_end=[window.warn_when_scheduling],
)
