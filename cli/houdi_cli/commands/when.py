"""`houdi when`."""

import json
import sys
from datetime import datetime
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

import click

from houdi_cli import options
from houdi_cli.errors import Problem

_REPEATS_SHOWN = 3


@click.command("when")
@click.argument("text", nargs=-1, metavar="[TEXTO]")
@options.as_json
def command(text: tuple[str, ...], as_json: bool) -> None:
    """Explica cómo se entiende una fecha, sin agendar nada. Con --json y sin TEXTO, lee JSON Lines."""
    from houdi.base.settings import TurnSettings
    from houdi_cli.home import load_settings
    from houdi_cli.questions import BadLine, read_question
    from houdi_common.text import well_formed

    if not (text or as_json):
        raise Problem('Falta el texto. Por ejemplo: houdi when "el viernes a las 5 de la tarde"')
    zone = load_settings()(TurnSettings).houdi_timezone
    if text:
        phrase, now = well_formed(" ".join(text)), datetime.now(ZoneInfo(zone))
        print(json.dumps(answer(phrase, now), ensure_ascii=False) if as_json else _in_words(phrase, now))
        return
    for line in filter(bytes.strip, sys.stdin.buffer):
        try:
            found = answer(*read_question(line, zone))
        except BadLine as error:
            found = {"times": [], "problem": "not understood", "error": str(error)}
        print(well_formed(json.dumps(found, ensure_ascii=False)), flush=True)


def answer(text: str, now: datetime) -> dict[str, Any]:
    from houdi.spanish import times
    from houdi.spanish.parts import Unclear

    try:
        schedule = times.read(text, now)
    except Unclear as unclear:
        return {"times": [], "problem": unclear.trouble}
    dues = islice(schedule.following(now.timestamp()), _REPEATS_SHOWN)
    return {"times": [schedule.local(due).isoformat(timespec="seconds") for due in dues], "problem": None}


def _in_words(text: str, now: datetime) -> str:
    from houdi.spanish import saying, times
    from houdi.spanish.parts import Unclear

    try:
        schedule = times.read(text, now)
    except Unclear as unclear:
        return str(unclear)
    repeats = saying.repeat_in_words(schedule, now)
    dues = map(schedule.local, islice(schedule.following(now.timestamp()), _REPEATS_SHOWN))
    rows = [
        f"{due.isoformat(timespec='seconds')}  {saying.moment_in_words(due, now)} ({schedule.zone})" for due in dues
    ]
    return "\n".join([f"Se repite {repeats}. Las próximas:", *rows] if repeats else rows)
