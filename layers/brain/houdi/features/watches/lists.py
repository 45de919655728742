"""Keeping each runner's list of watches current.

The list is a blob, and a nudge has the runner read it. Each heartbeat says which list the runner has, so a lost nudge,
a restored backup or a new disk is put right by the next one.
"""

from houdi.actions.context import Context
from houdi.base.ids import digest
from houdi.base.markdown import code
from houdi.chats.events import Notice, Reply, Status
from houdi.chats.orders import Order
from houdi.chats.panic import PANIC, panic_state
from houdi.chats.step import Step
from houdi.chats.transaction import ChatTransaction
from houdi.features.watches.watch import LISTS_CHAT, ListChanged, assignments
from houdi.roster import people
from houdi.roster.host import Host, HostSlot, host_names
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.watching.checks import WatchList, watch_list_blob

CHANGE_WHO_MAY_RUN_WHAT = ("panic.switch", "people.revoke", "people.unlink")


class Published(Record):
    digest: str
    watches: int
    epoch: int
    panic: bool


class Outdated(HostSlot):
    NAME = "watches-outdated"

    told: bool = False


def _key(host: str) -> Key:
    return Key(f"watch-list#{host}")


def publish(step: Step, event: ListChanged) -> None:
    known = host_names(step.settings, step)
    hosts = [host for host in known if host in event.hosts] if event.hosts else _with_a_list(step, known)
    if not hosts:
        return
    host, *others = hosts
    panic, watches = panic_state(step), assignments(step.settings, step, host)
    list_ = WatchList(epoch=panic.epoch, panic=panic.on, watches=watches)
    list_.digest = digest(list_.pack())
    step.services.blobs.put(watch_list_blob(host), list_.dumps().encode())
    step.put(_key(host), Published(digest=list_.digest, watches=len(watches), epoch=panic.epoch, panic=panic.on))
    step.order(Order(runner=host))
    if others:
        step.continue_with(ListChanged(hosts=others))


def _with_a_list(step: Step, hosts: list[str]) -> list[str]:
    step.fetch(map(_key, hosts))
    return [host for host in hosts if step.read(Published, _key(host))]


def compare(changes: ChatTransaction, before: Host, after: Host) -> None:
    changes.fetch([_key(after.name), PANIC])
    published, panic, heartbeat = changes.read(Published, _key(after.name)), panic_state(changes), after.heartbeat
    if heartbeat is None or (published is None and not heartbeat.watching):
        return
    if published and heartbeat.watching is None:
        _ask_for_an_update(changes, after, published.watches)
    elif (
        published is None
        or (published.digest, published.epoch, published.panic) != (heartbeat.watching, panic.epoch, panic.on)
        or (before.heartbeat and before.heartbeat.started_at != heartbeat.started_at)
    ):
        changes.post(LISTS_CHAT, ListChanged(hosts=[after.name]))


def _ask_for_an_update(changes: ChatTransaction, host: Host, watches: int) -> None:
    if watches and not host.slot(Outdated).told:
        host.keep(Outdated(told=True))
        text = (
            f"**No puedo revisar las vigilancias de {code(host.name)}**: su runner es de una versión anterior. "
            "Actualízalo con `houdi runner upgrade`, y siguen solas."
        )
        changes.post(people.home_chat(changes.services.settings), Notice(reply=Reply(text=text)))


def follow_permissions(ctx: Context, status: Status) -> None:
    if any(action in CHANGE_WHO_MAY_RUN_WHAT and what == "done" for action, _, what in ctx.turn.outcomes):
        ctx.step.post(LISTS_CHAT, ListChanged())
