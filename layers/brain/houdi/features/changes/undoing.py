"""`/undo`: the last change, or any that `/changes` lists."""

from typing import Any

from pydantic.json_schema import SkipJsonSchema

from houdi.actions.action import Action, Arguments, Done, Instead, Prepared
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.events import Invocation
from houdi.chats.risk import Risk
from houdi.features.changes import reading
from houdi.roster.people import Role
from houdi.spanish.hearing import Utterance
from houdi_common.ports import Json
from houdi_common.profiles import SYSADMIN
from houdi_common.work.changes import UndoChange
from houdi_common.work.workspace import Undo, Undone

_NAME = "workspace.undo"


class Undoing(Arguments):
    id: str = ""
    named: SkipJsonSchema[Undone | None] = None
    """What the runner said of that change, when it would not undo it unasked."""


def prepare(ctx: Context, args: Undoing) -> Prepared[Undoing]:
    if not args.id:
        return Prepared(args, "Deshacer el último cambio.")
    if args.named:
        what, beyond, hosts, skips = args.named.what, args.named.beyond, [], args.named.story
    else:
        entry = reading.chosen(ctx, args.id)
        args.id, what, beyond, hosts, skips = entry.id, entry.why, entry.kind != "workspace", [entry.host], ""
    if beyond and ctx.person.role < Role.ADMIN:
        raise Refusal("Ese cambio es de fuera del workspace: solo lo deshace un administrador.")
    preview = f"{plain(skips)} ¿Deshago el cambio anterior, «{plain(what)}»?" if skips else f"Deshacer «{plain(what)}»."
    asks = bool(skips) or (beyond and ctx.call.asked_by == "model")
    elsewhere = SYSADMIN if beyond and ctx.profile.workspace_only else None
    return Prepared(args, preview, risk=Risk.DANGER if asks else None, hosts=hosts, profile=elsewhere)


def undo(ctx: Context, args: Undoing) -> Done | Instead:
    undone = ctx.on_host(UndoChange(id=args.id)) if args.id else ctx.on_host(Undo())
    if undone.only_named:
        return Instead(Invocation(action=_NAME, args={"id": undone.id, "named": undone.model_dump()}))
    parts = (("Restauré", undone.restored), ("Quité", undone.removed), ("No toqué, porque cambió después", undone.kept))
    rows = [f"{label}: {', '.join(map(code, paths))}" for label, paths in parts if paths]
    worked = not undone.failed if undone.beyond else bool(undone.restored or undone.removed)
    opening = "Deshice" if worked else "No pude deshacer del todo" if undone.beyond else "No pude deshacer"
    return Done(
        "\n- ".join([f"{opening} «{plain(undone.what)}». {plain(undone.story)}".strip(), *rows]), failed=not worked
    )


def hear(utterance: Utterance) -> Json | None:
    """ "Lo último" is a file's change only if a file is what was last touched."""
    vague = "|lo ultimo|eso" if utterance.focus == "file" else ""
    where = r"(?: (?:del|en) (?:el |mi |tu )?(?:workspace|espacio de trabajo))?"
    return utterance.match(rf"(?:deshaz|deshace|deshacer|revierte|reverti) (?:el ultimo cambio{vague}){where}")


ACTIONS: list[Action[Any]] = [
    Action(
        name=_NAME,
        undoes=True,
        domain="workspace",
        summary="Deshace el último cambio, o uno de /changes",
        arguments=Undoing,
        risk=Risk.CHANGE,
        run=undo,
        prepare=prepare,
        slash=["/undo", "/undo <cambio:id>"],
        examples=["deshaz el último cambio", "deshacé el último cambio del workspace", "revierte el último cambio"],
        hear=hear,
        tool="undo_last_change",
        on_host=True,
    )
]
