"""The brain function: wakes from the inbox queue, and runners' reports from the results queue."""

from typing import TYPE_CHECKING

from houdi_functions import batches, runtime

if TYPE_CHECKING:
    from houdi.base.services import Services
    from houdi_common.ports import Json


def handler(event: "Json", context: object, services: "Services | None" = None) -> "Json":
    """Lambda passes no `services`. Whoever does also runs the queue, and minds its leases."""
    return batches.consume(services or runtime.services(), event, hold=services is None)
