"""`/console`: a link to sign in with, and the sessions that are open."""

from typing import Any

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.channels.public_address import public_address
from houdi.chats.chat import channel_of
from houdi.chats.feed import FETCHED
from houdi.chats.risk import Risk
from houdi.console import sessions
from houdi.console.settings import ConsoleSettings
from houdi.policy import assistants
from houdi.roster import people
from houdi.spanish.hearing import matching
from houdi_common.limits import console as limits
from houdi_common.text import duration_in_words, fold, shorten

SIGN_IN = "/console/enter/"


def unavailable(ctx: Context) -> str | None:
    if not ctx.settings(ConsoleSettings).houdi_console_enabled:
        return "La consola está desactivada. Se activa con `HOUDI_CONSOLE_ENABLED=true`."
    if assistants.is_asking(ctx):
        return "Otro asistente no puede usar la consola."
    if ctx.turn.message.group:
        return "Pídemelo por privado: aquí lo vería cualquiera."
    return "Una tarea programada no puede usar la consola." if ctx.turn.message.origin == "schedule" else None


def give_link(ctx: Context, args: Arguments) -> Done:
    link = sessions.Link(sender=ctx.turn.message.sender, person=ctx.person.id, later_in=_told_in(ctx), since=ctx.now)
    address = public_address(ctx.settings)
    url = f"{address.url}{SIGN_IN}{sessions.issue(ctx.step, link)}"
    life = f"Sirve una vez y vence en {duration_in_words(limits.LINK_SECONDS)}. No lo compartas: entra como tú."
    return Done(f"Tu enlace a la consola:\n\n<{url}>\n\n{life} {address.caveat}".strip())


def _told_in(ctx: Context) -> str:
    """The first chat of theirs that a reminder can be pushed to."""
    own = [ctx.chat_for_later, *([people.home_chat(ctx.settings)] if ctx.person.id == people.OWNER else [])]
    return next((chat for chat in own if channel_of(chat) not in FETCHED), "")


def list_sessions(ctx: Context, args: Arguments) -> Done:
    rows = [
        f"- {code(session.id)}: {plain(session.device)}, de {code(session.sender.account)} "
        f"(vence en {duration_in_words(session.expires_at - ctx.now)})"
        for session in sessions.visible_to(ctx.settings, ctx.step, ctx.person)
    ]
    if not rows:
        return Done("No hay sesiones abiertas en la consola. Entra con /console.")
    advice = "Cierra una con `/console revoke CÓDIGO`, o todas las tuyas con `/console revoke todas`."
    return Done("**Sesiones de la consola**\n" + "\n".join(rows) + f"\n\n{advice}")


class Which(Arguments):
    id: str


def revoke(ctx: Context, args: Which) -> Done:
    if fold(args.id) in ("todas", "todos", "all"):
        chosen = sessions.opened(ctx.step, ctx.person.id)
    else:
        chosen = [s for s in sessions.visible_to(ctx.settings, ctx.step, ctx.person) if s.id == args.id.upper()]
    if not chosen:
        raise Refusal(f"No hay sesiones abiertas como {code(shorten(args.id, 20))}. Las ves con `/console sessions`.")
    for session in chosen:
        ctx.step.delete(session.key)
    return Done(f"Cerré la sesión {code(chosen[0].id)}." if len(chosen) == 1 else f"Cerré {len(chosen)} sesiones.")


# Panic blocks none of them: the console is one of the places from which it is looked into, and switched off.
ACTIONS: list[Action[Any]] = [
    Action(
        name="console.link",
        domain="system",
        summary="Te da un enlace para entrar a la consola web",
        arguments=Arguments,
        risk=Risk.CONTROL,
        run=give_link,
        slash=["/console", "/consola"],
        examples=["abre la consola web", "dame el enlace de la consola", "pasame el link a la consola"],
        counterexamples=["abre la consola de AWS", "¿qué consola me compro?"],
        hear=matching(
            r"(?:abre|abri|abreme|abrime) (?:la consola (?:web|de houdi)|tu consola)",
            r"(?:dame|pasame|mandame|enviame) (?:el|un) (?:enlace|link) (?:de|a|para) (?:la|tu) consola(?: web)?",
        ),
        needs=unavailable,
        private=True,
    ),
    Action(
        name="console.sessions",
        domain="system",
        summary="Lista las sesiones abiertas en la consola",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_sessions,
        slash=["/console sessions"],
        needs=unavailable,
    ),
    Action(
        name="console.revoke",
        domain="system",
        summary="Cierra una sesión de la consola, o todas las tuyas",
        arguments=Which,
        risk=Risk.CONTROL,
        run=revoke,
        slash=["/console revoke <código|todas:id>"],
    ),
]
