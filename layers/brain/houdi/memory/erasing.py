"""Carrying out `/forget` in every place that memory and the conversation keep words.

It commits as it goes, since there may be more than one transaction holds. Running it again finishes the job.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from houdi.actions.forgetting import Forgetting
from houdi.base.services import Services
from houdi.base.transaction import Transaction, until_settled
from houdi.chats import feed
from houdi.memory import archive, files, history, rules, summaries
from houdi.memory.entries import ASSISTANT, Entry, Shelf
from houdi.memory.history import Exchange
from houdi.models.messages import AssistantMessage
from houdi.spanish import indexing

NOTES, MESSAGES, LINES, RULES = "notes", "messages", "lines", "rules"
FORGOTTEN = "(olvidado)"
_CODE = re.compile(r"(?!(?:19|20)\d\d$)(?=.*\d).{4,}")


def texts(services: Services, owner: str, chats: Sequence[str]) -> Iterator[str]:
    """Everything of this owner's that can be forgotten by name."""
    records = Transaction(services.store)
    for chat in ("", *chats):
        yield from (entry.text for entry in archive.read(services, Shelf(owner, chat)))
    yield from (line.text for name in files.PERSONAL for line in files.own_lines(records, owner, name))
    yield from rules.read(records, owner).texts


def erase(services: Services, owner: str, forgetting: Forgetting) -> Counter[str]:
    """How many notes, messages, lines of files and rules went."""

    def matches(entry: Entry) -> bool:
        return forgetting.matches(entry.text)

    tally: Counter[str] = Counter()
    codes = {code for note in archive.read(services, Shelf(owner)) if matches(note) for code in _codes(note.text)}
    for chat in forgetting.chats:
        shelf = Shelf(owner, chat)
        # The archive goes last: it is what tells a second attempt which turns were meant.
        going = _going(archive.read(services, shelf), forgetting, codes)
        turns = {entry.turn for entry in going}
        turns |= _in_batches(services, partial(_history, shelf, forgetting, turns))
        until_settled(partial(_summary, services, shelf, forgetting, bool(going)))
        _in_batches(services, partial(_feed, chat, forgetting, [entry.text for entry in going]))
        tally[MESSAGES] += len(archive.remove(services, shelf, partial(_is_meant, forgetting, turns - {""})))
    tally[NOTES] = len(archive.remove(services, Shelf(owner), matches))
    return tally + until_settled(partial(_files, services, owner, forgetting))


def _codes(text: str) -> set[str]:
    """Words that are as good as the note itself, such as a password or an account number."""
    return {word for word in indexing.split(text) if _CODE.fullmatch(word)}


def _going(entries: list[Entry], forgetting: Forgetting, codes: set[str]) -> set[Entry]:
    """Also the replies that gave out a code from a forgotten note, unless the person has used that code themselves."""
    if codes:
        codes = codes - {code for entry in entries if entry.speaker != ASSISTANT for code in _codes(entry.text)}
    return archive.doomed(
        entries, lambda entry: forgetting.matches(entry.text) or bool(codes and codes & _codes(entry.text))
    )


def _is_meant(forgetting: Forgetting, turns: set[str], entry: Entry) -> bool:
    return entry.turn in turns or forgetting.matches(entry.text)


def _in_batches(services: Services, stage: Callable[[Transaction], Iterator[str]]) -> set[str]:
    """`stage` yields a name after each write that it stages. Returns the names."""
    done: set[str] = set()

    def attempt() -> None:
        records = Transaction(services.store)
        for name in stage(records):
            done.add(name)
            if len(records.writes) >= archive.ROWS_PER_COMMIT:
                records.commit()
        records.commit()

    until_settled(attempt)
    return done


def _history(shelf: Shelf, forgetting: Forgetting, turns: set[str], records: Transaction) -> Iterator[str]:
    for exchange in history.stored(records, shelf):
        if exchange.turn in turns or any(map(forgetting.matches, _texts_of(exchange))):
            records.delete(history.history_key(shelf.chat, exchange.number))
            yield exchange.turn


def _texts_of(exchange: Exchange) -> Iterator[str]:
    for message in exchange.messages:
        yield message.text
        if isinstance(message, AssistantMessage):
            yield from (str(call.parsed or call.arguments).replace("\\n", " ") for call in message.calls)
            yield from (str(part).replace("\\n", " ") for part in (message.native.parts if message.native else ()))


def _summary(services: Services, shelf: Shelf, forgetting: Forgetting, touched: bool) -> None:
    """A summary may say the same in other words, so all of it goes.

    It is written even if unchanged, so that one being made from the deleted turns cannot commit.
    """
    records, key = Transaction(services.store), summaries.continuity_key(shelf)
    summary = records.read(summaries.Continuity, key) or summaries.Continuity(written_in=-1)
    if touched or forgetting.matches(summary.text):
        summary.text = ""
    records.put(key, summary)
    records.commit()


def _feed(chat: str, forgetting: Forgetting, erased: list[str], records: Transaction) -> Iterator[str]:
    paragraphs = {paragraph.strip() for text in erased for paragraph in text.split("\n\n")} - {""}

    def is_meant(text: str) -> bool:
        return forgetting.matches(text) or text.partition("\n\n")[0].strip() in paragraphs

    for item in records.items(feed.feed_key(chat, 0).partition):
        entry = feed.Entry.unpack(item.data)
        before = entry.model_copy(deep=True)
        for reply in entry.replies:
            if is_meant(reply.text):
                reply.text, reply.buttons, reply.files = FORGOTTEN, [], []
        for pending in (pending for progress in entry.progress for pending in progress.pending):
            pending.summary = FORGOTTEN if is_meant(pending.summary) else pending.summary
        if entry != before:
            records.put(item.key, entry, expires_at=item.expires_at)
            yield item.key.sort


def _files(services: Services, owner: str, forgetting: Forgetting) -> Counter[str]:
    records = Transaction(services.store)
    tally: Counter[str] = Counter()
    for name in files.PERSONAL:
        if going := {line.text for line in files.own_lines(records, owner, name) if forgetting.matches(line.text)}:
            kept = [line for line in files.read(records, owner, name).split("\n") if line not in going]
            files.write(records, owner, name, "\n".join(kept), services.clock())
            tally[LINES] += len(going)
    taught = rules.read(records, owner)
    left = rules.Rules(
        texts=[text for text in taught.texts if not forgetting.matches(text)],
        drafts={
            chat: [text for text in lines if not forgetting.matches(text)] for chat, lines in taught.drafts.items()
        },
    )
    if left != taught:
        records.put(rules.rules_key(owner), left)
        tally[RULES] = len(taught.texts) - len(left.texts)
    records.commit()
    return tally
