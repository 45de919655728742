"""Meta's 24-hour window. A reply that misses it takes the template, or a linked channel, or waits for its reader."""

from pydantic import Field

from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.base.ids import digest
from houdi.base.logs import log
from houdi.base.markdown import plain
from houdi.channels import content
from houdi.channels.settings import WhatsAppSettings
from houdi.channels.whatsapp import errors, unpaid
from houdi.channels.whatsapp.contact import TEMPLATE, Contact, KnownAs, contact_key, known_as_key
from houdi.chats import outbox
from houdi.chats.arrival import Arrival, Attachment, with_file_names
from houdi.chats.buttons import asks_approval
from houdi.chats.chat import Slot, channel_of
from houdi.chats.events import Event, Notice, Reply, Status
from houdi.chats.step import Step
from houdi.chats.undelivered import FailureReported, Sent, Undelivered, sent_key
from houdi.roster import people
from houdi.roster.people import Sender
from houdi_common.limits import channels as limits
from houdi_common.limits.core import DUPLICATE_DAYS
from houdi_common.ports import Key
from houdi_common.records import Record
from houdi_common.text import shorten

_TEMPLATE_CHARS = 700
"""A template's body takes 1,024 with its own words."""
_RELEASED_AT_ONCE = 10
_LOOKS, _LOOK_SECONDS = 3, 2


class Said(Record):
    """A person's message. One that quotes it carries only its id."""

    text: str
    outside: bool
    voice_notes: list[Attachment] = Field(default_factory=list)


class Release(Event):
    KIND = "whatsapp.release"


class Warned(Slot):
    NAME = "whatsapp-window-warning"


def held_replies(chat: str) -> str:
    return f"held-replies#{chat}"


def reopen(step: Step, arrival: Arrival) -> None:
    """The person wrote: note how to answer them, fill in what they quote, and hand over what was held."""
    contact, arrival.route = Contact(**arrival.route, wrote_at=step.now), {}
    step.put(contact_key(step.chat.id), contact)
    if contact.user:
        step.put(known_as_key(contact.user), KnownAs(account=arrival.sender.account))
    text = with_file_names(arrival.text or arrival.quoted, arrival.attachments)
    notes = [each.model_copy(update={"quoted": True}) for each in arrival.attachments if each.kind == "voice"]
    if arrival.form == "message" and (text or notes):
        said = Said(text=shorten(text, limits.QUOTED_CHARS), outside=arrival.outside, voice_notes=notes)
        step.put(_said_key(step, arrival.id), said, expires_at=step.now + DUPLICATE_DAYS * 86_400)
    if arrival.quotes and not arrival.forwarded:
        step.fetch([sent_key(arrival.quotes), _said_key(step, arrival.quotes)])
        if (sent := step.read(Sent, sent_key(arrival.quotes))) and sent.chat == step.chat.id:
            arrival.quoted, arrival.outside = shorten(sent.reply.text, limits.QUOTED_CHARS), True
        elif earlier := step.read(Said, _said_key(step, arrival.quotes)):
            arrival.quoted, arrival.outside = earlier.text, earlier.outside
            arrival.attachments = [*arrival.attachments, *earlier.voice_notes]
        else:
            arrival.quoted = content.lines([arrival.quoted, content.QUOTE_UNAVAILABLE])
    release(step, Release())


def release(step: Step, event: Release) -> None:
    rows = step.items(held_replies(step.chat.id), limit=_RELEASED_AT_ONCE + 1)
    for row in rows[:_RELEASED_AT_ONCE]:
        step.delete(row.key)
        held = Reply.unpack(row.data)
        intro = "_Esto quedó en espera porque WhatsApp no me dejaba escribirte:_\n\n" if row is rows[0] else ""
        step.say(held.model_copy(update={"text": intro + held.text}))
    if rows[_RELEASED_AT_ONCE:]:
        step.post(step.chat.id, event)


def failure_reported(step: Step, report: FailureReported) -> None:
    sent = step.read(Sent, sent_key(report.message))
    if sent is None:
        if report.looks < _LOOKS:  # The report can overtake the note that the message was sent.
            step.arm(step.chat.id, report.model_copy(update={"looks": report.looks + 1}), step.now + _LOOK_SECONDS)
    elif report.code in (errors.WINDOW_CLOSED, errors.UNPAID) or sent.reply.route.get(TEMPLATE):
        step.post(sent.chat, Undelivered(number=sent.number, reply=sent.reply, at=sent.at, code=report.code))
    else:
        error = errors.explained(report.code, report.reason)
        log.warning("reply to %s not delivered: %s", sent.chat, error)
        outbox.dead_letter(step, outbox.Outgoing(chat=sent.chat, number=sent.number, reply=sent.reply, error=error))


def undelivered(step: Step, event: Undelivered) -> None:
    handled = Key(f"undelivered#{step.chat.id}", str(event.number))  # Each chunk of a reply is reported apart.
    if step.read(Record, handled):
        return
    step.put(handled, Record(), expires_at=step.now + DUPLICATE_DAYS * 86_400)
    if event.code == errors.UNPAID:
        error = errors.explained(errors.UNPAID)
        outbox.dead_letter(
            step, outbox.Outgoing(chat=step.chat.id, number=event.number, reply=event.reply, error=error)
        )
        unpaid.alert_owner(step)
        return
    template = event.reply.route.get(TEMPLATE)
    if template and template["original"] is None:
        return  # It only announced a reply that is held.
    reply = Reply.unpack(template["original"]) if template else event.reply
    if (contact := step.read(Contact, contact_key(step.chat.id))) and contact.wrote_at > event.at:
        step.say(reply)
    elif step.settings(WhatsAppSettings).whatsapp_template_name and not template:
        _use_template(step, reply)
    elif other := _linked_chat(step):
        # An approval waits in this chat, and its buttons would do nothing in the other.
        note = "\n\n_Para responder a esto, escríbeme por WhatsApp._" if asks_approval(reply) else ""
        step.post(other, Notice(reply=Reply(text=reply.text + note, files=reply.files)))
        if asks_approval(reply):
            _hold(step, reply)
    else:
        _hold(step, reply)


def warn_when_scheduling(ctx: Context, status: Status) -> None:
    if channel_of(ctx.chat.id) != "whatsapp" or ctx.chat.slot(Warned):
        return
    done = (catalog_of(ctx.services).actions.get(name) for name, _, what in ctx.turn.outcomes if what == "done")
    if not any(action and action.schedules for action in done):
        return
    if not (ctx.settings(WhatsAppSettings).whatsapp_template_name or _linked_chat(ctx.step)):
        ctx.chat.keep(Warned())
        ctx.say(
            "Ten en cuenta que WhatsApp solo me deja escribirte hasta 24 horas después de tu último mensaje. "
            "Pasado ese plazo guardo el aviso hasta que me escribas; con /link puedo enviarlo por Telegram o Slack."
        )


def _use_template(step: Step, reply: Reply) -> None:
    from houdi.chats import markup

    text = " ".join(markup.unmarked(markup.parse(reply.text)).split())
    is_whole = 0 < len(text) <= _TEMPLATE_CHARS and not (asks_approval(reply) or reply.files)
    if not is_whole:
        text = f"{shorten(text, _TEMPLATE_CHARS)} (Responde a este mensaje para recibirlo completo.)"
        _hold(step, reply)
    step.say(Reply(text=plain(text), route={TEMPLATE: {"original": reply.pack() if is_whole else None}}))


def _hold(step: Step, reply: Reply) -> None:
    key = Key(held_replies(step.chat.id), f"{step.chat.next_number():012}")
    step.put(key, reply, expires_at=step.now + limits.HELD_DAYS * 86_400)
    outbox.note_trouble(step, step.chat.id)


def _linked_chat(step: Step) -> str | None:
    reader = people.identify(step.settings, step, Sender(account=step.chat.id))
    theirs = (a for a, person in people.everyone(step.settings, step).items() if reader and person.id == reader.id)
    return next((account for account in theirs if channel_of(account) in ("telegram", "slack")), None)


def _said_key(step: Step, message: str) -> Key:
    return Key(f"said#{digest(step.chat.id, message)}")
