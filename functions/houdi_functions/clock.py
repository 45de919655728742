"""The clock function: timers from their queue, and the minute's sweep from the schedule."""

from typing import TYPE_CHECKING

from houdi_functions import batches, runtime

if TYPE_CHECKING:
    from houdi.base.services import Services
    from houdi_common.ports import Json


def handler(event: "Json", context: object, services: "Services | None" = None) -> "Json":
    services = services or runtime.services()
    if "Records" in event:
        return batches.consume(services, event)
    from houdi.chats.clock import sweep

    sweep(services)
    return {}
