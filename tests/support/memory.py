"""Other people, groups, and a look at everything that is stored."""

import json
import secrets
import zlib

from houdi.base.transaction import Transaction
from houdi.chats import inbox
from houdi.chats.events import Message
from houdi.roster.people import Admission, Role, Sender, admission_key

MEMBER_ID, GROUP = 77, 9


def admit_member(world):
    records, account = Transaction(world.ports.store), f"telegram:{MEMBER_ID}"
    records.put(admission_key(account), Admission(account=account, role=Role.MEMBER, since=0))
    records.commit()


def say_in_group(world, user, text):
    message = Message(sender=Sender(account=f"telegram:{user}", name=f"U{user}"), text=text, group=True)
    inbox.accept(world.services, f"cli:{GROUP}", message, id=secrets.token_hex(8))
    world.settle()
    entry = world.ports.store.query(f"feed#cli:{GROUP}", limit=1, reverse=True)[0]
    return "\n".join(reply["text"] for reply in entry.data["replies"])


def everything_stored(world):
    items = [json.dumps(item.data, ensure_ascii=False) for item in world.ports.store.export()]
    blobs = [zlib.decompress(world.ports.blobs.get(name)) for name in world.ports.blobs.names("memory/")]
    return "\n".join([*items, *(blob.decode("latin-1") for blob in blobs)]).lower()


def prompt_for(world, text, **options):
    """What the model is sent for a message."""
    world.model.will("Bien.")
    before = len(world.model.prompts)
    world.send(f"/ask {text}", **options)
    return world.model.prompts[before]
