"""The person's own names for hosts and other things, which the router does not know.

`/exec @raspberry uptime`, "¿cuánto disco queda en todos?", "silencia la raspberry", "corré el respaldo".
"""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from houdi.actions.action import Action
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.actions.slash import COMMAND
from houdi.base.markdown import code
from houdi.policy import gate
from houdi.roster.host import check_known, host_names
from houdi.router import guards
from houdi.router.courtesy import request_of
from houdi.router.router import Heard, Router, Situation, hear
from houdi.spanish.hearing import Utterance
from houdi_common.text import fold

ALL = ("todos", "todas", "all")
_KINDS = r"(?:equipos?|servidor(?:es)?|servers?|maquinas?|hosts?|runners?)"
_EVERYWHERE = rf"(?:tod[oa]s (?:l[oa]s|mis) {_KINDS}|cada {_KINDS}|tod[oa]s(?=\W*$|,))"
_DICTATED = re.compile(r'(?<!\d):|^[^"]*(?:"[^"]*"[^"]*)*"[^"]*$|[“«][^”»]*$')
"""What follows a colon or an open quote is the person's own text."""
_BY_ITS_MAKE = "raspberry"
_LONGEST = 2_000


def named(ctx: Context, names: Sequence[str]) -> list[str]:
    """Raises `Refusal` for one that does not exist."""
    if any(name.lower() in ALL for name in names):
        return host_names(ctx.settings, ctx.step)
    return list(dict.fromkeys(check_known(ctx.settings, ctx.step, name) for name in names))


def take_hosts_from_command(ctx: Context) -> None:
    """Moves a command's `@hosts` from its text to the turn."""
    text = ctx.turn.message.text.strip()
    if (command := COMMAND.match(text)) and (at := re.match(r"@([\w,-]+)(?:\s+|$)", text[command.end() :])):
        known = host_names(ctx.settings, ctx.step)
        if command[1].lower() == "exec" or at[1].lower().split(",")[0] in (*known, *ALL):
            ctx.turn.hosts = named(ctx, at[1].split(","))
            ctx.turn.message.text = text[: command.end()] + text[command.end() + at.end() :]


def heard(ctx: Context, router: Router) -> list[Heard]:
    """The calls that the message asks for once its names are accounted for. It notes the hosts that it names."""
    text = ctx.turn.message.text.strip()
    if len(text) > _LONGEST:
        return []
    said, known = Utterance(text, datetime.fromtimestamp(ctx.turn.at, ctx.zone)), host_names(ctx.settings, ctx.step)
    _check_unknown_host(ctx, router, said, known)
    return _by_a_features_name(ctx, said) or _in_a_place(ctx, router, said, known) or _of_a_host(ctx, said, known)


def _check_unknown_host(ctx: Context, router: Router, said: Utterance, known: list[str]) -> None:
    """The router takes "la raspberry" for the chat's host, which is a fair guess only when there is no other."""
    if _BY_ITS_MAKE in known or not re.search(rf"\b(?:la|mi) {_BY_ITS_MAKE}(?![\w-])", said.folded):
        return
    if any(call.action.on_host for call in router.route(said.text, Situation(said.now)).calls):
        if len(known) > 1:
            check_known(ctx.settings, ctx.step, _BY_ITS_MAKE)
        ctx.say(f"No conozco el equipo {code(_BY_ITS_MAKE)}. Te respondo por {code(known[0])}, el único que tengo.")


def _by_a_features_name(ctx: Context, said: Utterance) -> list[Heard]:
    catalog = catalog_of(ctx.services)
    for names in catalog.all(lambda feature: feature.names):
        spelled = names.spell_out(ctx, said)
        if spelled and (calls := _heard_by(ctx, [catalog.actions[name] for name in names.actions], spelled, said.now)):
            return calls
    return []


def _in_a_place(ctx: Context, router: Router, said: Utterance, known: list[str]) -> list[Heard]:
    one = _one_of(known)
    place = rf"(?:en|de|del) (?:{_EVERYWHERE}|{one}(?:(?:,| y| e) (?:en )?{one})*)"
    found = said.match(rf"(?P<before>.*?[\s¿¡]|)(?P<place>{place}),?(?P<after>.*)")
    if found is None or _DICTATED.search(found.get("before", "")):
        return []
    words = re.findall(r"[\w-]+", found["place"].lower())
    hosts = [name for name in known if name in words] or known
    rest = found.get("before", "").rstrip(" ,") + found.get("after", "")
    calls = router.route(rest.strip(), Situation(said.now)).calls
    placed = all(call.action.on_host or (call.action.about_a_host and len(hosts) == 1) for call in calls)
    if calls and placed and all(gate.is_switched_on(ctx, call.action) for call in calls):
        ctx.turn.hosts = hosts
        return calls
    # For the model, "de casa" is too likely to mean something else, and so is "en todas".
    if words[0] == "en" and words[1:] != ["todas"] and len(known) > 1:
        ctx.turn.hosts = hosts
    return []


def _of_a_host(ctx: Context, said: Utterance, known: list[str]) -> list[Heard]:
    """The host is what the sentence speaks of, so it means the same of "el servidor"."""
    found = said.match(rf"(?P<before>.*?[\s¿¡]|)(?P<host>{_one_of(known)})(?P<after>.*)")
    if found is None or _DICTATED.search(before := found.get("before", "")):
        return []
    actions = [action for action in catalog_of(ctx.services).actions.values() if action.about_a_host]
    if calls := _heard_by(ctx, actions, f"{before}el servidor{found.get('after', '')}", said.now):
        ctx.turn.hosts = [fold(found["host"].split()[-1])]
        return calls
    return []


def _one_of(known: list[str]) -> str:
    return rf"(?:(?:el|la|mi) )?(?:{_KINDS} )?(?:{'|'.join(known)})(?![\w-]|\.\w)"


def _heard_by(ctx: Context, actions: Sequence[Action[Any]], text: str, now: datetime) -> list[Heard]:
    """That the name exists says more than the router's guess at a domain, so only the guards have a say."""
    request = request_of(text)
    if set(guards.objections(request)) - {"hypothetical"}:  # "Si se cae el servidor, avísame" is a request.
        return []
    each = (hear(action, Utterance(reading, now)) for reading in request.readings for action in actions)
    call = next((call for call in each if call and gate.is_switched_on(ctx, call.action)), None)
    # "¿Corre el respaldo?" asks whether it is running.
    return [] if call is None or (request.asks and call.changes_state) else [call]
