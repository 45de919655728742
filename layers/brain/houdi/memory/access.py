"""Whose memory a turn uses, and who may change it."""

from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.memory import history
from houdi.memory.entries import Shelf
from houdi.roster.people import Role


def shelf_in(ctx: Context) -> Shelf:
    return history.shelf_of(ctx.chat.id, ctx.turn)


def check_may_change(ctx: Context, *, everyone: bool = False) -> None:
    """Only an admin changes what reaches other people."""
    if ctx.person.role >= Role.ADMIN:
        return
    if everyone:
        raise Refusal("Ese archivo vale para todos, así que solo lo cambia un administrador.")
    if ctx.turn.message.group:
        raise Refusal("La memoria de un grupo solo la cambia un administrador. La tuya, puedes cambiarla en privado.")


def unless_no_memory(ctx: Context) -> str | None:
    """The two flags bind the model. A command is the person's own, later, word."""
    return "Este mensaje pidió no usar la memoria." if ctx.turn.consulting and not ctx.turn.message.use_memory else None


def unless_no_remember(ctx: Context) -> str | None:
    return "Este mensaje pidió no guardar nada." if ctx.turn.consulting and not ctx.turn.message.remember else None
