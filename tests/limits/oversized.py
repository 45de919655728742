"""Feeds a parser its worst inputs, in a process that the kernel ends if it takes too much memory or processor time."""

import resource
import sys
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from houdi import app
from houdi_common.limits.channels import WEBHOOK_BODY_BYTES
from houdi_common.limits.core import MESSAGE_BYTES

MEMORY_BYTES = 600_000_000
CPU_SECONDS = 30
"""For all of a parser's inputs. It is there to end a blow-up, and is many times what they take."""


def filled(piece, size):
    return piece * (size // len(piece.encode()))


def command_lines():
    from houdi_common.commandline import Unsupported, parse_plan

    for piece in ("a ", "'", '"\\', "a|", "a&&", "(", "{a,", "2>&1 ", "*?["):
        with pytest.raises(Unsupported):
            parse_plan([filled(piece, 10_000_000)])
        with suppress(Unsupported):
            parse_plan(["echo " + filled(piece, 3_900)])
    with pytest.raises(Unsupported):
        parse_plan(["ls"] * 1_000_000)


def times():
    from houdi.spanish.parts import Unclear
    from houdi.spanish.times import read

    now = datetime(2027, 3, 10, 14, 20, tzinfo=ZoneInfo("America/Santiago"))
    for piece in ("1 ", "a las 5 y ", "lunes, ", "9", "cada "):
        with pytest.raises(Unclear):
            read(filled(piece, 10_000_000), now)
        with suppress(Unclear):
            read(filled(piece, 2_400), now)
    for phrase in ("en 999999999999 años", "cada minuto 999999999 veces", "cada 0 segundos", "cada 30 de febrero"):
        with pytest.raises(Unclear):
            read(phrase, now)


def markdown():
    from houdi.channels.telegram import html
    from houdi.chats import markup

    for piece in ("*a ", "[", "> ", "[a](", "`a`` ", "**a** ", "|a|\n|-|\n", "&"):
        assert html.chunks(markup.parse("x\n\n" + filled(piece, MESSAGE_BYTES // 2)))


def webhook_bodies():
    from houdi.channels.admission import Malformed, decoded

    for piece in ("[", '{"a":', "9", '"', "\\"):
        with pytest.raises(Malformed):
            decoded(filled(piece, WEBHOOK_BODY_BYTES))
    assert decoded('{"a":[' + filled("{},", WEBHOOK_BODY_BYTES - 10) + "0]}")


def chat_commands():
    from houdi.base.errors import Refusal

    for command in ("/gmail send ", "/task add ", "/workspace read ", "/"):
        for piece in ('"', "a ", "a=", "“", " | "):
            with suppress(Refusal):
                app.catalog().parse_command(command + filled(piece, MESSAGE_BYTES))


PARSERS = {parser.__name__: parser for parser in (command_lines, times, markdown, webhook_bodies, chat_commands)}

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    PARSERS[sys.argv[1]]()
