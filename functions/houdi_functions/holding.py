"""Keeping messages hidden only for as long as their process lives.

Lambda demands that a queue hide a message for the function's whole timeout, which a dead brain's chat would have to
wait out. So the brain shortens that as it starts, and renews it while it works.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from houdi_common.limits import core as limits
from houdi_common.ports import Lease, Queue, Unavailable


@contextmanager
def holding(queue: Queue, leases: Sequence[Lease]) -> Iterator[None]:
    """For SQS, where a lease that was released with a delay can still be renewed and deleted."""
    done = threading.Event()

    def renew() -> None:
        while True:
            for lease in leases:
                # At worst another brain takes the same step, and only one of the two can commit it.
                with suppress(Unavailable):
                    queue.release(lease, delay=limits.HELD_SECONDS)
            if done.wait(limits.HELD_SECONDS / 3):
                return

    renewing = threading.Thread(target=renew, name="holding", daemon=True)
    renewing.start()
    try:
        yield
    finally:
        done.set()
        renewing.join()
