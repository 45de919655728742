"""`houdi up`, from outside: each figure is an HTTP request to the bridge and its whole answer."""

import http.client
import json
import random
import subprocess
import time

import psutil

from benchmarks.speed import data
from benchmarks.speed.setting import command, in_turns, median_ms
from tests.support.models import runs
from tests.support.world import TOKEN

TIMES, WARM_UP = 60, 5


def talker(houdi):
    """With the standard library's client, which adds less than httpx to what is measured."""
    connection = http.client.HTTPConnection(houdi.url.removeprefix("http://"))

    def say(text, **fields):
        body = json.dumps({"text": text, **fields}).encode()
        connection.request("POST", "/internal/cli/message", body, {"Authorization": f"Bearer {TOKEN}"})
        answer = json.load(connection.getresponse())
        assert answer["status"] == "done" or "wait" in fields, answer
        return answer

    return say


def latencies(*installs):
    """By kind of message, the median of each install. They take turns, so that all meet the same noise."""
    words = random.Random(1)

    def medians(texts):
        texts = list(texts)
        return in_turns([lambda n, say=say: say(texts[n]) for say in map(talker, installs)], TIMES, warm_up=WARM_UP)

    numbers = range(WARM_UP + TIMES)
    figures = {"command": medians("/status" for _ in numbers)}
    figures["reminder"] = medians(f"recordame mañana a las 10 pagar la cuenta {n}" for n in numbers)
    assert not any(houdi.model.prompts for houdi in installs)
    for houdi in installs:
        houdi.follow(houdi.say("explícame algo", chatId=2))  # An idle connection would not outlast the import.
    figures["chat"] = medians(f"explícame {data.sentence(words, 6)}" for _ in numbers)
    return figures


def plans(*installs):
    for houdi in installs:
        houdi.model.otherwise = lambda prompt: "Listo." if prompt.messages[-1][0] == "tool" else runs("ls")
    ask = "¿qué ocupa más espacio en mi workspace?"
    return in_turns([lambda n, say=say: say(ask, chatId=100 + n) for say in map(talker, installs)], 30, warm_up=3)


def megabytes(process):
    """The PSS of it and all its children."""
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    return sum(member.memory_full_info().pss for member in family if member.status() != "zombie") / 1e6


def measure():
    with command() as houdi:
        houdi.run("agent", "--message", "/version")  # Compiles the bytecode, as an installation would have.
        run_help = [houdi.program, "--help"]
        yield (
            "`houdi --help`",
            f"{median_ms(lambda n: subprocess.run(run_help, capture_output=True, check=True), 9):.0f} ms",
        )
        starts = []
        for _ in range(5):
            started = time.perf_counter()
            process = houdi.start("up")
            starts.append(time.perf_counter() - started)
            process.terminate()
            process.wait()
        yield "`houdi up` to healthy", f"{sorted(starts)[2]:.2f} s"


def measure_scale():
    for own in (100, 100_000):
        with command() as empty, command() as full:
            data.fill(full, own)
            empty.start("up")
            full.start("up")
            figures = latencies(empty, full)
            assert "Recuerdos que podrían servir" in full.model.prompts[1].last
        for kind, (before, after) in figures.items():
            yield (
                f"{own:,} of the turns in this chat: {kind}",
                f"{after / before:.2f}× ({after:.1f} ms against {before:.1f})",
            )
