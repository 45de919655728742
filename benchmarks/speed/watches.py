"""What watches cost: CPU and memory on a real runner, and the bill on AWS."""

import time
from contextlib import ExitStack

import psutil

from benchmarks.speed import bill
from benchmarks.speed.setting import command, on_telegram
from tests.support.watching import Site

WATCHES, MINUTES = 500, 2
PUBLIC_CHECK_SECONDS = 0.3  # Assumed. The addresses of one round are checked side by side.


def conditions(houdi, site, secure):
    """Of every ten: three pages, two ports, and a certificate, a log, a process, a disk and a command."""
    for number in range(WATCHES // 10):
        (houdi.workspace / f"{number}.log").write_text("1\n")
        yield from (f"http {site.url}{number}/{page} contiene bien" for page in range(3))
        yield from (f"puerto 127.0.0.1:{'0' * zeros}{site.port}" for zeros in (2 * number, 2 * number + 1))
        yield f"certificado 127.0.0.1:{'0' * number}{secure.port}"
        yield f"log {number}.log contiene ERROR"
        yield f"proceso {''.join(c.upper() if number >> at & 1 else c for at, c in enumerate('python'))}"
        yield f"el disco pasa del 99,{number}%"
        yield f"`cat {number}.log` pasa de 5"


def cpu_and_memory(runner):
    family = [runner, *runner.children(recursive=True)]
    return sum(sum(each.cpu_times()[:4]) for each in family), runner.memory_info().rss


def measure():
    with command() as houdi, Site() as site, Site() as secure:
        secure.certify(houdi.folder, time.time(), days_left=60)
        server = psutil.Process(houdi.start("up").pid)
        assert "Código de salida: 0" in houdi.say("/exec pwd")["replies"][0]
        runner = next(each for each in server.children() if "houdi_runner" in each.cmdline())
        _, memory_before = cpu_and_memory(runner)
        for condition in conditions(houdi, site, secure):
            (reply,) = houdi.follow(houdi.say(f"/watch add {condition} cada 1 min"))["replies"]
            assert reply.startswith("Listo"), reply
        assert f"Hay {WATCHES - 200} más" in houdi.say("/watch list")["replies"][0]
        time.sleep(5)
        (cpu_before, _), requests = cpu_and_memory(runner), site.requests
        time.sleep(60 * MINUTES)
        cpu, memory = cpu_and_memory(runner)
        assert site.requests - requests >= 0.95 * MINUTES * WATCHES * 3 / 10, "the checks were not made"
    yield f"{WATCHES} watches at a minute each", f"{100 * (cpu - cpu_before) / (60 * MINUTES):.1f}% of a core"
    yield "What they add to the runner's memory", f"{(memory - memory_before) / 1e6:.0f} MB"


def measure_bill():
    for interval in ("", "cada 1 min"):
        with on_telegram() as (world, _), bill.Counting(world) as counting, ExitStack() as stack:
            private, *public = [stack.enter_context(Site()) for _ in range(6)]
            world.configure(WEB_ALLOWED_PRIVATE_HOSTS=",".join(site.address for site in public))
            for url in (*(f"{private.url}{page}" for page in range(45)), *(site.url for site in public)):
                assert "Listo" in world.send(f"/watch add http {url} {interval}")

            def beat(world=world):
                world.runner.watcher.round(patience=None)
                world.runner.beat()

            counting.take()
            rounds = public[0].requests
            hour = bill.idle_hour(world, counting, beat)
            hour["Lambda GB-seconds"] += (public[0].requests - rounds) * PUBLIC_CHECK_SECONDS
        total = sum(bill.standing_costs().values()) + bill.dollars(hour) * bill.HOURS
        yield f"Idle, with 50 watches, five of them public {interval or 'at their usual interval'}", f"${total:.2f}"
