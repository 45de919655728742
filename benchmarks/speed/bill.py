"""The monthly AWS bill: requests counted at the ports while the real handlers run, times us-east-1 list prices."""

import json
import math
import time
from collections import Counter

from benchmarks.speed.setting import on_telegram
from houdi.base.transaction import Transaction
from houdi.roster.host import enrol
from houdi_cli.dev.emulator import template
from houdi_common.jobs import Heartbeat, Signed, Vitals
from houdi_common.ports import INBOX, RESULTS, TIMERS, Put
from tests.support.models import runs

HOURS = 730
CLOCK_GB = template()["Resources"]["Clock"]["Properties"]["MemorySize"] / 1024
PRICES = {
    "DynamoDB writes": 0.625e-6,
    "DynamoDB reads": 0.125e-6,
    "SQS requests": 0.40e-6,
    "SQS FIFO requests": 0.50e-6,
    "S3 writes": 5e-6,
    "S3 reads": 0.40e-6,
    "Lambda requests": 0.20e-6,
    "Lambda GB-seconds": 0.0000166667,
    "HTTP API requests": 1e-6,
    "Scheduler": 1e-6,
    "Log GB": 0.50,
}
# Assumed, since nothing here ran on AWS.
ROUND_TRIP_SECONDS, INVOCATION_SECONDS, MODEL_SECONDS, CHANNEL_SECONDS, LOG_BYTES = 0.010, 0.020, 3, 0.3, 1_000
RUNNER_POLLS, MAPPING_POLLS = 130_000, 650_000  # The top of the reported range.
FEWEST_MAPPING_POLLS = 260_000
STORED = {"Images in ECR, 1 GB": 0.10, "Table, its backups and bucket, 0.1 GB": 0.05}


class Counting:
    """Counts what a world's ports would be billed as."""

    def __init__(self, world):
        self.used, self._sizes = Counter(), {}
        store, blobs, self._world = world.ports.store, world.ports.blobs, world
        self._wrap(
            store,
            "get",
            lambda found, keys: {"DynamoDB reads": sum(self._units([found[k]] if k in found else []) for k in keys)},
        )
        self._wrap(store, "query", lambda found, *_, **__: {"DynamoDB reads": self._units(found)})
        self._wrap(store, "commit", lambda _, writes: {"DynamoDB writes": 2 * sum(map(self._written, writes))})
        self._wrap(
            store, "add", lambda counters, *_, **__: {"DynamoDB writes": math.ceil(len(json.dumps(counters)) / 1024)}
        )
        self._wrap(blobs, "put", lambda *_: {"S3 writes": 1})
        self._wrap(blobs, "get", lambda *_, **__: {"S3 reads": 1})
        self._send = type(world.ports.queue(INBOX)).send

    def __enter__(self):
        def send(queue, body, **options):
            # Send, receive and delete; and the brain shortens the lease of what it takes.
            self.used[_requests(queue._name)] += 3 + (queue._name in (INBOX, RESULTS))
            self.used["Lambda GB-seconds"] += ROUND_TRIP_SECONDS
            if queue._name in (INBOX, RESULTS, TIMERS):
                self.invocation()
            if queue._name == TIMERS:  # The world's clock fires timers by sweeping, so this one is only billed.
                self.used["DynamoDB reads"] += 1
            else:
                self._send(queue, body, **options)

        type(self._world.ports.queue(INBOX)).send = send
        return self

    def __exit__(self, *_):
        type(self._world.ports.queue(INBOX)).send = self._send

    def invocation(self):
        """At the brain's 1 GB, which is the most that a function has."""
        self.used.update({"Lambda requests": 1, "Lambda GB-seconds": INVOCATION_SECONDS, "Log GB": LOG_BYTES / 1e9})

    def take(self):
        used, self.used = self.used, Counter()
        return used

    def _wrap(self, port, name, billed):
        original = getattr(port, name)

        def counted(*arguments, **options):
            arguments = (list(arguments[0]),) if name == "get" and port is self._world.ports.store else arguments
            result = original(*arguments, **options)
            self.used.update({**billed(result, *arguments, **options), "Lambda GB-seconds": ROUND_TRIP_SECONDS})
            return result

        setattr(port, name, counted)

    def _units(self, items):
        return max(math.ceil(sum(len(json.dumps(item.data)) + 100 for item in items) / 4096), 1)

    def _written(self, write):
        before = self._sizes.get(write.key, 1)
        if isinstance(write, Put):
            self._sizes[write.key] = len(write.encoded().encode()) + 100
        return math.ceil(max(before, self._sizes.get(write.key, 1)) / 1024)


def _requests(queue):
    return "SQS FIFO requests" if queue.endswith(".fifo") else "SQS requests"


def dollars(used):
    return sum(PRICES[name] * amount for name, amount in used.items())


def scaled(used, factor):
    return Counter({name: amount * factor for name, amount in used.items()})


def idle_hour(world, counting, beat):
    for second in range(0, 3600, 20):
        world.now += 20
        if second % 100 == 0:
            beat()
        if second % 60 == 0:
            before = counting.used["Lambda GB-seconds"]
            counting.used["Scheduler"] += 1
            counting.invocation()
            world.backend.tick(world.services)
            counting.used["Lambda GB-seconds"] -= (counting.used["Lambda GB-seconds"] - before) * (1 - CLOCK_GB)
        world.settle()
    return counting.take()


def a_hundred_messages(world, telegram, counting):
    """Twenty commands, twenty reminders, forty chats, and twenty goals that take a plan."""
    world.model.otherwise = lambda prompt: runs("ls") if prompt.last.endswith("workspace?") else "De acuerdo. " * 30
    texts = [
        "/status",
        "recordame en 2 horas la cuenta {}",
        "explícame el misterio {}",
        "¿y por qué pasa eso {} veces?",
        "¿qué ocupa más espacio en mi workspace?",
    ]
    for number in range(100):
        counting.used["HTTP API requests"] += 1
        counting.invocation()
        telegram.say(texts[number % 5].format(number))
    world.wait(7300)
    waiting = MODEL_SECONDS * len(world.model.prompts) + CHANNEL_SECONDS * len(telegram.calls)
    return counting.take() + Counter({"Lambda GB-seconds": waiting})


def standing_costs(mapping_polls=MAPPING_POLLS):
    """What is billed even if no handler ever runs."""
    resources = template()["Resources"].values()
    alarms = [r["Properties"] for r in resources if r["Type"] == "AWS::CloudWatch::Alarm"]
    metrics = sum(sum("MetricStat" in m for m in alarm.get("Metrics", [])) or 1 for alarm in alarms)
    events = [event for r in resources for event in r.get("Properties", {}).get("Events", {}).values()]
    sources = [e["Properties"]["Queue"]["Fn::GetAtt"].partition(".")[0] for e in events if e["Type"] == "SQS"]
    queues = [template()["Resources"][name]["Properties"]["QueueName"]["Fn::Sub"] for name in sources]
    polls = RUNNER_POLLS * PRICES["SQS requests"] + mapping_polls * sum(PRICES[_requests(queue)] for queue in queues)
    return {
        f"Empty polls: a runner and {len(queues)} event sources": polls,
        f"Alarms, on {metrics} metrics": 0.10 * metrics,
        **STORED,
    }


def measure():
    with on_telegram() as (world, telegram), Counting(world) as counting:
        idle = scaled(idle_hour(world, counting, world.runner.beat), HOURS)
        assert world.model.prompts == []
        busy = scaled(a_hundred_messages(world, telegram, counting), HOURS / 24)
    fixed = {**standing_costs(), "Sweeps, heartbeats and the watchdog": dollars(idle)}
    for what, cost in fixed.items():
        yield what, f"${cost:.2f}"
    yield "**Idle**", f"**${sum(fixed.values()):.2f}**"
    yield (
        "Idle, at the fewest polls reported",
        f"${sum(standing_costs(FEWEST_MAPPING_POLLS).values()) + dollars(idle):.2f}",
    )
    yield (
        "100 messages a day: "
        + ", ".join(f"{n} ${PRICES[n] * a:.2f}" for n, a in busy.items() if PRICES[n] * a > 0.005),
        f"${dollars(busy):.2f}",
    )
    yield "The custom metric, if there are faults in every hour", "$0.30"
    yield "**With 100 messages a day**", f"**${sum(fixed.values()) + dollars(busy) + 0.30:.2f}**"


def measure_runners():
    """The first runner is real. The others are signed heartbeats."""
    alone = None
    for others in (0, 1, 10, 100):
        with on_telegram() as (world, _), Counting(world) as counting:
            names = [f"host-{number}" for number in range(others)]
            for name in names:
                records = Transaction(world.ports.store)
                enrol(records, name, name)
                records.commit()

            def beat(world=world, names=names):
                world.runner.beat()
                about = {
                    "version": "0",
                    "unconfined": None,
                    "booted_at": 0,
                    "started_at": 0,
                    "vitals": Vitals(cpu=1, memory=1, disk=1),
                }
                heartbeat = Heartbeat(at=world.now, profiles=list(world.runner.profiles.values()), **about)
                for name in names:
                    world.ports.queue(RESULTS).send(Signed.of(heartbeat, name, name).dumps())

            counting.take()
            started = time.process_time()
            cost = dollars(idle_hour(world, counting, beat)) * HOURS
            cpu = time.process_time() - started
        alone = cost if alone is None else alone
        if others:
            each = (cost - alone) / others + RUNNER_POLLS * PRICES["SQS requests"]
            yield (
                f"Each of {others} more runners",
                f"${each:.3f} a month; {cpu / (others + 1) * 1000:.0f} ms of CPU an hour",
            )
