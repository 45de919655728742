"""Read marks, stars, the archive and the trash. All of them can be taken back."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.chats.risk import Risk
from houdi.features.gmail import mailbox
from houdi.features.gmail.actions.declaring import ON_THE_ACCOUNT
from houdi.features.gmail.composing import joined
from houdi.features.gmail.conversation import EVERY, MAIL, gmail_of, identify, title_of
from houdi.features.gmail.phrases import reading
from houdi.spanish.hearing import Hear
from houdi_common.limits import gmail as limits
from houdi_common.ports import Json


class Marking(Arguments):
    message: Annotated[str, BeforeValidator(joined)] = Field(
        "", max_length=6_000, description="Ids, o números de la última lista, separados por comas."
    )
    titles: SkipJsonSchema[list[str]] = Field(default_factory=list)


def marker(
    word: str, summary: str, done: str, change: Json | None, hear: Hear, examples: Sequence[str], guarded: bool = False
) -> Action[Marking]:
    """`change` is the labels to add or remove; without it, `word` is a method of the API."""

    def prepare(ctx: Context, args: Marking) -> Prepared[Marking]:
        references = re.findall(r"[^\s,]+", args.message) or [""]
        if references == [EVERY]:
            shown = listing.last(ctx)
            if not (shown and shown.kind == MAIL and shown.items):
                raise Refusal("No tengo una lista reciente de correos. Pídela con `/gmail list`.")
            references = shown.items
        if len(references) > limits.LISTED_MAILS:
            raise Refusal(f"Puedo cambiar hasta {limits.LISTED_MAILS} correos a la vez.")
        ids = list(dict.fromkeys(identify(ctx, MAIL, each) for each in references))
        mails = mailbox.all_headers(gmail_of(ctx), ids)
        titles = [f"«{title_of(mail)}»" for mail in mails]
        return Prepared(Marking(message=",".join(ids), titles=titles), f"{summary}: {', '.join(titles)}.")

    def run(ctx: Context, args: Marking) -> Done:
        ids = args.message.split(",")
        for place, id_ in enumerate(ids):
            try:
                gmail_of(ctx).repeatable("POST", f"messages/{id_}/{'modify' if change else word}", json=change)
            except Refusal as refusal:
                if place:
                    refusal.args = (f"{refusal} Alcancé a cambiar {place} de {len(ids)}.",)
                raise
        if len(ids) == 1:
            listing.focus_on(ctx, MAIL, ids[0])
        return Done(done.format(", ".join(args.titles)), content="outside", audit=args.message)

    return Action(
        **ON_THE_ACCOUNT,
        name=f"gmail.{word}",
        summary=summary,
        arguments=Marking,
        risk=Risk.CHANGE,
        prepare=prepare,
        run=run,
        slash=[f"/gmail {word} [id|n:message...]"],
        tool=f"gmail_{word}",
        guarded=guarded,
        hear=hear,
        examples=examples,
    )


ACTIONS: list[Action[Any]] = [
    marker(
        "markread",
        "Marca correos como leídos",
        "Marqué como leído: {}.",
        {"removeLabelIds": ["UNREAD"]},
        reading.mark_read,
        [
            "marcalo como leído",
            "márcalo como leído",
            "marca el correo 2 como leído",
            "marcá como leído el mail 1",
            "pon el último correo como leído",
            "deja el primer correo como leído",
        ],
    ),
    marker(
        "markunread",
        "Marca correos como no leídos",
        "Marqué como no leído: {}.",
        {"addLabelIds": ["UNREAD"]},
        reading.mark_unread,
        ["marcalo como no leído", "marca el correo 2 como no leído", "dejá el mail 1 sin leer"],
    ),
    marker(
        "star",
        "Destaca correos",
        "Destaqué {}.",
        {"addLabelIds": ["STARRED"]},
        reading.star,
        ["destacá el correo 2", "ponle una estrella al correo 1", "marca el último mail con estrella"],
    ),
    marker(
        "unstar",
        "Quita la estrella a correos",
        "Quité la estrella a {}.",
        {"removeLabelIds": ["STARRED"]},
        reading.unstar,
        ["sacale la estrella al correo 2", "quita la estrella del mail 1", "quítale la estrella al último correo"],
    ),
    marker(
        "archive",
        "Archiva correos",
        "Archivé {}. Sigue en «Todos» de Gmail.",
        {"removeLabelIds": ["INBOX"]},
        reading.archive,
        ["archivá el correo 2", "archiva el último mail", "archívame el primer correo"],
        guarded=True,
    ),
    marker(
        "trash",
        "Manda correos a la papelera",
        "Mandé a la papelera {}. Se recupera con `/gmail untrash` durante 30 días.",
        None,
        reading.trash,
        [
            "borrá el correo 2",
            "elimina el último mail",
            "manda el correo 3 a la papelera",
            "bota el correo 1 a la basura",
            "tira el primer correo a la papelera",
            "bórrame el mail 4",
        ],
        guarded=True,
    ),
    marker(
        "untrash",
        "Saca correos de la papelera",
        "Saqué de la papelera {}.",
        None,
        reading.untrash,
        ["recuperá el correo 2", "saca el correo 1 de la papelera", "restaura el mail 3"],
    ),
]
