from contextlib import suppress
from datetime import datetime
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from houdi.spanish import finding, times
from houdi.spanish.changing import changed
from houdi.spanish.parts import Unclear
from houdi.spanish.saying import moment_in_words, repeat_in_words
from houdi_common.limits import schedule as limits

PIECES = (
    "a las|a la una|en|de|del|el|y|menos|para|cada|todos los|hasta|hasta el|desde|a partir de|durante|hoy|mañana|esta"
    "|pasado mañana|ayer|lunes|domingo|los viernes|de lunes a viernes|febrero|de diciembre|de la tarde|noche|madrugada"
    "|mediodía|medianoche|media|cuarto|horas|minutos|días|semanas|meses|años|mes|que viene|próximo|último|quinto|fin de"
    "|día hábil|navidad|pascua|el día del padre|antes de|después de|temprano|por medio|3 veces|de 9 a 18|pm|am|0|1|2|5"
    "|12|24|29|31|99|2027|9999|999999999|0,01|23:30|00:30|24:00|29/2|0/0|0000-00-00|treinta y uno|mil|hora de Japón|,"
    "|todos los días|cada 2 horas|cada mes|en 3 días|a las 5|el 31|excepto el lunes|a esta hora|1 hora antes|cada año"
)
phrases = st.lists(st.sampled_from(PIECES.split("|")), min_size=1, max_size=6).map(" ".join)
zones = st.sampled_from(["America/Santiago", "Europe/Madrid", "America/Mexico_City", "Australia/Lord_Howe", "UTC"])
CLOCK_CHANGES = [1806807600, 1820116800]
instants = st.integers(0, 4 * 10**9) | st.builds(int.__add__, st.sampled_from(CLOCK_CHANGES), st.integers(-9000, 9000))
nows = st.builds(lambda at, zone: datetime.fromtimestamp(at, ZoneInfo(zone)), instants, zones)


def check(schedule, now):
    dues = list(islice(schedule.following(now.timestamp()), 4))
    assert dues[0] == schedule.first > now.timestamp()
    assert all(later - earlier >= limits.SHORTEST_INTERVAL_SECONDS - 0.01 for earlier, later in pairwise(dues))
    assert moment_in_words(schedule.local(dues[0]), now)
    assert bool(repeat_in_words(schedule, now)) == bool(schedule.repeat)


def test_any_text_is_unclear_or_gives_ever_later_times_in_the_future():
    read = []

    @settings(max_examples=800)
    @given(phrases | st.text(max_size=40), nows)
    def holds(text, now):
        with suppress(Unclear):
            check(times.read(text, now), now)
            read.append(text)

    holds()
    assert len(read) >= 80, "too little was read for this to mean anything"


@settings(max_examples=500)
@given(
    st.sampled_from(["mañana", "cada hora", "los lunes", "el 31 de cada mes", "cada 3 días, 2 veces"]), phrases, nows
)
def test_any_change_is_unclear_or_in_the_future(was, phrase, now):
    schedule = times.read(was, now)
    with suppress(Unclear):
        check(changed(schedule, schedule.first, phrase, now), now)


@pytest.mark.parametrize("piece", ["1 ", "a las 5 y ", "lunes, ", "en 1 hora y ", '"', "a", "que el 5 ", "mañana x "])
def test_the_work_on_a_text_is_bounded_by_its_length(piece, monkeypatch):
    tried, readings = [], finding._readings
    monkeypatch.setattr(finding, "_readings", lambda words, start: tried.append(start) or readings(words, start))
    text = piece * (limits.TIME_TEXT_CHARS // len(piece))
    with suppress(Unclear):
        finding.find(text)
    assert 0 < len(tried) <= 4 * len(text)

    tried.clear()
    with pytest.raises(Unclear, match="demasiado largo"):
        finding.find(text * 400)
    assert not tried
