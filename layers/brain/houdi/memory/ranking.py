"""Ranking entries for a question, from their indexes alone. Imports numpy.

BM25 over stems picks seeds. Each seed and its neighbours are then scored in context: a word counts where it was said
and, for less, in the turns around it. Who spoke, when, and the shape of the entry scale the result.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from houdi.memory import periods
from houdi.memory.corpus import Corpus, Positions, count_between
from houdi.memory.entries import ASSISTANT
from houdi.memory.index import ASKS, FIRST_PERSON, ONLY_ASKS, TELLS_WHEN
from houdi.spanish import indexing
from houdi_common.limits import memory as limits

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Weights:
    saturation: float = 1.2
    length: float = 0.4
    related: float = 0.5
    """A term that extends the word's stem, or that the stem extends."""
    misspelt: float = 0.7
    answer: float = 0.7
    """A word of the question that this entry follows."""
    before: float = 0.35
    after: float = 0.3
    two_before: float = 0.35
    two_after: float = 0.2
    topic: float = 0.2
    """A word anywhere in the surrounding stretch of conversation."""
    speaker: float = 1.8
    period: float = 3.0
    tells_when: float = 1.5
    first_person: float = 1.15
    only_asks: float = 0.6
    substance: float = 0.15
    note: float = 1.5
    assistant: float = 0.8
    recency: float = 0.05
    meaning: float = 8.0


WEIGHTS = Weights()

_SEEDS, _LEADERS, _SEED_POSTINGS, _SAME_SEEDS = 100, 600, 12_000, 3
_TOPIC_REACH, _SITTING_MINUTES, _DAY_MINUTES = 8, 360, 1440
_TOLD_WITHIN_DAYS, _RECENCY_DAYS = 7, 60
_SHORTEST_PREFIX, _SHORTEST_FUZZY, _ONE_EDIT_UP_TO, _MOST_RELATED = 4, 5, 8, 12
_TOO_COMMON = 1_000
"""A mere relative that was said this often would cost more time than all the rest, and tell nothing."""
_ASKS_WHEN = re.compile(r"\b(when|how long|(what|which) (year|month|day|date)|cuando|que (dia|fecha|mes|ano))\b")
_ABOUT_ASKING = indexing.word_set(
    """acordas acuerdas recordas recuerdas dije dijiste dijo conte comente mencione hablamos charlamos sabes decime dime
    hola gracias favor remember mention mentioned say said tell told kind kinds type types likely"""
)
_AROUND = np.array([0, -1, 1, -2, 2])


@dataclass(frozen=True)
class _Word:
    """One word of the question: the positions of each way of saying it, with what that way is worth."""

    ways: list[tuple[float, Positions]]
    rarity: float

    @property
    def size(self) -> int:
        return sum(len(positions) for _, positions in self.ways)


def rank(corpus: Corpus, question: str, now: datetime, similar: Mapping[int, float]) -> list[tuple[int, float]]:
    """Positions and scores, best first, without repeated texts. `similar` has closeness in meaning, from 0 to 1."""
    return _Ranking(corpus, question, now, WEIGHTS).best(similar) if corpus.size else []


class _Ranking:
    def __init__(self, corpus: Corpus, question: str, now: datetime, weights: Weights) -> None:
        self.corpus, self.weights = corpus, weights
        said = indexing.split(question)
        self.latest = int(corpus.minutes.max())
        self.period = periods.named_in(question, now, datetime.fromtimestamp(self.latest * 60, now.tzinfo))
        self.asks_when = bool(_ASKS_WHEN.search(" ".join(said)))
        asked = list(dict.fromkeys(indexing.meaningful(said)))
        if len(asked) > limits.QUERY_WORDS:
            asked = asked[: limits.QUERY_WORDS // 2] + asked[-limits.QUERY_WORDS // 2 :]
        speakers = set(corpus.speakers) - {ASSISTANT}
        names = {speaker: name[0] for speaker in speakers if (name := indexing.split(speaker)) and name[0] in asked}
        worth = {ASSISTANT: weights.assistant, **dict.fromkeys(names, weights.speaker)}
        self.by_speaker = np.array([worth.get(speaker, 1.0) for speaker in corpus.speakers])
        subject = [word for word in asked if word not in names.values() and word not in _ABOUT_ASKING]
        looked_up = (self._look_up(word) for word in subject or ([] if self.period else asked or said[:5]))
        self.words = sorted((word for word in looked_up if word.ways), key=lambda word: word.size)
        if not self.words and names:
            self.words = [word for word in map(self._look_up, set(names.values())) if word.ways]

    def best(self, similar: Mapping[int, float]) -> list[tuple[int, float]]:
        corpus, seeds = self.corpus, self._seeds()
        near = (seeds[seeds >= corpus.first_turn, None] + _AROUND).ravel()
        near = near[(near >= corpus.first_turn) & (near < corpus.size)]
        dated = self._of_period() if len(seeds) < _SEEDS else seeds[:0]
        alike = np.array(sorted(similar), dtype=np.int64)
        candidates = np.unique(np.concatenate([seeds, near, dated, alike]))
        evidence = self._evidence(candidates)
        evidence[candidates.searchsorted(alike)] += [self.weights.meaning * similar[place] for place in alike]
        evidence[candidates.searchsorted(dated)] += 0.1
        candidates, evidence = candidates[evidence > 0], evidence[evidence > 0]
        return self._leading(candidates, evidence, repeats=1)

    def _leading(self, positions: Positions, evidence: Scores, *, repeats: int) -> list[tuple[int, float]]:
        """Best first, and the later of two equals. One text takes no more than `repeats` places."""
        scores = evidence * self._prior(positions)
        order = np.lexsort((positions, scores))[::-1]
        texts = self.corpus.fingerprints[positions[order]].tolist()
        seen: Counter[int] = Counter()
        leading = []
        for position, score, text in zip(positions[order].tolist(), scores[order].tolist(), texts, strict=True):
            seen[text] += 1
            if seen[text] <= repeats:
                leading.append((position, score))
        return leading

    def _look_up(self, word: str) -> _Word:
        corpus = self.corpus
        stems = {indexing.stem(word, "spanish"), indexing.stem(word, "english")}
        ways = [(1.0, corpus.positions({stem for stem in stems if corpus.count(stem)}))]
        if word.isalpha():
            # A short stem that is not the whole word starts too many others: "rout", of "router", starts "routine".
            roots = {stem for stem in stems if len(stem) >= _SHORTEST_PREFIX + (stem != word)}
            longer = {term for root in roots for term in corpus.starting(root)}
            shorter = {
                word[:n] for n in range(max(_SHORTEST_PREFIX, len(word) - 6), len(word)) if corpus.count(word[:n])
            }
            related = sorted((longer | shorter) - stems, key=lambda term: (len(term), term))[:_MOST_RELATED]
            ways.append((self.weights.related, corpus.positions({t for t in related if corpus.count(t) < _TOO_COMMON})))
            if not len(ways[0][1]) and len(word) >= _SHORTEST_FUZZY:
                ways.append((self.weights.misspelt, corpus.positions(self._misspellings(word, stems))))
        ways = [(worth, positions) for worth, positions in ways if len(positions)]
        # A rare relative must not make a common word count as rare, nor a common one the reverse.
        count = min(len(ways[0][1]) + sum(len(p) * worth**2 for worth, p in ways[1:]), corpus.size) if ways else 0
        return _Word(ways, math.log(1 + (corpus.size - count + 0.5) / (count + 0.5)))

    def _misspellings(self, word: str, stems: set[str]) -> set[str]:
        initials = next((group for group in ("bv", "csz", "gj", "kq") if word[0] in group), word[0])
        terms = [
            term for initial in initials for term in self.corpus.starting(initial) if len(term) >= _SHORTEST_PREFIX
        ]
        return {term for stem in stems for term in _within_edits(stem, terms, 1 + (len(stem) > _ONE_EDIT_UP_TO))}

    def _seeds(self) -> Positions:
        """Rare words first. Once the budget is spent, common ones only add to what those found, when it is scored."""
        totals, room = np.zeros(self.corpus.size), _SEED_POSTINGS
        for word in self.words:
            for worth, positions in word.ways:
                # Notes are few, and are never crowded out.
                notes, turns = np.split(positions, [positions.searchsorted(self.corpus.first_turn)])
                newest = turns[len(turns) - min(room, len(turns)) :]
                totals[np.concatenate([notes, newest])] += worth * word.rarity
                room -= len(newest)
        found = np.flatnonzero(totals > 0)
        if len(found) > _LEADERS:
            newer_on_a_tie = totals[found] + found * 1e-12
            found = found[newer_on_a_tie.argpartition(-_LEADERS)[-_LEADERS:]]
        leading = self._leading(found, totals[found], repeats=_SAME_SEEDS)[:_SEEDS]
        return np.array([position for position, _ in leading], dtype=np.int64)

    def _of_period(self) -> Positions:
        if self.period is None:
            return np.array([], dtype=np.int64)
        start, end = self.period.start.timestamp() // 60, self.period.end.timestamp() // 60
        return np.flatnonzero((start <= self.corpus.minutes) & (self.corpus.minutes < end))[-_SEEDS:]

    def _strength(self, word: _Word, positions: Positions) -> Scores:
        """BM25's term frequency factor."""
        k, b = self.weights.saturation, self.weights.length
        damping = k * (1 - b + b * self.corpus.lengths[positions] / self.corpus.mean_length)
        counts = ((worth, count_between(places, positions, positions)) for worth, places in word.ways)
        return np.asarray(np.max([worth * count * (k + 1) / (count + damping) for worth, count in counts], axis=0))

    def _evidence(self, positions: Positions) -> Scores:
        weights, corpus = self.weights, self.corpus
        is_turn, around = positions >= corpus.first_turn, positions[:, None] + _AROUND
        beside = is_turn[:, None] & (around >= corpus.first_turn) & (around < corpus.size)
        around = around.clip(0, corpus.size - 1)
        beside &= abs(corpus.minutes[around] - corpus.minutes[positions, None]) <= _SITTING_MINUTES
        shares = beside * np.array([1, weights.before, weights.after, weights.two_before, weights.two_after])
        shares[:, 0] = 1
        shares[beside[:, 1] & (corpus.traits[around[:, 1]] & ASKS > 0), 1] = weights.answer
        distinct, places = np.unique(around, return_inverse=True)
        said, topic = np.zeros(len(positions)), np.zeros(len(positions))
        for word in self.words:
            said += word.rarity * (shares * self._strength(word, distinct)[places.reshape(around.shape)]).max(axis=1)
            worth, exact = word.ways[0]
            reach = np.maximum(positions - _TOPIC_REACH, corpus.first_turn), positions + _TOPIC_REACH
            topic += word.rarity * worth * weights.topic * (count_between(exact, *reach) > 0)
        return said + topic * (is_turn & (said > 0))

    def _prior(self, positions: Positions) -> Scores:
        weights, corpus = self.weights, self.corpus
        traits, minutes = corpus.traits[positions], corpus.minutes[positions]
        prior: Scores = (1.0 + np.minimum(corpus.lengths[positions], 40)) ** weights.substance
        prior *= 1 + weights.recency * 0.5 ** ((self.latest - minutes) / _DAY_MINUTES / _RECENCY_DAYS)
        prior *= np.where(positions < corpus.first_turn, weights.note, 1) * self.by_speaker[corpus.spoken_by[positions]]
        prior *= np.where(
            traits & ONLY_ASKS, weights.only_asks, np.where(traits & FIRST_PERSON, weights.first_person, 1)
        )
        if self.asks_when:
            prior *= np.where(traits & TELLS_WHEN, weights.tells_when, 1)
        if self.period:
            # What happened on a day is often told some days later.
            start, end = self.period.start.timestamp() / 60, self.period.end.timestamp() / 60
            told = (start <= minutes) & (minutes < end + _TOLD_WITHIN_DAYS * _DAY_MINUTES)
            prior *= np.where(told, np.where(minutes < end, weights.period, (1 + weights.period) / 2), 1)
        return prior


def _within_edits(stem: str, terms: list[str], edits: int) -> list[str]:
    # Letters and length rule out nearly all, so a small memory seldom pays for the import.
    letters = set(stem)
    close = [term for term in terms if abs(len(term) - len(stem)) <= edits and len(set(term) - letters) <= edits]
    close = [term for term in close if len(letters - set(term)) <= edits]
    if not close:
        return []
    from rapidfuzz.distance import OSA

    return [term for term in close if OSA.distance(stem, term, score_cutoff=edits) <= edits]
