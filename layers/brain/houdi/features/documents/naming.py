"""Which file a request is about."""

import re

from houdi.actions import listing
from houdi.actions.action import Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.events import Button
from houdi.features.documents import phrases
from houdi.features.documents.phrases import FILE
from houdi_common.work.documents import Extracted

PATH_CHARS = 1_000


def meant(ctx: Context, reference: str) -> str:
    """A number from the last list, a name, or with nothing the file last spoken of."""
    last = listing.focus(ctx)
    name = listing.pick(ctx, FILE, reference) or reference or (last.item if last and last.kind == FILE else "")
    if not (name or ctx.call.jobs):
        raise Refusal("¿De qué archivo? Dime su nombre, o mira cuáles hay con /files.")
    return name


def unquoted(name: str, rest: str) -> tuple[str, str]:
    """`Reporte Q1.pdf 500` was typed without quotes: its name ends at the extension."""
    match = re.match(rf"(?i)((?:[\w()-]+ ){{0,6}}[\w()./-]+\.(?:{phrases.EXTENSIONS}))(?:\s+|$)", rest)
    return (f"{name} {match[1]}", rest[match.end() :]) if match and "." not in name else (name, rest)


def which(ctx: Context, name: str, extracted: Extracted, command: str, rest: str, pages: str = "") -> Done:
    listing.show(ctx, FILE, extracted.candidates)
    rows = "\n".join(f"{number}. {code(path)}" for number, path in enumerate(extracted.candidates, 1))
    question = f"No estoy seguro de qué archivo es «{plain(name)}». Puede ser:\n\n{rows}"
    verb, rest = command.split()[0], rest + (f" pages={pages}" if pages else "")
    buttons = [
        Button(label=f"{number}. {path}", command=f"{verb} {argument(path)} {rest}".strip())
        for number, path in enumerate(extracted.candidates, 1)
    ]
    return Done(f"{question}\n\nElige con `{command}`.", buttons=buttons, for_model=question, content="output")


def argument(path: str) -> str:
    return path if re.fullmatch(r"[\w./-]+", path) else '"' + re.sub(r'(["\\])', r"\\\1", path) + '"'
