"""Finding one of the person's routines by its name, and showing it."""

from typing import Annotated

from pydantic import AfterValidator, Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Arguments
from houdi.actions.context import Context
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.markdown import block, code, plain
from houdi.features.routines.routine import Routine, routines_of
from houdi.features.shell.plans import Plan, described
from houdi_common.ports import Key
from houdi_common.text import fold

NAME = r"(?P<name>[\w-]+|\"[^\"]+\"|“[^”]+”|«[^»]+»)"


class Named(Arguments):
    name: Annotated[
        str, AfterValidator(lambda name: " ".join(unquote(name).split())), Field(min_length=1, max_length=60)
    ]


class Resolved(Named):
    routine: SkipJsonSchema[Routine | None] = None
    quiet: SkipJsonSchema[bool] = False


def key_of(ctx: Context, name: str) -> Key:
    return Key(routines_of(ctx.person.id), fold(name) or "-")


def find(ctx: Context, name: str) -> Routine:
    if routine := ctx.step.read(Routine, key_of(ctx, name)):
        return routine
    raise Refusal(f"No tienes una rutina «{plain(name)}». Las ves con `/routine list`.")


def where(routine: Routine) -> str:
    return f"en {', '.join(map(code, routine.hosts))}, con el perfil {code(routine.profile)}"


def shown(routine: Routine) -> str:
    return block(routine.commands[0]) if routine.call else described(Plan(commands=routine.commands))
