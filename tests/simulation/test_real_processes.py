"""The real `houdi up` and its runner, killed under traffic and with a full disk. `KILLS=40` makes a longer run."""

import os
import random
import re
import resource
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress
from functools import partial

import psutil
import pytest

from tests.simulation.people import AGAIN
from tests.simulation.stories import ASKS, LATE, NOT_RUN, UNKNOWN
from tests.support.http import HANG_UP
from tests.support.telegram import FakeTelegram
from tests.support.waiting import eventually
from tests.support.world import OWNER_ID

KILLS = int(os.environ.get("KILLS", "3"))


def _unless_cut_short(respond, request):
    """A kill can land between a request's headers and its body."""
    return respond(request) if len(request.body) == int(request.headers.get("content-length", 0)) else HANG_UP


class Traffic:
    """One person, by Telegram's polling, who asks questions, asks for commands and approves each of them."""

    def __init__(self, houdi, telegram):
        self.houdi, self.telegram, self.rounds, self._approved = houdi, telegram, 0, set()
        for fake in (telegram, houdi.model):
            fake.respond = partial(_unless_cut_short, fake.respond)
        houdi.model.otherwise = lambda prompt: f"Respuesta {prompt.last.split()[-1]}."
        houdi.variables |= telegram.variables() | {
            "TELEGRAM_WEBHOOK_SECRET": "",
            "TELEGRAM_ALLOWED_USER_IDS": str(OWNER_ID),
            "HOUDI_SECURITY_PROFILE": "full-control",
            "ADMIN_APPROVAL_TTL_SECONDS": "3600",
        }

    def say(self, text):
        self.telegram.queued.append(self.telegram.update(text))

    def go_on(self):
        self.rounds += 1
        self.say(f"/ask pregunta {self.rounds}")
        self.say(f"/exec echo {self.rounds} >> registro.txt")

    def texts(self, pattern):
        for code in re.findall(r"/deny (\w+)", " ".join(message.text for message in self.telegram.shown)):
            if code not in self._approved:
                self._approved.add(code)
                self.say(f"/approve {code}")
        return [m.text.removeprefix(AGAIN) for m in self.telegram.shown if re.search(pattern, m.text)]

    def wait_for_rest(self):
        def is_at_rest():
            ended = len(set(self.texts("Código de salida"))) + len(self.texts(f"{UNKNOWN}|{NOT_RUN}"))
            if len(set(self.texts(ASKS))) < self.rounds or ended < self.rounds:
                return False
            return len(set(self.texts("Respuesta"))) == self.rounds and not self.telegram.queued

        eventually(is_at_rest, 200)

    def check(self, may_repeat):
        answers = list(dict.fromkeys(self.texts("Respuesta")))
        assert answers == [f"Respuesta {number}." for number in range(1, self.rounds + 1)]
        assert len(set(self.texts(ASKS))) == self.rounds
        ran = Counter((self.houdi.workspace / "registro.txt").read_text().split())
        assert set(ran.values()) == {1}
        done = set(re.findall(r"echo (\d+)", " ".join(self.texts(f"Código de salida|{LATE}"))))
        assert done <= set(ran)
        assert len(set(ran) - done) <= len(self.texts(UNKNOWN))
        named = self.texts(f"Respuesta|{ASKS}|Código de salida")
        assert len(named) - len(set(named)) <= may_repeat
        assert not self.texts("error interno")
        print(
            f"{self.rounds} rounds: {len(ran)} commands ran, {len(done)} reported done, {len(self.texts(UNKNOWN))} "
            f"unknown, {len(self.texts(NOT_RUN))} not run; {len(named) - len(set(named))} replies repeated"
        )


@pytest.fixture
def traffic(houdi):
    with FakeTelegram() as telegram:
        yield Traffic(houdi, telegram)


def _wait_a_little(traffic, chance):
    """Until the next reply and a moment more, so that the kill lands inside a step however fast the machine is."""
    traffic.go_on()
    for _ in range(chance.randint(1, 3)):
        shown, give_up = len(traffic.texts("")), time.monotonic() + 5
        eventually(lambda shown=shown, until=give_up: len(traffic.texts("")) > shown or time.monotonic() > until)
    time.sleep(chance.uniform(0, 0.04))


@pytest.mark.slow
def test_houdi_up_is_killed_under_traffic(houdi, traffic):
    chance = random.Random(1)
    for _ in range(KILLS):
        server = houdi.start("up")
        _wait_a_little(traffic, chance)
        server.kill()
        server.wait()
    houdi.start("up")
    traffic.wait_for_rest()
    traffic.check(may_repeat=KILLS)
    assert not traffic.texts(f"{UNKNOWN}|{NOT_RUN}")


def _runner_of(server, killed):
    for child in psutil.Process(server.pid).children():
        with suppress(psutil.Error):
            if "houdi_runner" in child.cmdline() and child not in killed and child.num_threads() > 2:
                return child
    return None


def test_the_runner_is_killed_under_traffic(houdi, traffic):
    chance, server, killed = random.Random(2), houdi.start("up"), []
    for _ in range(KILLS):
        runner = eventually(lambda: _runner_of(server, killed))
        traffic.go_on()
        eventually(lambda: len(traffic.texts(ASKS)) == traffic.rounds, 60)
        journal, give_up = houdi.home.glob, time.monotonic() + 5
        while not any(journal("**/journal/open/*")) and time.monotonic() < give_up:
            traffic.texts("")
        time.sleep(chance.uniform(0, 0.03))
        runner.kill()
        killed.append(runner)
    traffic.go_on()
    traffic.wait_for_rest()
    traffic.check(may_repeat=0)


@pytest.fixture(params=["tmpfs", "rlimit"])
def full_disk(request, houdi):
    """`with full_disk(server):`. A limit on file sizes stands in for a disk, where mounting one is not allowed."""

    @contextmanager
    def limited(server):
        before = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (16_384, before[1]))
        yield
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, before)

    @contextmanager
    def filled(server):
        with suppress(OSError), (houdi.home / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(65_536))
        yield
        (houdi.home / "filler").unlink()

    if request.param == "rlimit":
        yield limited
        return
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", houdi.home], capture_output=True).returncode:
        pytest.skip("mounting is not allowed here")
    houdi.workspace.mkdir()
    yield filled
    houdi.close()
    subprocess.run(["umount", "--lazy", houdi.home], check=True)


@pytest.mark.slow
def test_a_full_disk_refuses_messages_and_loses_none(houdi, traffic, full_disk):
    server = houdi.start("up")
    traffic.go_on()
    traffic.wait_for_rest()
    with full_disk(server):
        traffic.go_on()
        for _ in range(200):  # SQLite's log may have room left inside it.
            if (refused := houdi.http.post("/internal/cli/message", json={"text": "/version", "wait": 0})).is_error:
                break
        assert (refused.status_code, refused.json()["message"]) == (503, "No pude guardar el mensaje. Prueba de nuevo.")
        traffic.go_on()
        polls = len(traffic.telegram.called("getUpdates"))
        eventually(lambda: len(traffic.telegram.called("getUpdates")) > polls + 1, 60)
        assert traffic.telegram.queued, "Telegram was told to forget a message that was not stored"
    traffic.wait_for_rest()
    traffic.check(may_repeat=1)
    assert server.poll() is None
