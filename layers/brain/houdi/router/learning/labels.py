"""Recording each decision with what really happened. All of it is staged in the turn's own last commit."""

import re
from functools import partial

from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.actions.forgetting import Forgetting
from houdi.base.transaction import Transaction, until_settled
from houdi.chats.chat import Chat, Slot, chat_key
from houdi.chats.events import Status
from houdi.chats.risk import Risk
from houdi.policy.gate import usable_tools
from houdi.router import ngrams
from houdi.router.learning import records
from houdi.router.learning.jobs import BACKGROUND, Mine
from houdi.router.learning.records import Guess, Outcome, Routed
from houdi.router.learning.settings import LearningSettings
from houdi.router.learning.versions import Arm, Curated
from houdi.router.router import Decision
from houdi.router.routes import fingerprints
from houdi.router.weights import CHAT
from houdi_common.limits import router as limits
from houdi_common.ports import Key
from houdi_common.text import fold

_NOTE, _ANSWERED = "router.decision", "router.answered"
_MORE_TOOLS = "help.tools"
_CORRECTION = re.compile(
    r"(?:no+\W+)*(?:yo )?(?:me referia|quise decir|queria decir|no (?:era|es) eso|eso no (?:era|es lo que)"
    r"|no (?:te )?(?:pedi|queria) eso|(?:me )?entendiste mal|no me entendiste)|(?:no+\W+)+(?:te pedi|me refiero"
    r"|hablaba)"
)


class Previous(Slot):
    """The last decision in this chat, which the next message may pass a verdict on."""

    NAME = "router.previous"

    key: Key
    at: float
    person: str
    domain: str
    actions: list[str]


def guess_of(arm: Arm, decision: Decision) -> Guess:
    heard = [decision.incomplete] if decision.incomplete else decision.calls
    return Guess(
        arm=arm.name,
        version=arm.version,
        domain=decision.domain,
        confidence=round(decision.confidence, 3),
        actions=[one.action.name for one in heard],
    )


def note(ctx: Context, guess: Guess, reason: str, shadow: Guess | None) -> None:
    turn, text = ctx.turn, ctx.turn.message.text
    text = ctx.settings.mask(text) if len(text) <= limits.RECORDED_CHARS else ""
    routed = Routed(at=turn.at, chat=ctx.chat.id, turn=turn.id, text=text, guess=guess, reason=reason, shadow=shadow)
    turn.notes[_NOTE] = routed.pack()


def note_answer(ctx: Context) -> None:
    """This message answers the router's question, and so confirms the request that raised it."""
    ctx.turn.notes[_ANSWERED] = {}


def record(ctx: Context, status: Status) -> None:
    turn = ctx.turn
    if turn.message.origin == "schedule" or not turn.message.remember:
        return
    routed = Routed.unpack(turn.notes[_NOTE]) if _NOTE in turn.notes else None
    outcome = _outcome(ctx, routed, status) if routed else None
    _judge_previous(ctx, outcome)
    known = catalog_of(ctx.services).actions
    involved = [name for name, _, _ in turn.outcomes] + (routed.guess.actions if routed else [])
    if routed is None:
        return
    if any(name in known and known[name].private for name in involved):
        routed.text = ""
    routed.outcome, routed.used_model = outcome, turn.rounds > 0 or not routed.guess.actions
    records.keep(ctx.step, routed)
    if routed.mistake:
        _mine_later(ctx)
    guess = routed.guess
    ctx.chat.keep(Previous(key=routed.key, at=turn.at, person=turn.person, domain=guess.domain, actions=guess.actions))


def _outcome(ctx: Context, routed: Routed, status: Status) -> Outcome | None:
    turn, guessed, known = ctx.turn, routed.guess.domain, catalog_of(ctx.services).actions
    by_router = {what for _, asked_by, what in turn.outcomes if asked_by == "router"}
    if "denied" in by_router:
        return Outcome(evidence="denial", mistake=True)
    if "asked" in by_router and "approved" in by_router:
        return Outcome(evidence="approval", label=guessed)
    if routed.guess.actions:
        return None
    by_model = [(name, what) for name, asked_by, what in turn.outcomes if asked_by == "model" and name != _MORE_TOOLS]
    if any(name in known and known[name].open_ended for name, _ in by_model):
        return None
    used: list[str] = [known[name].domain for name, what in by_model if what == "done" and name in known]
    if used:
        vague = all(guessed in catalog_of(ctx.services).domains[domain].stands_in_for for domain in used)
        return None if vague else Outcome(evidence="tool", label=guessed if guessed in used else used[0])
    if status == "done" and not turn.outcomes and turn.transcript and _chose_no_tool(ctx, routed):
        return Outcome(evidence="no-tool", label=CHAT)
    return None


def _chose_no_tool(ctx: Context, routed: Routed) -> bool:
    """Using no tool says nothing if none was available, none was needed, or the model had to ask something first."""
    guessed = routed.guess.domain
    if guessed == CHAT:
        return True
    domain = catalog_of(ctx.services).domains.get(guessed)
    if (
        routed.reason != "unheard"
        or not domain
        or domain.answered_from_the_prompt
        or "?" in ctx.turn.transcript[-1].text
    ):
        return False
    tools = [action for action in catalog_of(ctx.services).actions.values() if action.tool and action.domain == guessed]
    return len(tools) == sum(action.domain == guessed for action in usable_tools(ctx))


def _judge_previous(ctx: Context, outcome: Outcome | None) -> None:
    turn, previous = ctx.turn, ctx.chat.slot(Previous)
    if previous is None or previous.person != turn.person or previous.at > turn.at:
        return
    ctx.chat.clear(Previous)
    verdict = _verdict(ctx, previous, outcome) if turn.at - previous.at <= limits.REACTION_SECONDS else None
    if verdict:
        records.react(ctx.step, previous.key, previous.at, verdict)
        if verdict.mistake:
            _mine_later(ctx)


def _verdict(ctx: Context, previous: Previous, outcome: Outcome | None) -> Outcome | None:
    turn, known = ctx.turn, catalog_of(ctx.services).actions
    if _ANSWERED in turn.notes:
        return Outcome(evidence="answer", label=previous.domain)
    if _CORRECTION.match(fold(turn.message.text[:80]).lstrip("¡ ")):
        meant = outcome.label if outcome and outcome.evidence == "tool" else None
        return Outcome(evidence="correction", label=meant, mistake=bool(previous.actions))
    done = (known[name] for name, _, what in turn.outcomes if what == "done" and name in known)
    undone = {action.domain for action in done if action.undoes}
    before = (known[name] for name in previous.actions if name in known)
    regretted = any(action.domain in undone and action.risk >= Risk.CHANGE and not action.undoes for action in before)
    return Outcome(evidence="undo", mistake=True) if regretted else None


def _mine_later(ctx: Context) -> None:
    chosen = ctx.settings(LearningSettings)
    if chosen.houdi_intent_router_hard_negatives_enabled:
        ctx.step.arm(
            BACKGROUND, Mine(cause=ctx.now), ctx.now + chosen.houdi_intent_router_hard_negatives_poll_ms / 1000
        )


def forget(ctx: Context, forgetting: Forgetting) -> None:
    store = ctx.services.store
    for chat in forgetting.chats:
        doomed = [routed for routed in records.of_chat(store, chat) if forgetting.matches(routed.text)]
        if chat == ctx.chat.id:
            _drop_phrases(ctx.chat, forgetting)
        else:
            until_settled(partial(_drop_phrases_elsewhere, ctx, chat, forgetting))
        records.erase(store, doomed)


def _drop_phrases_elsewhere(ctx: Context, chat_id: str, forgetting: Forgetting) -> None:
    changes = Transaction(ctx.services.store)
    chat = changes.read(Chat, chat_key(chat_id))
    if chat and chat.slot(Curated):
        _drop_phrases(chat, forgetting)
        changes.put(chat_key(chat_id), chat)
        changes.commit()


def _drop_phrases(chat: Chat, forgetting: Forgetting) -> None:
    if curated := chat.slot(Curated):
        longest = sorted(ngrams.words(forgetting.phrase), key=len)[-1:]
        marks = set(fingerprints(longest))
        chat.keep(Curated(phrases=[phrase for phrase in curated.phrases if not marks.issubset(phrase[1])]))
