"""This tree, in turns with another release if `HOUDI_BESIDE` names its `houdi` program."""

import os
import statistics
import time
from contextlib import ExitStack, contextmanager
from functools import partial

from benchmarks.speed import local
from benchmarks.speed.setting import command, in_turns
from tests.support.telegram import FakeTelegram

CHATS, EACH, MODEL_SECONDS = range(501, 511), 20, 0.1


@contextmanager
def installs():
    with ExitStack() as stack:
        found = [stack.enter_context(command())]
        if other := os.environ.get("HOUDI_BESIDE"):
            found.append(stack.enter_context(command()))
            found[1].program = other
        yield found


def compared(figures, unit):
    ours, *others = figures
    return f"{ours:.3g} {unit}" + "".join(f" against {other:.3g}: {ours / other - 1:+.0%}" for other in others)


def measure_agent():
    def ask(houdi, dialect, _):
        variables = houdi.model.variables(dialect)
        assert houdi.agent("explícame el misterio de la vida", **variables)["replies"] == ["De acuerdo."]

    for dialect in ("openai-responses", "anthropic"):  # The fake of Gemini refuses what 2b37715 sends.
        with installs() as both:
            taken = in_turns([partial(ask, houdi, dialect) for houdi in both], 5, warm_up=1)
        yield f"`houdi agent` with {dialect}", compared([ms / 1000 for ms in taken], "s")


def measure_warm():
    with installs() as both:
        processes = [houdi.start("up") for houdi in both]
        for houdi in both:
            houdi.say("/exec true")
        yield "Memory before the first model call", compared(list(map(local.megabytes, processes)), "MB")
        for kind, figures in local.latencies(*both).items():
            yield f"Warm: {kind}", compared(figures, "ms")
        yield "Warm: a plan of one command", compared(local.plans(*both), "ms")


def measure_telegram():
    with installs() as both, ExitStack() as stack:
        bots = [stack.enter_context(FakeTelegram()) for _ in both]
        for houdi, bot in zip(both, bots, strict=True):
            houdi.model.otherwise = _slow_echo
            houdi.start("up", **bot.variables(), TELEGRAM_ALLOWED_USER_IDS=",".join(map(str, CHATS)))
        rounds = [[_burst(bot) for bot in bots] for _ in range(4)][1:]
    ratios = [statistics.median(taken) / (EACH * MODEL_SECONDS) for taken in zip(*rounds, strict=True)]
    yield f"{len(CHATS) * EACH} messages in {len(CHATS)} chats", compared(ratios, "times the model's own time")


def _slow_echo(prompt):
    time.sleep(MODEL_SECONDS)
    return prompt.last.rpartition(" ")[2]


def _burst(bot):
    bot.calls.clear()
    updates = [bot.update(f"explícame el misterio {n}", user=chat) for n in range(EACH) for chat in CHATS]
    started = time.perf_counter()
    bot.queued.extend(updates)
    while len(sent := bot.called("sendMessage")) < len(updates):
        assert time.perf_counter() - started < 120, len(sent)
        time.sleep(0.02)
    taken = time.perf_counter() - started
    for chat in CHATS:
        assert [each["text"] for each in sent if int(each["chat_id"]) == chat] == [str(n) for n in range(EACH)], sent
    return taken
