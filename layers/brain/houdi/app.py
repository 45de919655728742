"""The composition root: which features and channels there are, and how `Services` is made of them.

The webhook and the clock use neither, so each is imported inside the function that needs it.
"""

import json
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from houdi.base.services import Services
from houdi_common.ports import Clock, Ports
from houdi_common.settings import Settings

if TYPE_CHECKING:
    from houdi.actions.catalog import Catalog
    from houdi.chats.channel import Channel

INDEX = Path(__file__).with_name("index.json")


@cache
def indexed_catalog() -> "Catalog":
    """The same as `catalog`, except that each part of a feature is imported when it is first used."""
    from houdi.actions.catalog import Catalog
    from houdi.actions.index import features_in

    return Catalog(features_in(json.loads(INDEX.read_bytes())))


@cache
def catalog() -> "Catalog":
    """Every feature, imported. Their order is that of `/help` and of the model's tools."""
    from houdi.actions.catalog import Catalog
    from houdi.channels.feature import FEATURE as CHANNELS
    from houdi.console.feature import FEATURE as CONSOLE
    from houdi.features.admin.feature import FEATURE as ADMIN
    from houdi.features.alerts.feature import FEATURE as ALERTS
    from houdi.features.briefing.feature import FEATURE as BRIEFING
    from houdi.features.changes.feature import FEATURE as CHANGES
    from houdi.features.checkup.feature import FEATURE as CHECKUP
    from houdi.features.doctor.feature import FEATURE as DOCTOR
    from houdi.features.documents.feature import FEATURE as DOCUMENTS
    from houdi.features.gmail.feature import FEATURE as GMAIL
    from houdi.features.incidents.feature import FEATURE as INCIDENTS
    from houdi.features.machines.feature import FEATURE as MACHINES
    from houdi.features.notes.feature import FEATURE as NOTES
    from houdi.features.plugins.feature import FEATURE as PLUGINS
    from houdi.features.routines.feature import FEATURE as ROUTINES
    from houdi.features.shell.feature import FEATURE as SHELL
    from houdi.features.tasks.feature import FEATURE as TASKS
    from houdi.features.watches.feature import FEATURE as WATCHES
    from houdi.features.weather.feature import FEATURE as WEATHER
    from houdi.features.web.feature import FEATURE as WEB
    from houdi.features.workspace.feature import FEATURE as WORKSPACE
    from houdi.turn.feature import FEATURE as TURN

    return Catalog(
        [
            TURN,
            CHANNELS,
            MACHINES,
            CHECKUP,
            ROUTINES,
            SHELL,
            WORKSPACE,
            CHANGES,
            DOCUMENTS,
            TASKS,
            WATCHES,
            INCIDENTS,
            ALERTS,
            BRIEFING,
            GMAIL,
            WEB,
            WEATHER,
            NOTES,
            PLUGINS,
            DOCTOR,
            ADMIN,
            CONSOLE,
        ]
    )


def build(
    settings: Settings,
    ports: Ports,
    clock: Clock = time.time,
    *,
    alone: bool = False,
    catalog: Callable[[], "Catalog"] = indexed_catalog,
) -> Services:
    factories = {
        "catalog": lambda _: catalog(),
        "telegram": _telegram,
        "whatsapp": _whatsapp,
        "slack": _slack,
        "console": _console,
    }
    return Services(settings, ports, clock, factories, alone=alone)


def _telegram(services: Services) -> "Channel":
    from houdi.channels.telegram.client import Client

    return services.shared(Client)


def _whatsapp(services: Services) -> "Channel":
    from houdi.channels.whatsapp.client import Client

    return services.shared(Client)


def _slack(services: Services) -> "Channel":
    from houdi.channels.slack.client import Client

    return services.shared(Client)


def _console(services: Services) -> "Channel":
    from houdi.console.channel import Client

    return services.shared(Client)
