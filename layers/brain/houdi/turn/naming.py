"""The person's own names for hosts and routines, which the router does not know.

`/exec @raspberry uptime`, "¿cuánto disco queda en todos?", "silencia la raspberry", "corré el respaldo".
"""

import re
from collections.abc import Sequence
from datetime import datetime

from houdi.actions import catalog
from houdi.actions.context import Context
from houdi.actions.slash import COMMAND
from houdi.base.markdown import code
from houdi.chats.events import Invocation
from houdi.chats.state import AskedBy
from houdi.features.routines import routine
from houdi.roster.host import check_known, host_names
from houdi.router import guards
from houdi.router.courtesy import request_of
from houdi.router.learning import versions
from houdi.router.router import Heard, Situation, hear
from houdi.spanish.hearing import Utterance
from houdi_common.text import fold

ALL = ("todos", "todas", "all")
_KINDS = r"(?:equipos?|servidor(?:es)?|servers?|maquinas?|hosts?|runners?)"
_EVERYWHERE = rf"(?:tod[oa]s (?:l[oa]s|mis) {_KINDS}|cada {_KINDS}|tod[oa]s(?=\W*$|,))"
_DICTATED = re.compile(r'(?<!\d):|^[^"]*(?:"[^"]*"[^"]*)*"[^"]*$|[“«][^”»]*$')
"""What follows a colon or an open quote is the person's own text."""
_ABOUT_A_HOST = ("host.set", "host.mute", "host.history")
_ABOUT_A_ROUTINE = ("routine.run", "routine.schedule", "routine.show", "routine.delete")
_BY_ITS_MAKE = "raspberry"
_LONGEST = 2_000


def named(ctx: Context, names: Sequence[str]) -> list[str]:
    """Raises `Refusal` for one that does not exist."""
    if any(name.lower() in ALL for name in names):
        return host_names(ctx.settings, ctx.step)
    return list(dict.fromkeys(check_known(ctx.settings, ctx.step, name) for name in names))


def understood_by_names(ctx: Context) -> bool:
    """Note the hosts that the message names. True if, with its names accounted for, it is a plain request."""
    turn, text = ctx.turn, ctx.turn.message.text.strip()
    if turn.message.calls:
        return False
    known = host_names(ctx.settings, ctx.step)
    if command := COMMAND.match(text):
        at = re.match(r"@([\w,-]+)(?:\s+|$)", text[command.end() :])
        if at and (command[1].lower() == "exec" or at[1].lower().split(",")[0] in (*known, *ALL)):
            turn.hosts = named(ctx, at[1].split(","))
            turn.message.text = text[: command.end()] + text[command.end() + at.end() :]
        return False
    if len(text) > _LONGEST:
        return False
    said = Utterance(text, datetime.fromtimestamp(turn.at, ctx.zone))
    _mind_a_stranger(ctx, said, known)
    return _of_a_routine(ctx, said) or _in_a_place(ctx, said, known) or _of_a_host(ctx, said, known)


def _mind_a_stranger(ctx: Context, said: Utterance, known: list[str]) -> None:
    """The router takes "la raspberry" for the chat's host, which is a fair guess only when there is no other."""
    if _BY_ITS_MAKE in known or not re.search(rf"\b(?:la|mi) {_BY_ITS_MAKE}(?![\w-])", said.folded):
        return
    if any(call.action.on_host for call in _routed(ctx, said.text, said.now)):
        if len(known) > 1:
            check_known(ctx.settings, ctx.step, _BY_ITS_MAKE)
        ctx.say(f"No conozco el equipo {code(_BY_ITS_MAKE)}. Te respondo por {code(known[0])}, el único que tengo.")


def _of_a_routine(ctx: Context, said: Utterance) -> bool:
    spelled = routine.spelled_out(ctx, said)
    return spelled is not None and _take(ctx, _heard_by(_ABOUT_A_ROUTINE, spelled, said.now))


def _in_a_place(ctx: Context, said: Utterance, known: list[str]) -> bool:
    one = _one_of(known)
    place = rf"(?:en|de|del) (?:{_EVERYWHERE}|{one}(?:(?:,| y| e) (?:en )?{one})*)"
    found = said.match(rf"(?P<before>.*?[\s¿¡]|)(?P<place>{place}),?(?P<after>.*)")
    if found is None or _DICTATED.search(found.get("before", "")):
        return False
    words = re.findall(r"[\w-]+", found["place"].lower())
    hosts = [name for name in known if name in words] or known
    calls = _routed(ctx, found.get("before", "").rstrip(" ,") + found.get("after", ""), said.now)
    if all(call.action.on_host or (call.action.name in _ABOUT_A_HOST and len(hosts) == 1) for call in calls) and _take(
        ctx, calls
    ):
        ctx.turn.hosts = hosts
        return True
    # For the model, "de casa" is too likely to mean something else, and so is "en todas".
    if words[0] == "en" and words[1:] != ["todas"] and len(known) > 1:
        ctx.turn.hosts = hosts
    return False


def _of_a_host(ctx: Context, said: Utterance, known: list[str]) -> bool:
    """The host is what the sentence speaks of, so it means the same of "el servidor"."""
    found = said.match(rf"(?P<before>.*?[\s¿¡]|)(?P<host>{_one_of(known)})(?P<after>.*)")
    if found is None or _DICTATED.search(before := found.get("before", "")):
        return False
    if _take(ctx, _heard_by(_ABOUT_A_HOST, f"{before}el servidor{found.get('after', '')}", said.now)):
        ctx.turn.hosts = [fold(found["host"].split()[-1])]
        return True
    return False


def _one_of(known: list[str]) -> str:
    return rf"(?:(?:el|la|mi) )?(?:{_KINDS} )?(?:{'|'.join(known)})(?![\w-]|\.\w)"


def _heard_by(actions: Sequence[str], text: str, now: datetime) -> list[Heard]:
    """That the name exists says more than the router's guess at a domain, so only the guards have a say."""
    request = request_of(text)
    if set(guards.objections(request)) - {"hypothetical"}:  # "Si se cae el servidor, avísame" is a request.
        return []
    heard = (hear(catalog.load()[name], Utterance(reading, now)) for reading in request.readings for name in actions)
    call = next(filter(None, heard), None)
    # "¿Corre el respaldo?" asks whether it is running.
    return [] if call is None or (request.asks and call.changes_state) else [call]


def _routed(ctx: Context, text: str, now: datetime) -> list[Heard]:
    arm = versions.arm_of(ctx.settings, versions.rollout_in(ctx.step), ctx.chat.id)
    router = versions.router_for(ctx.services, arm, ctx.chat.slot(versions.Curated))
    return router.route(text.strip(), Situation(now)).calls


def _take(ctx: Context, calls: list[Heard]) -> bool:
    if not ctx.chat.shell_mode and any(call.action.domain == "shell" for call in calls):
        return False
    asked_by: AskedBy = "schedule" if ctx.turn.message.origin == "schedule" else "router"
    for call in calls:
        ctx.turn.add_call(Invocation(action=call.action.name, args=call.args), asked_by)
    return bool(calls)
