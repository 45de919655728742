"""What a step tells a runner. An order is stored with its step and sent afterwards; sending it twice is harmless."""

import secrets

from pydantic import Field

from houdi.base.services import Services
from houdi.base.transaction import until_settled
from houdi.chats.chat import ORDER_ROWS, partition
from houdi.chats.outbox import OUTBOX_LANE
from houdi.chats.panic import panic_state
from houdi.chats.transaction import GUARD_SECONDS, ChatTransaction, Wake
from houdi.roster.host import host_names
from houdi_common.jobs import NUDGE, Job, StopEpoch, epoch_blob, kill_blob
from houdi_common.ports import Key, Unavailable, jobs_queue
from houdi_common.records import Record


class Order(Record):
    """A job to run; or else jobs to kill; or else, with neither, the news that the stop epoch has risen."""

    runner: str | None = None
    """None is every runner, however many there are."""
    job: Job | None = None
    kill: list[str] = Field(default_factory=list)


class StoredOrder(Record):
    key: Key
    guard: Key
    order: Order


def stage(changes: ChatTransaction, chat: str, order: Order) -> StoredOrder:
    guard = changes.guard(Wake(chat=chat, lane=OUTBOX_LANE), changes.services.clock() + GUARD_SECONDS)
    stored = StoredOrder(key=Key(partition(chat), ORDER_ROWS + secrets.token_hex(6)), guard=guard, order=order)
    changes.put(stored.key, stored)
    return stored


def send(services: Services, stored: StoredOrder) -> None:
    failure = None
    only = stored.order.runner
    for runner in (
        [only] if only else host_names(services.settings, ChatTransaction(services))
    ):  # One that cannot be reached must not keep a panic from the rest.
        try:
            _send_to(services, runner, stored.order)
        except Unavailable as error:
            if runner in host_names(services.settings, ChatTransaction(services)):  # A revoked runner's queue is gone.
                failure = error
    if failure:
        raise failure
    changes = ChatTransaction(services)
    changes.delete(stored.key)
    changes.delete(stored.guard)
    until_settled(changes.commit)


def _send_to(services: Services, runner: str, order: Order) -> None:
    for job in order.kill:
        services.blobs.put(kill_blob(runner, job), b"")
    if not (order.job or order.kill):
        _publish_epoch(services, runner)
    services.queue(jobs_queue(runner)).send(order.job.dumps() if order.job else NUDGE)


def _publish_epoch(services: Services, runner: str) -> None:
    """Blobs have no conditional write here, so look again afterwards: a slow writer must not lower the epoch."""
    published = None
    while (epoch := panic_state(ChatTransaction(services)).epoch) != published:
        services.blobs.put(epoch_blob(runner), StopEpoch(epoch=epoch).dumps().encode())
        published = epoch
