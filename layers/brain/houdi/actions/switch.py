"""Every `on|off|status` command: its arguments, and its plain Spanish."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import BeforeValidator

from houdi.actions.action import Arguments, Prepared
from houdi.actions.context import Context
from houdi.chats.risk import Risk
from houdi.spanish.hearing import Utterance
from houdi_common.ports import Json


class Switch(Arguments):
    state: Annotated[Literal["on", "off", "status"], BeforeValidator(lambda given: str(given).lower())] = "status"


def reading_when_status(ctx: Context, args: Switch) -> Prepared[Switch]:
    return Prepared(args, args.state, risk=Risk.READ if args.state == "status" else None)


def hearing_mode(name: str) -> Callable[[Utterance], Json | None]:
    """ "Activa el modo NAME", and its opposite."""

    def hear(utterance: Utterance) -> Json | None:
        heard = utterance.match(
            r"(?:(?P<on>activar?|enciende|encende|prende|pon|pone|(?:ponte|ponete|entra) en)"
            rf"|desactivar?|apagar?|quita|saca|sali? del) (?:el )?modo (?:{name})"
        )
        return None if heard is None else {"state": "on" if heard else "off"}

    return hear
