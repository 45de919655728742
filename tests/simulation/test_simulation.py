"""A sample of the schedules that `scripts/simulate` runs in full, and proof that they can fail."""

import secrets

import pytest

from houdi.base.transaction import Transaction
from houdi.chats import clock, effects, inbox
from houdi.chats.chat import INBOX_ROWS, partition
from houdi.chats.transaction import Delivery
from houdi.policy import gate
from houdi_common.ports import Key
from houdi_runner.journal import Journal
from tests.simulation import run
from tests.simulation.faults import CRASHES, Schedule
from tests.simulation.invariants import Violation
from tests.simulation.stage import staged
from tests.simulation.stories import STORIES


@pytest.fixture
def stage():
    with staged() as opened:
        yield opened


def play_all(stage, schedules):
    for schedule in schedules:
        try:
            stage.play(schedule)
        except Violation as violation:
            pytest.fail(f"{violation}\nscripts/simulate --on {stage.backend.name} --trace {schedule}")
        assert stage.run.dice.injected or not schedule.fault, f"{schedule} never reached its call"


def aimed_at(stage, story, call, *kinds):
    singles = stage.single_faults(story)
    calls = stage.run.dice.calls
    return [single for single in reversed(singles) if calls[single.number].startswith(call) and single.fault in kinds]


@pytest.mark.parametrize("story", STORIES)
def test_crashes_other_faults_and_storms(stage, story):
    singles = stage.single_faults(story)
    crashes = [single for single in singles if single.fault in CRASHES]
    others = [single for single in singles if single.fault not in CRASHES]
    few = [*crashes[:: len(crashes) // 3 + 1], *others[:: len(others) // 3 + 1]]
    play_all(stage, [*few, *(Schedule(story, seed) for seed in range(2))])


@pytest.mark.parametrize("story", ["plan", "reminder", "email", "files"])
@pytest.mark.slow
def test_a_storm_on_moto(moto, story):
    with staged(moto) as stage:
        play_all(stage, [Schedule(story, 1)])


def test_a_seed_gives_the_same_run(stage):
    first = stage.play(Schedule("plan", 5))
    stage.play(Schedule("email", 5))
    assert first.dice.injected
    assert stage.play(Schedule("plan", 5)).trace == first.trace


def test_a_sender_that_lives_repeats_nothing_when_the_store_fails(stage):
    for schedule in aimed_at(stage, "denial", "store.commit", "fail-before"):
        play_all(stage, [schedule])
        assert len(stage.run.person.inbox) == 3, schedule


def _journal_forgets(patch):
    take = Journal.take
    patch.setattr(Journal, "take", lambda journal, job: take(journal, secrets.token_hex(4)))


def _effects_are_not_recorded(patch):
    patch.setattr(effects, "once", lambda step, name, kind, effect, if_unknown: effect())


def _duplicates_are_not_recognised(patch):
    patch.setattr(inbox, "digest", lambda *_: secrets.token_hex(8))


def _guards_do_not_wake(patch):
    attend = clock._attend
    patch.setattr(clock, "_attend", lambda services, item, *rest: item.data["event"] and attend(services, item, *rest))


def _commits_check_no_version(patch):
    patch.setattr(Transaction, "_expected", lambda self, key: None)


def _the_gate_never_asks(patch):
    patch.setattr(gate, "_needs_approval", lambda ctx, proposal: False)


def _reports_are_retried_briefly(patch):
    patch.setattr(run, "retry_delay", lambda queue, lease: min(lease.receives, 5))


def _a_late_stop_counts(patch):
    patch.setattr(effects, "was_started", lambda step, name: False)


def _the_inbox_has_no_order(patch):
    def key(delivery):
        return Key(partition(delivery.chat), f"{INBOX_ROWS}{delivery.lane}#{10**20 - delivery.order:020}")

    patch.setattr(Delivery, "key", property(key))


@pytest.mark.parametrize(
    ("remove", "story", "call", "fault", "caught_as"),
    [
        (_journal_forgets, "plan", "queue.send:jobs", "duplicate", "the command ran 2 times"),
        (_effects_are_not_recorded, "email", "http.gmail:send", "crash-after", "the mail left 2 times"),
        (_duplicates_are_not_recognised, "questions", "queue.send:inbox", "crash-after", "said 2 times"),
        (_guards_do_not_wake, "reminder", "queue.send:inbox", "lose", "stuck"),
        (_commits_check_no_version, "reminder", "store.commit", "stall-before", "said once|said 2 times"),
        (_the_gate_never_asks, "email", "queue.send:inbox", "delay", "unapproved"),
        (_reports_are_retried_briefly, "plan", "store.get", "outage", "for no reason|told that it did not"),
        (_a_late_stop_counts, "stopped_email", "http.gmail:send", "stall-after", "told that it did not"),
        (_a_late_stop_counts, "panicked_email", "http.gmail:send", "stall-after", "told that it did not"),
        (_the_inbox_has_no_order, "questions", "queue.send:inbox", "delay", "out of order"),
    ],
)
def test_it_fails_without_a_safeguard(stage, remove, story, call, fault, caught_as):
    tried = 0
    with pytest.MonkeyPatch.context() as patch:
        remove(patch)
        with pytest.raises(Violation, match=caught_as):
            for schedule in aimed_at(stage, story, call, fault):
                stage.play(schedule)
                tried += 1
    play_all(stage, [aimed_at(stage, story, call, fault)[tried]])
