import random
import string
from array import array
from datetime import UTC, datetime

import pytest

from houdi import app
from houdi.router import weights
from houdi.router.learning.corrections import corrected
from houdi.router.router import Router, Situation
from houdi.router.tuning import Tuning, unpacked
from houdi.router.weights import LABELS, Weights
from houdi_common.limits import router as limits
from houdi_common.limits.core import ITEM_BYTES
from houdi_common.records import NewerFormat

SITUATION = Situation(datetime(2027, 3, 10, tzinfo=UTC))
FORMAT_1 = {
    "v": 1,
    "alpha": 0.72,
    "domain_alphas": {},
    "gap": 0.03,
    "threshold": 0.9,
    "sharpness": 1.0,
    "corrections": {"1bc107": [99, 0, 0, 0, 0, 0, 0, 0, 0, 0, -99], "21f0a8": [80, 0, -3, 0, 0, 0, 0, 0, 0, 0, -70]},
    "negatives": {"web.search": [["1bc107"]]},
    "phrases": {},
}


def gibberish(chance, words):
    return " ".join("".join(chance.choices(string.ascii_lowercase, k=9)) for _ in range(words))


def domain(tuning, text):
    return Router(app.catalog(), tuning).route(text, SITUATION).domain


def test_words_never_seen_go_to_the_domain_that_this_installation_uses():
    chance = random.Random(1)
    tuning = corrected(Router(app.catalog(), Tuning()), [(gibberish(chance, 3), "gmail") for _ in range(150)], 3)

    assert (domain(Tuning(), "ññ"), domain(tuning, "ññ")) == ("chat", "gmail")
    assert max(zip(unpacked(tuning.corrections).bias, LABELS, strict=True))[1] == "gmail"
    assert [domain(tuning, text) for text in ("va a llover en Salta", "reinicia nginx")] == ["weather", "shell"]


@pytest.mark.slow
def test_a_version_fits_in_one_item_whatever_it_was_taught():
    chance = random.Random(2)
    taught = [(gibberish(chance, 25), chance.choice(LABELS)) for _ in range(200)]
    # Each negative holds a request's stems and their pairs.
    negatives = {"task.create": [["abcdef"] * 2 * limits.SCORED_WORDS] * limits.LEARNED_NEGATIVES}

    tuning = corrected(Router(app.catalog(), Tuning(negatives=negatives)), taught, 1)

    assert 0.85 * limits.LEARNED_BYTES < len(tuning.corrections) <= limits.LEARNED_BYTES
    assert len(tuning.dumps()) < ITEM_BYTES


@pytest.mark.slow
def test_past_the_limit_a_fit_learns_from_the_newest_requests(monkeypatch):
    newest = [("zarandea el chirimbolo", "gmail")] * 3
    monkeypatch.setattr(limits, "FITTED_CHARS", sum(len(text) for text, _ in newest))
    assert corrected(Router(app.catalog(), Tuning()), [("frota el cachivache", "web"), *newest], 1) == corrected(
        Router(app.catalog(), Tuning()), newest, 1
    )


def test_a_version_stored_in_format_1_decides_as_it_did():
    tuning = Tuning.unpack(FORMAT_1)
    decision = Router(app.catalog(), tuning).route("chirimbolo", SITUATION)
    tuned, shipped = (Router(app.catalog(), each).scores("chirimbolo") for each in (tuning, Tuning()))
    added = {label: round(after - before, 2) for label, after, before in zip(LABELS, tuned, shipped, strict=True)}

    assert decision.domain == "shell"
    assert {label: score for label, score in added.items() if score} == {
        "shell": 1.6,
        "documents": -0.03,
        "chat": -1.51,
    }
    assert tuning.negatives == FORMAT_1["negatives"] and Tuning.unpack(tuning.pack()) == tuning
    assert Tuning.unpack({**FORMAT_1, "corrections": {}, "negatives": {}}) == Tuning()


def test_weights_fitted_for_other_domains_keep_those_that_remain():
    old = Weights({"a": 0, "b": 1}, array("b", [1, 2, 3, 4, 5, 6]), unit=2, bias=[0.1, 0.2, 0.3])

    loaded = Weights.loads(old.dumps(["chat", "retired", "shell"]))

    def by_label(row):
        return {label: value for label, value in zip(LABELS, row, strict=True) if value}

    assert by_label(loaded.total(["b"])) == {"chat": 8, "shell": 12}
    assert by_label(loaded.bias) == {"chat": 0.1, "shell": 0.3}


def test_weights_from_a_later_release_are_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(weights, "_FORMAT", 2)
        packed = Weights({}, array("b"), unit=1, bias=[0] * len(LABELS)).dumps()
    with pytest.raises(NewerFormat):
        Weights.loads(packed)
