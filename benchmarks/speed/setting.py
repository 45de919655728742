"""What the parts share: the tests' own fakes and harness, outside pytest."""

import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from houdi_cli.dev.emulator import moto_server
from houdi_common.aws.clients import Clients
from houdi_common.settings import Settings
from tests.support.backends import OnMoto, OnSqlite
from tests.support.models import FakeModels
from tests.support.processes import Houdi
from tests.support.telegram import FakeTelegram
from tests.support.world import World


def median_ms(work, times, *, warm_up=0):
    taken = []
    for number in range(warm_up + times):
        started = time.perf_counter()
        work(number)
        taken.append(time.perf_counter() - started)
    return statistics.median(taken[warm_up:]) * 1000


def in_turns(works, times, *, warm_up=0):
    """The median of each, in milliseconds. They take turns, so that all meet the same noise."""
    rounds = [[median_ms(lambda _, work=work, n=n: work(n), 1) for work in works] for n in range(warm_up + times)]
    return [statistics.median(taken) for taken in zip(*rounds[warm_up:], strict=True)]


@contextmanager
def folder():
    # Not in /tmp, which may be memory: a commit must cost what it costs on a disk.
    with tempfile.TemporaryDirectory(prefix="houdi-benchmark-", dir="/var/tmp") as name:
        yield Path(name)


@contextmanager
def command():
    with folder() as place, FakeModels() as model, closing(Houdi(place, model)) as houdi:
        model.otherwise = "De acuerdo."
        yield houdi


@contextmanager
def moto():
    with moto_server() as account:
        yield OnMoto(account, Clients(Settings(account)))


@contextmanager
def on_telegram(backend=None):
    with folder() as place, FakeModels() as model, FakeTelegram() as telegram:
        world = World(backend or OnSqlite(place / "home"), place, model)
        model.otherwise = "De acuerdo."
        try:
            yield world, telegram.attach(world)
        finally:
            world.stop_runner()
