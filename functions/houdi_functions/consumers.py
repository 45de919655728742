"""What is done with a message from each queue. Lambda's event sources and `houdi up` both end here."""

from collections import Counter
from collections.abc import Callable

from houdi.base.services import Services
from houdi_common.ports import INBOX, RESULTS, TIMERS, Lease

Consumer = Callable[[Services, Lease], Counter[str] | None]


def _wake(services: Services, lease: Lease) -> Counter[str]:
    from houdi.chats.transaction import Wake
    from houdi.turn.worker import work

    return work(services, Wake.loads(lease.body), receives=lease.receives)


def _report(services: Services, lease: Lease) -> None:
    from houdi.turn.reports import receive

    receive(services, lease.body)


def _due(services: Services, lease: Lease) -> None:
    from houdi.chats.clock import fire
    from houdi.chats.transaction import Due

    fire(services, Due.loads(lease.body).timer)


CONSUMERS: dict[str, Consumer] = {INBOX: _wake, RESULTS: _report, TIMERS: _due}


def retry_delay(queue: str, lease: Lease) -> float:
    """Short for a wake, which holds up its whole group. A report has no guard, so it must outlast an outage."""
    return float(min(lease.receives, 5) if queue == INBOX else min(4 ** min(lease.receives - 1, 5), 900))
