"""One call on several hosts. The action's handler knows only one: it is replayed for each, and gives a row."""

import re
from dataclasses import replace
from typing import Any

from houdi.actions.action import Action, Done, Instead
from houdi.actions.context import Context, NeedsHost
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi_common.text import shorten, visible

_CELL_CHARS = 120


def table(headings: list[str], rows: list[list[str]]) -> str:
    """Cells are Markdown of one line."""
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in line) + " |" for line in lines)


def fan_out(ctx: Context, action: Action[Any], args: Any) -> Done | Instead:
    hosts, answers = ctx.host_names, {}
    for place, name in enumerate(hosts):
        try:
            outcome = action.run(ctx.for_host(name, place), args)
            if isinstance(outcome, Instead):
                return outcome
            assert isinstance(outcome, Done)
        except NeedsHost as need:
            announce = need.announce and f"{need.announce}\n\nEquipos: {', '.join(map(code, hosts))}"
            raise replace(need, runners=hosts, announce=announce, wait_if_offline=False) from None
        except Refusal as refusal:
            outcome = Done(str(refusal), failed=True)
        answers[name] = outcome
    summary = table(["Equipo", "Resultado"], [[code(name), _cell(done)] for name, done in answers.items()])
    details = [f"**{name}**\n\n{done.text}" for name, done in answers.items() if not _fits(done)]
    return Done(
        "\n\n".join([summary, *details]),
        for_model="\n\n".join(f"## {name}\n{done.for_model or done.text}" for name, done in answers.items()),
        receipt=summary,
        files=[
            file.model_copy(update={"name": f"{n}-{file.name}"}) for n, done in answers.items() for file in done.files
        ],
        content="output",
        failed=any(done.failed for done in answers.values()),
        audit="; ".join(f"{name}: {done.audit or shorten(done.text, 40)}" for name, done in answers.items()),
    )


def _cell(done: Done) -> str:
    if done.brief:
        return plain(visible(shorten(" ".join(done.brief.split()), _CELL_CHARS)))
    return done.text.partition("\n")[0]


def _fits(done: Done) -> bool:
    whole = (done.brief or done.text).strip()
    return "\n" not in whole and (not done.brief or len(whole) <= _CELL_CHARS)
