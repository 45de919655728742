"""On SQS, a brain that dies frees its chat without waiting for the queue's visibility timeout."""

import json
import threading
import time

import pytest

from houdi_common.bundled import bundled
from houdi_common.limits import core as limits
from houdi_common.ports import INBOX, Unavailable
from houdi_functions import brain, consumers, runtime


class Killed(BaseException):
    pass


@pytest.fixture
def invoke(world, monkeypatch):
    """Gives a wake to the handler as Lambda does, with `work` in the place of its turn."""
    if not world.variables.get("HOUDI_STACK"):
        pytest.skip("on one machine, the next brain resumes at once")
    monkeypatch.setattr(runtime, "services", lambda: world.services)

    def invoke(work):
        world.post("/version")
        lease, event = world.ports.queue(INBOX).receive(), json.loads(bundled("events/brain-wake.json").read_text())
        event["Records"][0] |= {"body": lease.body, "receiptHandle": lease.receipt}
        monkeypatch.setitem(consumers.CONSUMERS, INBOX, lambda *_: work())
        return brain.handler(event, None)

    return invoke


def is_free_after(seconds, world, monkeypatch):
    monkeypatch.setattr("moto.sqs.models.unix_time_millis", lambda *_: (time.time() + seconds) * 1000)
    monkeypatch.setattr("moto.sqs.models.unix_time", lambda *_: time.time() + seconds)
    return world.ports.queue(INBOX).receive() is not None


@pytest.mark.both_backends
def test_a_dead_brains_chat_is_free_within_ninety_seconds(world, invoke, monkeypatch):
    def die():
        raise Killed

    with pytest.raises(Killed):
        invoke(die)
    assert not is_free_after(0, world, monkeypatch)
    assert is_free_after(90, world, monkeypatch)


@pytest.mark.both_backends
def test_a_slow_brain_keeps_renewing_and_a_failure_is_still_handed_back_soon(world, invoke, monkeypatch):
    queue, delays, renewed = world.ports.queue(INBOX), [], threading.Semaphore(0)
    release = queue.release

    def noting(lease, *, delay):
        release(lease, delay=delay)
        delays.append(delay)
        renewed.release()

    def fail_late():
        assert all(renewed.acquire(timeout=20) for _ in range(2))
        raise Unavailable

    monkeypatch.setattr(limits, "HELD_SECONDS", 1.5)
    monkeypatch.setattr(queue, "release", noting)
    assert invoke(fail_late)["batchItemFailures"]
    assert delays[:2] == [1.5, 1.5] and delays[-1] == 1
