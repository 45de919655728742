"""A change that its host had to settle out of reach. Whoever was left wondering hears how, once the host is back."""

from houdi.actions.context import Context
from houdi.base.markdown import code, plain
from houdi.chats.events import Notice, Reply
from houdi.chats.transaction import ChatTransaction
from houdi.features.changes import history
from houdi.roster.host import Host
from houdi_common.limits.host import CHANGE_DAYS
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.work.changes import Outcome


class Unheard(Record):
    chat: str


def _key(host: str, id_: str) -> Key:
    return Key(f"unheard-changes#{host}", id_)


def tell_later(ctx: Context, host: str, id_: str) -> None:
    ctx.step.put(_key(host, id_), Unheard(chat=ctx.chat.id), expires_at=ctx.now + CHANGE_DAYS * 86_400)


def tell(changes: ChatTransaction, _: Host, host: Host) -> None:
    outcomes = [Outcome.unpack(each) for each in host.heartbeat.settled] if host.heartbeat else []
    changes.fetch(_key(host.name, outcome.id) for outcome in outcomes)
    for outcome in outcomes:
        if (unheard := changes.read(Unheard, key := _key(host.name, outcome.id))) is None:
            continue
        changes.delete(key)
        if (entry := history.find(changes, outcome.id)) and entry.state == "unconfirmed":
            entry.state, entry.story = outcome.state, outcome.story
            history.save(changes, entry)
            text = f"Ya sé cómo terminó «{plain(entry.why)}» en {code(host.name)}. {plain(outcome.story)}"
            changes.post(unheard.chat, Notice(reply=Reply(text=text)))
