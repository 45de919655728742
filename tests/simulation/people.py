"""The people in a story. They know only what Telegram shows them."""

import re
from collections import deque
from dataclasses import replace

from tests.simulation.invariants import require
from tests.support.world import START

BURIED = re.compile(r"con el código (\w+)")
_LATE = re.compile(r"^Llega con .* de retraso: no pude enviarlo antes\.\s*")
AGAIN = "Lo envío de nuevo porque no sé si te llegó:\n\n"


class Person:
    """A story is a generator. It yields a pattern to await, and is sent the message; and yields None when it ends.

    What follows that last `yield` runs once everything has come to rest.
    """

    def __init__(self, run, user):
        self.run, self.user, self.telegram = run, user, run.stage.telegram
        self.awaited = None
        self.may_recur = set()
        self._story, self._unsent, self._read, self._seen = None, deque(), set(), 0

    @property
    def now(self):
        return self.run.scheduler.now

    @property
    def inbox(self):
        """A message that is announced as late, or as a second attempt, counts as a plain copy."""
        own = (message for message in self.telegram.shown if message.to == str(self.user))
        return [replace(message, text=_LATE.sub("", message.text).removeprefix(AGAIN)) for message in own]

    @property
    def is_done(self):
        return self.awaited is None and not self._unsent

    def say(self, text=None, **fields):
        self._send(self.telegram.update(text, user=self.user, **fields))

    def tap(self, message, label):
        where = {"message_id": int(message.id), "chat": {"id": self.user}}
        tap = {"id": str(next(self.telegram.ids)), "from": {"id": self.user}, "message": where}
        self._send({"update_id": next(self.telegram.ids), "callback_query": tap | {"data": message.buttons[label]}})

    def told(self, pattern):
        """The different texts that match, in the order in which each first came."""
        return list(dict.fromkeys(_words(m) for m in self.inbox if re.search(pattern, _words(m))))

    def told_once(self, pattern):
        require(len(self.told(pattern)) == 1, f"{pattern!r} was to be said once: {self.told(pattern)}")

    def begin(self, story):
        self._story = story
        self.awaited = next(story)

    def look(self):
        if self._seen == len(self.telegram.shown):
            return
        self._seen = len(self.telegram.shown)
        while self.awaited and (found := self._first_unread()):
            self._read.add(_words(found))
            self.awaited = self._story.send(found)

    def review(self):
        next(self._story, None)

    def _first_unread(self):
        return next((m for m in self.inbox if _words(m) not in self._read and re.search(self.awaited, _words(m))), None)

    def _send(self, update):
        """Telegram holds a chat's next update back until the last one is acknowledged."""
        self.run.trace.append((self.now - START, "says", repr(update.get("message", {}).get("text", update)), ""))
        self._unsent.append(update)
        if len(self._unsent) == 1:
            self.run.post(update, self._accepted)

    def _accepted(self):
        self._unsent.popleft()
        if self._unsent:
            self.run.post(self._unsent[0], self._accepted)


class Admin(Person):
    """Replays whatever became a dead letter."""

    def __init__(self, run, user):
        super().__init__(run, user)
        self.replayed, self.recovered = set(), 0

    def look(self):
        fresh, self._seen = self.telegram.shown[self._seen :], len(self.telegram.shown)
        for code in (code for message in fresh for code in BURIED.findall(message.text)):
            if code not in self.replayed:
                self.replayed.add(code)
                if self.run.schedule.story == "panicked_email":
                    self.say("/panic off")
                self.say(f"/deadletters replay {code}")
        if self.recovered < self.run.buried_replies:
            self.recovered = self.run.buried_replies
            self.say("/outbox recover")


def _words(message):
    return f"archivo {message.file[0]}" if message.file else message.text
