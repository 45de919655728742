import pytest

from houdi_common.watching.checks import Assignment, Check
from houdi_common.watching.tracker import Tracker

CHECK = Check(subject="load", condition="above", value="80")
WATCH = Assignment(person="owner", id="1A", revision=1, check=CHECK, every_seconds=5, profile="operator")


def news(values):
    tracker = Tracker.of(WATCH, None)
    return [value for place, value in enumerate(values) if tracker.take(WATCH, CHECK.compare(value), 5 * place)]


@pytest.mark.parametrize(("low", "longest_stay"), [(79, 100), (10, 7)])
def test_twenty_crossings_are_at_most_two_messages(low, longest_stay):
    for stay in range(1, longest_stay + 1):
        assert len(news(([81] * stay + [low] * stay) * 10)) <= 2, stay


def test_the_third_failure_alerts_the_second_success_recovers_and_a_relapse_that_lasts_is_told():
    assert news([81, 82, 83, 84, 11, 12, 13, *range(91, 99)]) == [83, 12, 98]
