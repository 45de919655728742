"""An install that has been in use for months, written straight into the store. It is seeded, and so repeatable."""

import json
import math
import random
from datetime import timedelta

from houdi.base.totals import today
from houdi.chats import audit
from houdi.chats.transaction import ChatTransaction
from houdi.features.changes import history
from houdi.features.incidents.incident import Incident, Member
from houdi.features.machines import vitals
from houdi.features.tasks import tasks
from houdi.features.watches.check import Check
from houdi.features.watches.watch import Watch
from houdi.memory import archive
from houdi.memory.entries import Entry, Shelf, person_owner
from houdi.models.budget import USAGE
from houdi.models.prices import DOLLAR
from houdi.roster.host import enrol, host_key, host_named
from houdi.roster.people import OWNER, TERMINAL_ACCOUNT, Admission, Role, Sender, admission_key
from houdi.spanish.rule import Schedule
from houdi_common.jobs import Vitals
from houdi_common.ports import Key, Put

DAY = 86_400
SENDER = Sender(account=TERMINAL_ACCOUNT)
HOSTS = ["tienda", "base-de-datos", "respaldos", "raspberry", "oficina"]
CHECKS = [
    ("http", "https://tienda.example"),
    ("unit", "nginx"),
    ("port", "localhost:5432"),
    ("certificate", "tienda.example"),
    ("container", "pagos"),
]
REMINDERS = ["Renovar el dominio", "Probar que el respaldo se restaura", "Rotar la clave del proveedor de pagos"]
NOTES = [
    "Producción es el equipo tienda",
    "Los respaldos corren a las 3 y tardan 40 minutos",
    "Prefiero Debian estable",
]
REASONS = ["Subo el límite de conexiones", "Roto los logs cada día", "Apunto el respaldo al disco nuevo"]
COMMANDS = ["systemctl status nginx", "df -h /var", "docker logs --tail 50 pagos", "journalctl -u postgresql -n 100"]
EVIDENCE = """```
● nginx.service - A high performance web server
     Active: failed (Result: exit-code)
nginx[812]: [emerg] bind() to 0.0.0.0:443 failed (98: Address already in use)
```"""


def fill(services, *, hosts, watches, audited, reminders=3, notes=3):
    """Besides the first host, whose heartbeat the others copy. Nothing that it adds ever falls due."""
    chance, now = random.Random(1), services.clock()
    names = [HOSTS[n] if n < len(HOSTS) else f"nodo-{n}" for n in range(hosts - 1)]
    _hosts(services, chance, now, names)
    _watches(services, chance, now, names, watches)
    _audit(services, chance, now, names, audited)
    _spending(services, chance)
    _changes(services, now, names, watches)
    changes = ChatTransaction(services)
    for number in range(reminders):
        due = (now // DAY + 1 + number) * DAY + 13 * 3600
        when = {"schedule": Schedule(first=due, zone="America/Santiago"), "due": due, "created": now}
        tasks.insert(
            changes, tasks.Task(person=OWNER, sender=SENDER, chat="cli:1", title=REMINDERS[number % 3], **when)
        )
        changes.commit()
    for number, role in enumerate((Role.MEMBER, Role.GUEST)):
        account = f"telegram:70{number}"
        changes.put(
            admission_key(account), Admission(account=account, name="Soporte" * (1 - number), role=role, since=now)
        )
    changes.commit()
    entries = [
        Entry(f"nota-{n}", now - (notes - n) * 3600, "", NOTES[n % 3] + f" ({n})" * (n > 2)) for n in range(notes)
    ]
    archive.add_all(services, Shelf(person_owner(OWNER)), entries)


def _put_all(services, puts):
    for first in range(0, len(puts), 100):
        services.store.commit(puts[first : first + 100])


def _hosts(services, chance, now, names):
    changes = ChatTransaction(services)
    first = host_named(changes, "principal")
    for number, name in enumerate(names):
        usual = [chance.uniform(8, 40), chance.uniform(30, 70), 86 if number == 2 else chance.uniform(20, 65)]
        beat = first.heartbeat.model_copy(update={"vitals": Vitals(cpu=usual[0], memory=usual[1], disk=usual[2])})
        enrol(changes, name, f"key-of-{name}")
        changes.put(host_key(name), first.model_copy(update={"name": name, "heartbeat": beat, "slots": {}}))
        changes.commit()
        periods = []
        for back in range(1, 30 * 96):
            start, wave = int(now // 900 - back) * 900, 1 + 0.6 * math.sin(back / 96 * math.tau)
            means = [usual[0] * wave + chance.uniform(0, 9), usual[1] + 4 * wave, usual[2] - back / 200]
            period = vitals.Period(start=start, beats=1, totals=means, peaks=means)
            periods += [] if 40 < back < 44 else [Put(Key(f"vitals#{name}", f"{start:012}"), period.pack())]
        _put_all(services, periods)


def _watches(services, chance, now, names, count):
    puts = []
    for number in range(count):
        (subject, target), host = CHECKS[number % len(CHECKS)], names[number // 3 % len(names)]
        check = Check(subject=subject, target=target, condition="fails")
        watch = Watch(
            id=f"W{number:05}",
            person=OWNER,
            sender=SENDER,
            chat="cli:1",
            host=host,
            check=check,
            every_seconds=60,
            created=now - chance.choice((18, 60, 60)) * DAY,
            firing=number % 20 == 1,
            paused=number == 6,
        )
        puts.append(Put(watch.key, watch.pack()))
        starts = [now - chance.uniform(1, 17) * DAY for _ in range(chance.choice((0, 1, 2, 4)))]
        for place, started in enumerate([*starts, *[now - 420] * watch.firing]):
            ended = started + chance.uniform(60, 3000) if place < len(starts) else None
            member = Member(
                source=watch.source,
                chat=watch.chat,
                host=host,
                name=check.name,
                problem=f"{check.name} se cayó",
                detail="Ahora: terminó con el código 1.",
                evidence=EVIDENCE,
                watched_since=watch.created,
                started=started,
                heard=started,
                ended=ended,
            )
            incident = Incident(id=f"I{number}N{place}", person=OWNER, members=[member], ended=ended)
            puts.append(Put(incident.key, incident.pack()))
    _put_all(services, puts)


def _audit(services, chance, now, names, count):
    """One entry a row, which is the most that a search has to read."""
    puts = []
    for number in range(count):
        at, what = now - 60 - number * 300, chance.choice(["done"] * 5 + ["allowed", "asked", "approved", "failed"])
        entry = audit.AuditEntry(
            at=at,
            what=what,
            person=OWNER,
            account="telegram:42",
            channel="telegram",
            chat="telegram:42",
            turn=str(number),
            asked_by="model",
            action="shell.run",
            arguments=json.dumps({"commands": [chance.choice(COMMANDS)], "writes": False}),
            profile="sysadmin",
            host=chance.choice(names),
            result="código 1" if what == "failed" else "código 0",
        )
        puts.append(
            Put(Key(f"audit#{number % 4}", f"{audit.place_of(at)}#{number}"), {"v": 1, "entries": [entry.pack()]})
        )
    _put_all(services, puts)


def _changes(services, now, names, count):
    diff = "--- /etc/app.conf\n+++ /etc/app.conf\n@@ -1,100 +1,100 @@\n" + "-limite = 100\n+limite = 200\n" * 100
    entries = [
        history.Entry(
            id=f"C{number:05}",
            at=int(now) - 2 * DAY - number * 40_000,
            host=names[number % len(names)],
            person=OWNER,
            why=REASONS[number % len(REASONS)],
            kind="host",
            state=("kept", "kept", "reverted", "undone")[number % 4],
            paths=["/etc/app.conf"],
            diff=diff,
        )
        for number in range(count)
    ]
    _put_all(services, [Put(entry.key, entry.pack()) for entry in entries])


def _spending(services, chance):
    for back in range(90):
        for kind, share in (("chat|modelo-grande", 1), ("chat|modelo-chico", 0.2), ("summary|modelo-chico", 0.05)):
            calls = round(chance.uniform(20, 110) * share)
            cost = int(calls * 0.02 * DOLLAR)
            amounts = {"calls": calls, "input": calls * 3100, "output": calls * 240, "cost": cost}
            counted = {f"{name}|{kind}": amount for name, amount in amounts.items()}
            USAGE.add(services, today(services) - timedelta(back), {"held": cost, "spent": cost, **counted})
