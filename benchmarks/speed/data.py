"""An install with ten times the usual data."""

import random
import time
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from houdi import app
from houdi.base.transaction import until_settled
from houdi.chats.chat import Chat, chat_key
from houdi.chats.transaction import ChatTransaction
from houdi.features.tasks import tasks
from houdi.memory import archive
from houdi.memory.entries import Entry, Shelf, person_owner
from houdi.roster.people import OWNER, Sender
from houdi.spanish import times
from houdi_common import local
from houdi_common.settings import Settings

_WORDS = [
    a + b + c
    for a in ("ma", "te", "lo", "pi", "su", "ca", "de", "fo")
    for b in ("ra", "ne", "li", "to", "bu", "ga")
    for c in ("", "n", "dor", "mento", "cia", "lla", "zco", "nte", "ble", "xo")
]
_WEIGHTS = [1 / rank for rank in range(1, len(_WORDS) + 1)]


def sentence(words, length):
    return " ".join(words.choices(_WORDS, _WEIGHTS, k=length))


def fill(houdi, own):
    """100,000 turns, all the owner's: `own` in the chat that is measured, and the rest spread over the others."""
    services, words, now = (
        app.build(Settings(houdi.variables), local.open_ports(houdi.home)),
        random.Random(0),
        time.time(),
    )
    for number in range(1, 1001):
        chat, turns = f"cli:{number}", own if number == 1 else -(-(100_000 - own) // 999)
        entries = [
            Entry(id=f"{number}-{n}", at=now - (turns - n) * 600, speaker="", text=sentence(words, 15))
            for n in range(turns)
        ]
        archive.add_all(services, Shelf(person_owner(OWNER), chat), entries)
        until_settled(partial(_add_tasks, services, number, words, now))


def _add_tasks(services, number, words, now):
    changes, chat = ChatTransaction(services), f"cli:{number}"
    changes.put(chat_key(chat), Chat(id=chat))
    for n in range(10):
        schedule = times.read(f"en {n + 2} días", datetime.now(ZoneInfo("UTC")), whole=True)
        person = OWNER if number <= 90 else f"telegram:{number % 20}"
        about = {"sender": Sender(account="cli:owner"), "chat": chat, "title": sentence(words, 4), "created": now}
        tasks.insert(changes, tasks.Task(person=person, schedule=schedule, due=schedule.first, **about))
    changes.commit()
