"""Which of a person's watches is meant."""

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Arguments
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.features.watches.check import Check
from houdi.features.watches.watch import Watch, watch_key, watches_of
from houdi_common.text import fold, shorten

KIND = "watch"


class Which(Arguments):
    id: str = Field(max_length=1_000, description="Su código o su número en la lista.")


def own(ctx: Context) -> list[Watch]:
    """In a group, only those that were set there."""
    watches = ctx.step.query(Watch, watches_of(ctx.person.id))
    return sorted((w for w in watches if not ctx.turn.message.group or w.chat == ctx.chat.id), key=lambda w: w.created)


def twin_among(watches: list[Watch], ctx: Context, check: Check) -> Watch | None:
    """Asking again replaces a watch, which would otherwise alert twice."""
    wanted = (check.target, ctx.host.name, ctx.chat_for_later)
    return next((w for w in watches if (w.check.target, w.host, w.chat) == wanted and w.check == check), None)


def _names(watch: Watch) -> list[str]:
    """A site is also known without its scheme."""
    target = fold(watch.check.target)
    return [target, target.partition("://")[2].rstrip("/")]


def find(ctx: Context, reference: str) -> Watch:
    """By its id, its number, or what it watches if only one does."""
    id_ = listing.pick(ctx, KIND, reference)
    if watch := ctx.step.read(Watch, watch_key(ctx.person.id, (id_ or reference or "-").upper()[:20])):
        return watch
    found = [w for number, w in enumerate(own(ctx), 1) if fold(reference) in (str(number), *_names(w))]
    if len(found) == 1 and reference and not id_:
        return found[0]
    problem = "Hay más de una vigilancia de" if len(found) > 1 else "No tienes una vigilancia"
    raise Refusal(f"{problem} {code(shorten(reference, 40))}. Las ves con `/watch list`.")
