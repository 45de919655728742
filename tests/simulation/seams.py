"""The product's every way out (ports, HTTP, journal, sandbox, time, chance), routed through the current run."""

import errno
import json
import secrets
import sys
import threading
import time
from concurrent.futures import Future
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from urllib.parse import parse_qsl

import httpx
import httpx2

from houdi.turn import advance
from houdi_common.ports import Ports, Unavailable
from houdi_runner import journal, machine, runner
from houdi_runner.changes import keeper
from houdi_runner.watching import watcher
from tests.support.http import Request

_IMPORTED_LATE = (
    "houdi.models.openai",
    "houdi.features.gmail.api",
    "houdi.turn.worker",
    "houdi.turn.consult",
    "houdi.channels.telegram.client",
)


class Port:
    def __init__(self, stage, port, inner):
        self._stage, self._port, self._inner = stage, port, inner

    def __getattr__(self, method):
        def call(*arguments, **options):
            action = partial(getattr(self._inner, method), *arguments, **options)
            return self._stage.run.call(f"{self._port}.{method}", action, _unavailable)

        return call


class Store(Port):
    def commit(self, writes):
        run = self._stage.run

        def commit():
            self._inner.commit(writes)
            run.committed(writes)

        run.call("store.commit", commit, _unavailable)


class Queue:
    """It also tells the run when a message may have become visible, so that nobody polls in vain."""

    def __init__(self, stage, name):
        self._stage, self._name, self._inner = stage, name, stage.real.queue(name)

    def send(self, body, *, group=None, delay=0):
        self._call("send", partial(self._inner.send, body, group=group, delay=delay), delay)

    def receive(self, *, wait=0, lease=None):
        def receive():
            if taken := self._inner.receive(lease=lease):
                self._stage.run.look_at(self._name, 0)
                self._stage.run.look_at(self._name, lease)
            return taken

        return self._call("receive", receive)

    def delete(self, lease):
        self._call("delete", partial(self._inner.delete, lease), 0)

    def release(self, lease, *, delay=0):
        self._call("release", partial(self._inner.release, lease, delay=delay), delay)

    def depth(self, **options):
        return self._call("depth", partial(self._inner.depth, **options))

    def _call(self, method, action, visible_in=None):
        run = self._stage.run

        def act():
            result = action()
            if visible_in is not None:
                run.look_at(self._name, visible_in)
            return result

        return run.call(f"queue.{method}:{self._name}", act, _unavailable)


def faulty_ports(stage):
    return Ports(Store(stage, "store", stage.real.store), partial(Queue, stage), Port(stage, "blobs", stage.real.blobs))


def install(patch, stage):
    _time_and_chance(patch, stage)
    for library in (httpx, httpx2):
        transport = _transport(library, stage)
        patch.setattr(library.Client, "_init_transport", lambda *_, transport_=transport, **__: transport_)
        patch.setattr(library.Client, "_get_proxy_map", lambda *_: {})
    _runner(patch, stage)
    _bug(patch, stage)


def _bug(patch, stage):
    understand = advance.understand

    def buggy(ctx):
        if ctx.turn.message.text.endswith("pregunta 0") and not stage.run.admin.replayed:
            raise RuntimeError("simulated")
        understand(ctx)

    patch.setattr(advance, "understand", buggy)


def _unavailable(carried_out):
    return Unavailable("simulated")


def _time_and_chance(patch, stage):
    for name in _IMPORTED_LATE:
        import_module(name)
    simulated = SimpleNamespace(
        time=stage.clock,
        monotonic=stage.clock,
        time_ns=lambda: stage.run.time_ns(),
        sleep=lambda seconds: stage.run.scheduler.sleep(seconds),
    )
    # A stall is not counted against a model's deadline, so that a story can insist on the model's answer.
    unhurried = SimpleNamespace(**vars(simulated) | {"monotonic": lambda: 0.0})
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in ("houdi", "houdi_common", "houdi_runner") and vars(module).get("time") is time:
            patch.setattr(module, "time", unhurried if name.startswith("houdi.models") else simulated)
    patch.setattr("moto.sqs.models.unix_time", lambda *_: stage.clock())
    patch.setattr("moto.sqs.models.unix_time_millis", lambda *_: stage.clock() * 1000)
    patch.setattr(secrets, "token_hex", lambda size: stage.run.ids.randbytes(size).hex())
    patch.setattr(secrets, "choice", lambda among: stage.run.ids.choice(among))


def _transport(library, stage):
    def failure(carried_out):
        return (library.ReadError if carried_out else library.ConnectError)("simulated")

    def handle(sent):
        service, fake = stage.fake_at(sent.url.port)
        headers = {name.lower(): value for name, value in sent.headers.items()}
        pairs = parse_qsl(sent.url.query.decode())
        request = Request(sent.method, sent.url.path, dict(pairs), headers, sent.read())
        request.query_pairs = pairs
        name = f"http.{service}:{request.path.rpartition('/')[2]}"
        answer = stage.run.call(name, partial(stage.run.served, fake, request), failure)
        content = answer.body if isinstance(answer.body, str | bytes) else json.dumps(answer.body)
        headers = {"Content-Type": "application/json", **answer.headers}
        return library.Response(answer.status, headers=headers, content=content)

    return library.MockTransport(handle)


def _runner(patch, stage):
    """One real sandbox serves every runner, since starting one costs more than a whole schedule."""

    def disk_full(carried_out):
        return OSError(errno.ENOSPC, "No space left on device")

    def through(name, method):
        return lambda *arguments: stage.run.call(name, partial(method, *arguments), disk_full)

    for owner, name in [(journal.Journal, "take"), *((journal.Entry, n) for n in ("starting", "record", "reported"))]:
        patch.setattr(owner, name, through(f"journal.{name}", getattr(owner, name)))

    def run(lines, **options):
        return stage.run.call("sandbox.run", partial(stage.sandbox.run, lines, **options), None)

    unconfined = stage.sandbox.why_unconfined()
    sandbox = SimpleNamespace(run=run, why_unconfined=lambda: unconfined, is_hidden=stage.sandbox.is_hidden)
    patch.setattr(machine, "Sandbox", lambda: sandbox)
    patch.setattr(keeper, "has_systemd", lambda _: False)

    class Thread:
        def __init__(self, target, args, name):
            self._body = partial(target, *args)

        def start(self):
            self._activity = stage.run.start_job(self._body)

        def is_alive(self):
            return not self._activity.finished

    class Pool:
        """Checks run in the activity that starts them."""

        def __init__(self, *_):
            pass

        def submit(self, check, *arguments):
            done = Future()
            done.set_result(check(*arguments))
            return done

    patch.setattr(watcher, "ThreadPoolExecutor", Pool)
    patch.setattr(runner, "threading", SimpleNamespace(**vars(threading) | {"Thread": Thread}))
