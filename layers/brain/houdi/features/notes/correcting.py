"""Correcting one note, and touching nothing else that has its words."""

from typing import Any

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.base.markdown import plain
from houdi.chats.risk import Risk
from houdi.features.notes.notes import LISTING
from houdi.memory import archive, keeping
from houdi.memory.access import check_may_change, shelf_in
from houdi.memory.entries import Entry
from houdi_common.text import shorten


class Correction(Arguments):
    note: str
    """Its number in the last list, or its id."""
    text: str


def correct(ctx: Context, args: Correction) -> Done:
    """It commits by itself, adding before it removes, so it can be run again from any point."""
    check_may_change(ctx)
    shelf, text = shelf_in(ctx).notes, keeping.checked_note(ctx.settings.mask(args.text))
    picked, name = listing.pick(ctx, LISTING, args.note), f"nota-{digest(ctx.turn.id, ctx.call.number)[:12]}"
    notes = archive.read(ctx.services, shelf)
    if wrong := [note for note in notes if note.id != name and (picked == digest(note.text) or note.id == args.note)]:
        archive.seal(ctx.services, shelf)  # Or the new text would be listed behind older notes.
        archive.add_all(ctx.services, shelf, [Entry(name, ctx.turn.at, wrong[0].speaker, text, turn=name)])
        archive.remove(ctx.services, shelf, wrong.__contains__)
    elif not any(note.id == name for note in notes):
        raise Refusal("Esa nota ya no está, o no es una nota. Las ves con `/memory list`.")
    return Done(f"Corregido: {plain(shorten(' '.join(text.split()), 200))}")


ACTIONS: list[Action[Any]] = [
    Action(
        name="memory.correct",
        domain="memory",
        summary="Reemplaza el texto de una nota de la última lista",
        arguments=Correction,
        risk=Risk.SETTING,
        run=correct,
        slash=["/memory fix <número:note> <texto:text...>"],
        private=True,
    ),
]
