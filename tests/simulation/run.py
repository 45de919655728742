"""One schedule: webhook, brains, clock and runner as processes that die, around people who chat over Telegram."""

import json
import math
import random
from functools import partial
from itertools import count

from houdi import app
from houdi_cli.dev import lambdas
from houdi_common.ports import INBOX, RESULTS, Put, Unavailable
from houdi_functions.consumers import retry_delay
from houdi_runner.runner import Runner
from tests.simulation import faults, invariants
from tests.simulation.invariants import Violation
from tests.simulation.people import Admin, Person
from tests.simulation.scheduler import Crash, Process, Scheduler
from tests.support.telegram import SECRET
from tests.support.world import ADMIN_ID, OWNER_ID, START

_LEASE_SECONDS = 360
_SWEEP_SECONDS = 60
_PATIENCE_SECONDS = 4 * 3600
_SKEW_NS = 50_000_000


class Run:
    def __init__(self, stage, schedule):
        self.stage, self.schedule = stage, schedule
        self.dice, self.ids = faults.Dice(schedule), random.Random(0)
        random.seed(0)
        self.scheduler = Scheduler(START, self.dice.choose)
        self.trace, self._has_begun = [], False
        self.unknowable = set()
        """Ids of the messages whose sender could not learn, or could not record, that they were delivered."""
        self.had_twins = False
        """Two brains were given one message at once."""
        self.has_watches = False
        """The runner then beats, and makes its checks, every minute."""
        self.has_deadlines = False
        """The runner then looks every minute for a change that nobody confirmed."""
        self.buried_replies = self.in_transit = 0
        self._down_until, self._looks, self._idle_brains, self._ticks = {}, set(), [], count()
        self._runner, self._runner_is_polling, self._runner_must_look = None, False, False

    def play(self, story):
        self._start_runner()
        while not self.scheduler.is_idle:  # One heartbeat, which is spared, keeps the runner online throughout.
            self.scheduler.step()
        self._has_begun = True
        self.scheduler.after(_SWEEP_SECONDS, self._sweep)
        person, admin = Person(self, OWNER_ID), Admin(self, ADMIN_ID)
        self.person, self.admin = person, admin
        person.begin(story(person))
        while not (person.is_done and self.scheduler.is_idle and admin.is_done and not invariants.unfinished(self)):
            self.scheduler.step()
            if self.scheduler.is_idle or self.dice.sometimes(0.3):
                person.look()
                admin.look()
            if self.scheduler.now > START + _PATIENCE_SECONDS + (0 if self.scheduler.is_idle else _SWEEP_SECONDS):
                raise Violation(f"stuck: awaiting {person.awaited!r}, with {invariants.unfinished(self)} left")
        invariants.check_replies(self)
        person.review()

    def suffered(self, *prefixes, who=None):
        """Whether a fault was injected at such a call."""
        return any(call.startswith(prefixes) and who in (None, by) for _, by, call, _ in self.dice.injected)

    def time_ns(self):
        """Machines' clocks disagree a little."""
        return int(self.scheduler.now * 1e9) + next(self._ticks) * 1000 + self.dice.choose(_SKEW_NS)

    def call(self, name, action, failure):
        """`action()`, with whatever the schedule has in store for it. `failure(carried_out)` makes the port's error."""
        activity = self.scheduler.current
        if activity is None or not self._has_begun:
            return action()
        if activity.process.dead:
            raise Crash
        port, fault = name.partition(".")[0], self.dice.fault_at(name, activity.process.kind)
        self.trace.append((self.scheduler.now - START, activity.process.kind, name, fault or ""))
        if fault in faults.IN_TRANSIT:
            return self._in_transit(fault, action)
        if fault == faults.OUTAGE:
            self._down_until[port] = self.scheduler.now + faults.OUTAGE_SECONDS
        if self.scheduler.now < self._down_until.get(port, 0):
            fault = "fail-before"
        if fault == faults.PAUSE:
            self.scheduler.sleep(0)
        elif fault and fault.endswith("before"):
            self._strike(activity, fault, failure)
        try:
            return action()
        finally:
            if fault and fault.endswith("after"):
                self._strike(activity, fault, failure)

    def served(self, fake, request):
        activity, shown = self.scheduler.current, self.stage.telegram.shown
        before = len(shown)
        answer = fake.respond(request)
        if len(shown) > before:
            activity.unrecorded = shown[-1].id
            self.trace.append((self.scheduler.now - START, "shown", repr(shown[-1].text or shown[-1].file), ""))
            if activity.stalled:
                self.unknowable.add(shown[-1].id)
        return answer

    def committed(self, writes):
        self.scheduler.current.unrecorded = None
        self.buried_replies += any(isinstance(w, Put) and w.key.partition.startswith("dead-replies#") for w in writes)

    def post(self, update, accepted):
        """As Telegram does: again and again until it is acknowledged, and now and then once more."""
        headers = {"host": "houdi.test", "x-telegram-bot-api-secret-token": SECRET, "content-type": "application/json"}
        body = json.dumps(update).encode()

        def ended(activity):
            if activity.process.dead or activity.result[0] == 503:
                self._later(10, partial(self.post, update, accepted))
            elif activity.result[0] != 200:
                raise Violation(f"the webhook answered {activity.result}")
            else:
                accepted()

        request = partial(lambdas.request, self.stage.webhook, "POST", "/webhook/telegram", "", headers.items(), body)
        self.scheduler.spawn(Process("webhook"), request, ended)
        if self.dice.sometimes(0.2):
            self._later(self.dice.among(0, 0, 5, 100), partial(self.post, update, lambda: None))

    def look_at(self, queue, seconds):
        wait = math.ceil(seconds) + 0.01 if seconds else 0
        look = (queue, self.scheduler.now + wait)
        if look not in self._looks:
            self._looks.add(look)
            self.scheduler.after(wait, partial(self._look, look))

    def start_job(self, body):
        return self.scheduler.spawn(self._runner, body, self._job_ended)

    def _strike(self, activity, fault, failure):
        if activity.unrecorded:
            self.unknowable.add(activity.unrecorded)
        if fault in faults.STALLS:
            activity.stalled = True
            self.scheduler.sleep(faults.STALL_SECONDS)
        elif fault in faults.FAILURES:
            raise failure(fault == "fail-after")
        else:
            self.scheduler.kill(activity.process)
            if activity.process.kind == "runner":
                self._later(self.dice.among(1, 1, 30, 1200), self._start_runner)
            raise Crash

    def _in_transit(self, fault, send):
        if fault == "duplicate":
            send()
        if fault != "lose":
            self._later(self.dice.among(1, 20, 200), send)

    def _later(self, seconds, arrive):
        def arrived():
            self.in_transit -= 1
            arrive()

        self.in_transit += 1
        self.scheduler.after(seconds, arrived)

    def _look(self, look):
        self._looks.remove(look)
        queue = look[0]
        if queue == self.stage.jobs:
            self._runner_must_look = True
            self._poll()
        elif lease := self.stage.real.queue(queue).receive(lease=_LEASE_SECONDS):
            self.look_at(queue, 0)
            self.look_at(queue, _LEASE_SECONDS)
            twins = self.dice.sometimes(0.15)
            self.had_twins |= twins
            for _ in range(1 + twins):
                self._invoke("brain" if queue in (INBOX, RESULTS) else "timer", partial(self._consume, queue, lease))

    def _consume(self, queue, lease, services):
        try:
            self.stage.backend.deliver(services, queue, lease)
        except Unavailable:
            if self.stage.backend.name == "sqlite":  # On AWS the handler has done it.
                services.queue(queue).release(lease, delay=retry_delay(queue, lease))
        else:
            services.queue(queue).delete(lease)

    def _sweep(self):
        self._invoke("clock", self.stage.backend.tick)
        self.scheduler.after(_SWEEP_SECONDS, self._sweep)
        if self.has_watches and not self._runner.dead and not self._chores:
            self._chores += [self._runner.program.beat, self._runner.program.watcher.round]
            self._poll()
        if self.has_deadlines and not self._runner.dead and not self._chores:
            self._chores.append(self._runner.program.revert_overdue)
            self._poll()

    def _invoke(self, kind, handler):
        """As on Lambda: a warm process if one is free, or else a new one. A dead one's memory is gone."""
        stage = self.stage
        services = self._idle_brains.pop() if self._idle_brains else app.build(stage.settings, stage.ports, stage.clock)

        def ended(activity):
            _require_expected(activity)
            if not activity.process.dead:
                self._idle_brains.append(services)

        self.scheduler.spawn(Process(kind), partial(handler, services), ended)

    def _start_runner(self):
        runner = Runner(self.stage.settings, self.stage.ports, self.stage.clock)
        self._runner, self._runner_is_polling, self._runner_must_look = Process("runner", runner), False, True
        self._chores = [runner.beat, runner.report_leftovers]
        self._poll()

    def _poll(self):
        """The runner's main loop: its chores, each until it works, and then its queue."""
        process, chores = self._runner, self._chores
        if process.dead or self._runner_is_polling or not (chores or self._runner_must_look):
            return

        def loop():
            while chores or self._runner_must_look:
                try:
                    if chores:
                        chores[0]()
                        chores.pop(0)
                    else:
                        self._runner_must_look = False
                        process.program.poll(0)
                except (Unavailable, OSError):
                    self._runner_must_look = True
                    self.scheduler.sleep(5)
            self._runner_is_polling = False

        self._runner_is_polling = True
        self.scheduler.spawn(process, loop, _require_expected)

    def _job_ended(self, activity):
        _require_expected(activity)
        if not activity.process.dead:
            self._chores.append(activity.process.program.report_leftovers)
            self._poll()


def _require_expected(activity):
    if activity.error and not isinstance(activity.error, Crash | Unavailable):
        raise Violation(f"the {activity.process.kind} raised {activity.error!r}") from activity.error
