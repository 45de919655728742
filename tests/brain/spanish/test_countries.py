from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from houdi.spanish import times


@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("America/Cordoba", "10-17"),
        ("America/Mendoza", "10-17"),
        ("America/Rosario", "10-17"),
        ("America/Ciudad_Juarez", "05-10"),
        ("Mexico/General", "05-10"),
    ],
)
def test_a_holiday_is_that_of_the_zones_country(zone, day):
    schedule = times.read("el día de la madre", datetime(2027, 3, 10, tzinfo=ZoneInfo(zone)))
    assert f"{schedule.local(schedule.first):%m-%d}" == day
