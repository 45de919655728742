"""A chat's interests, as they are stored."""

import re
import unicodedata

from pydantic import Field

from houdi.base.transaction import Transaction
from houdi.roster.people import Sender
from houdi_common.limits import web as limits
from houdi_common.ports import Json, Key
from houdi_common.records import Record
from houdi_common.text import fold

ESTABLISHED = 2
"""The score from which a topic is suggested: asked for twice, or added by hand."""


class Topic(Record):
    name: str
    score: float = 0
    by_hand: bool = False
    tried_at: float = 0
    """When a suggestion was last sought for it."""


class Interests(Record):
    observations: int = 0
    topics: list[Topic] = Field(default_factory=list)
    """The strongest first."""
    sender: Sender | None = None
    """Who last changed them. Suggestions follow this person's zone, and end with their access."""
    route: Json = Field(default_factory=dict)
    stopped: bool = False
    day: str = ""
    sent_that_day: int = 0
    last_sent_at: float = 0
    timer: Key | None = None
    due: float = 0
    """The timer's. One that fired with another is stale."""

    @property
    def established(self) -> list[Topic]:
        return [topic for topic in self.topics if topic.score >= ESTABLISHED]

    def named(self, name: str) -> Topic | None:
        return next((topic for topic in self.topics if _same(topic.name) == _same(name)), None)

    def mentioning(self, words: str) -> list[Topic]:
        """The topic of that name, or else all that have these words."""
        exact, wanted = self.named(words), set(_same(words))
        return [exact] if exact else [topic for topic in self.topics if wanted and wanted <= set(_same(topic.name))]

    def note(self, name: str, score: float, *, by_hand: bool = False) -> bool:
        """Raise a topic's score. False if it is new, and every place is taken by one added by hand."""
        topic = self.named(name)
        if topic is None:
            if len(self.topics) >= limits.INTERESTS:
                learned = [topic for topic in self.topics if not topic.by_hand]
                if not learned:
                    return False
                self.topics.remove(min(learned, key=lambda topic: topic.score))
            topic = Topic(name=" ".join(unicodedata.normalize("NFC", name).split())[: limits.TOPIC_CHARS])
            self.topics.append(topic)
        topic.score += score
        topic.by_hand |= by_hand
        self.topics.sort(key=lambda topic: -topic.score)
        return True


def interests_key(chat: str) -> Key:
    return Key(f"interests#{chat}")


def interests_of(records: Transaction, chat: str) -> Interests:
    return records.read(Interests, interests_key(chat)) or Interests()


def add_interest(records: Transaction, chat: str, name: str, score: float = ESTABLISHED, observations: int = 0) -> bool:
    """For `houdi import`. Adding the same again changes nothing; suggestions start with the next request for news."""
    interests = interests_of(records, chat)
    interests.observations = max(interests.observations, observations)
    added = interests.named(name) is None and interests.note(name, score)
    records.put(interests_key(chat), interests)
    return added


def _same(name: str) -> list[str]:
    return [word for word in re.findall(r"[\w+#]+", fold(name)) if word not in ("el", "la", "los", "las", "de", "del")]
