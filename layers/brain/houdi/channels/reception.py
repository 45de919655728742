"""From a channel's arrival to a turn: codes, taps, edits, albums, voice and files are dealt with first."""

import re
from contextlib import suppress
from datetime import datetime
from functools import partial

from houdi.actions.catalog import catalog_of
from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.base.markdown import plain
from houdi.channels import albums, edits, invitations, media, together
from houdi.channels.media import Fetched
from houdi.channels.telegram import menu
from houdi.channels.whatsapp import window
from houdi.chats import buttons
from houdi.chats.arrival import Arrival
from houdi.chats.channel import BILLED_PER_MESSAGE, Channel, channel_named
from houdi.chats.chat import channel_of
from houdi.chats.events import MAIN, Invocation, Message, Reply
from houdi.chats.feed import Progress
from houdi.chats.panic import panic_state
from houdi.chats.settings import ChannelSettings
from houdi.chats.step import Step
from houdi.policy import approvals
from houdi.roster.host import first_host
from houdi.roster.people import Person, Role
from houdi.roster.preferences import zone_of
from houdi.turn import advance
from houdi_common.jobs import files_prefix
from houdi_common.limits import channels as limits
from houdi_common.text import head_and_tail, shorten

_SHOWN_TRANSCRIPT_CHARS = 1_000


def arrived(step: Step, delivered: Arrival) -> None:
    if (parts := together.gather(step, delivered)) is None:
        return
    parts[0] = step.remembering("arrival", partial(_completed, step, delivered)).model_copy(deep=True)
    if not (parts[0].addressed or parts[0].album):
        return
    person = advance.identify(step, delivered.sender)
    if channel_of(step.chat.id) == "whatsapp":
        for part in parts:
            window.reopen(step, part)
    elif channel_of(step.chat.id) == "telegram" and person:
        menu.keep_current(step)
    arrival = together.whole(parts)
    try:
        _receive(step, arrival, person)
    except Refusal as refusal:
        _refuse(step, arrival, refusal)


def album_quiet(step: Step, quiet: albums.AlbumQuiet) -> None:
    album = albums.take(step, quiet)
    if album and album.addressed and (person := advance.identify(step, album.sender)):
        try:
            _begin(step, album, person)
        except Refusal as refusal:
            _refuse(step, album, refusal)


def _receive(step: Step, arrival: Arrival, person: Person | None) -> None:
    if arrival.form == "edit":
        if person:
            edits.offer(step, arrival)
    elif secret := invitations.code_in(arrival.text, stranger=person is None):
        if panic_state(step).on:
            raise Refusal("Ahora no acepto códigos: el modo pánico está activo.")
        _say(step, arrival, invitations.redeem(step, arrival.sender, secret))
    elif person is None:
        return
    elif arrival.form == "unreadable":
        _say(step, arrival, "No puedo leer ese tipo de mensaje. Envíame texto, audio, fotos o archivos.")
    elif arrival.album:
        albums.gather(step, arrival)
    else:
        if arrival.form == "tap":
            arrival.text = buttons.command_of(step, step.chat.id, arrival)
        elif arrival.form == "slash":
            arrival.text = _with_slash(step, arrival.text)
        else:
            edits.remember(step, arrival)
        _begin(step, arrival, person)


def _begin(step: Step, arrival: Arrival, person: Person) -> None:
    is_command = arrival.text.startswith("/") and not arrival.attachments
    if not is_command:
        step.remembering("shown", partial(_channel(step).show, step.chat.id, step.delivery.id, "received"))
    message = arrival.as_message()
    if arrival.quotes and _answers_outside_its_thread(step, message):
        return
    _listen_to_quoted(step, arrival, message)
    spoken = _listen(step, arrival, message)
    _attach(step, arrival, message, person)
    if not (message.text.strip() or message.calls):
        message.calls = [Invocation(action="attachment.look" if message.quoted else "help.start")]
    announced = step.settings(ChannelSettings).houdi_progress_notices and not (is_command or message.calls)
    if spoken or announced:
        # A step of its own, so that it is said before the model is called or anything is done.
        step.progress.append(Progress(request=step.delivery.id, status="running", step="Pensando"))
        step.continue_with(message)
    else:
        advance.begin(step, message)


def _answers_outside_its_thread(step: Step, message: Message) -> bool:
    """In Slack a reply opens a thread, a chat of its own, and the approval is in the one that it hangs from."""
    parent, is_thread = step.chat.id.rpartition(":")[0], step.chat.id.count(":") == 2
    if not (is_thread and approvals.asked_in(message.quoted) and approvals.yes_or_no(message.text) is not None):
        return False
    step.post(parent, message, lane=MAIN, id=step.delivery.id)
    return True


def _listen(step: Step, arrival: Arrival, message: Message) -> bool:
    """Whether there was audio. It is the request, unless it was forwarded or came with a text."""
    notes = [attachment for attachment in arrival.attachments if attachment.kind == "voice" and not attachment.quoted]
    transcribe = partial(media.transcribe, step.services, _channel(step))
    if not (heard := "\n".join(step.remembering(note.ref, partial(transcribe, note)) for note in notes)):
        return False
    _say(step, arrival, f"🎤 Entendí: «{plain(shorten(' '.join(heard.split()), _SHOWN_TRANSCRIPT_CHARS))}»")
    if arrival.forwarded or message.text:
        message.quoted = head_and_tail(f"{message.quoted}\n\n{heard}".strip(), limits.QUOTED_CHARS * 4)
        message.outside = True
    else:
        message.text = head_and_tail(heard, limits.QUOTED_CHARS * 4)
    return True


def _listen_to_quoted(step: Step, arrival: Arrival, message: Message) -> None:
    for note in (attachment for attachment in arrival.attachments if attachment.kind == "voice" and attachment.quoted):
        try:
            heard = step.remembering(note.ref, partial(media.transcribe, step.services, _channel(step), note))
        except Refusal as refusal:
            heard = f"no se pudo transcribir. {refusal}"
        message.quoted = head_and_tail(f"{message.quoted}\n(Nota de voz) {heard}".strip(), limits.QUOTED_CHARS)
        message.outside = True


def _attach(step: Step, arrival: Arrival, message: Message, person: Person) -> None:
    """Images are answered at once, and saved by a turn of their own that can wait for the runner."""
    files = _fetch(step, arrival, person)
    images = [file.model_dump() for file in files if file.image_type]
    to_save = [file.model_dump() for file in files if not file.quoted and person.role >= Role.MEMBER]
    saver = next(action.name for action in catalog_of(step.services).actions.values() if action.saves_attachments)
    if files:  # In a group, `/ask` may be the only way to address a photo to Houdi.
        message.text = re.sub(r"(?i)^/ask(?:@\w+)?(?:\s+|$)", "", message.text)
    command = _command_in(step, arrival, message.text) if files else None
    if images and not command:
        if to_save:
            quiet = channel_of(step.chat.id) in BILLED_PER_MESSAGE
            save = Invocation(action=saver, args={"files": to_save, "quiet": quiet})
            saving = message.model_copy(update={"calls": [save], "text": "Guardar las imágenes", "remember": False})
            step.post(step.chat.id, saving, lane=MAIN, after=step.delivery.order)
        message.calls = [Invocation(action="attachment.look", args={"files": images})]
    elif to_save:
        asks = bool(message.text.strip()) and not message.text.startswith("/")
        message.calls = [Invocation(action=saver, args={"files": to_save, "then_answer": asks})]
        message.calls += [command] if command else []
        message.text = message.text or "(Envié un archivo.)"


def _fetch(step: Step, arrival: Arrival, person: Person) -> list[Fetched]:
    """What fails is reported and the rest goes on. Raises `Refusal` if nothing is left."""
    wanted = [attachment for attachment in arrival.attachments if attachment.kind != "voice"]
    files, problems = [], []
    for place, attachment in enumerate(wanted):
        blob = f"{files_prefix(_runner(step))}received/{digest(step.chat.id, step.delivery.id, place)}"
        moment = datetime.fromtimestamp(step.delivery.at, zone_of(step.settings, step, person.id))
        try:
            if attachment.kind == "file" and person.role < Role.MEMBER:
                raise Refusal("No guardé el archivo: para eso hace falta ser miembro.")
            files.append(
                step.remembering(blob, partial(media.fetch, step.services, _channel(step), attachment, blob, moment))
            )
        except Refusal as refusal:
            problems.append(str(refusal))
    if problems and not files and not wanted[0].quoted:
        raise Refusal("\n\n".join(dict.fromkeys(problems)))
    for problem in dict.fromkeys(problems):
        _say(step, arrival, problem)
    return files


def _command_in(step: Step, arrival: Arrival, caption: str) -> Invocation | None:
    try:
        return catalog_of(step.services).parse_command(caption)
    except Refusal as refusal:
        _say(step, arrival, str(refusal))
        return None


def _with_slash(step: Step, text: str) -> str:
    with suppress(Refusal):
        if not text.startswith("/") and catalog_of(step.services).parse_command(f"/{text}"):
            return f"/{text}"
    return text


def _completed(step: Step, arrival: Arrival) -> Arrival:
    _channel(step).complete(step.chat.id, arrival, first=step.chat.sequence == 0)
    return arrival


def _refuse(step: Step, arrival: Arrival, refusal: Refusal) -> None:
    _say(step, arrival, str(refusal))
    step.progress.append(Progress(request=step.delivery.id, status="failed"))


def _say(step: Step, arrival: Arrival, text: str) -> None:
    step.say(Reply(text=text, route=arrival.route))


def _channel(step: Step) -> Channel:
    return channel_named(step.services, channel_of(step.chat.id))


def _runner(step: Step) -> str:
    return step.chat.host or first_host(step.settings)
