import itertools
import re
from array import array
from datetime import UTC, datetime

import pytest

from houdi import app
from houdi.base.transaction import Transaction
from houdi.router import corpus, ngrams
from houdi.router.learning import improving, records, versions
from houdi.router.learning.corrections import corrected
from houdi.router.learning.records import Guess, Outcome, Routed
from houdi.router.router import Router, Situation
from houdi.router.tuning import Tuning, packed
from houdi.router.weights import LABELS, Weights
from tests.support.models import runs

SITUATION = Situation(datetime(2027, 3, 10, tzinfo=UTC))
JARGON = [
    f"{verb} el chirimbolo {which}"
    for verb, which in itertools.product(
        ["zarandea", "sacude", "menea", "agita", "bambolea", "tantea", "frota", "pule"],
        ["verde", "azul", "grande", "chico", "viejo", "torcido", "mojado", "liso", "peludo"],
    )
]
"""What one team calls its server, and the shipped router takes for conversation."""


def recorded(world):
    return records.latest(world.services.store, None)


def outcomes(world):
    return [r.outcome and (r.outcome.evidence, r.outcome.label, r.outcome.mistake) for r in recorded(world)]


def say(world, text, **options):
    world.now += 1
    return world.send(text, **options)


def seed(world, texts, label):
    changes = Transaction(world.services.store)
    for number, text in enumerate(texts):
        guess = Guess(arm="A", version="base", domain="chat", confidence=0.9)
        outcome = Outcome(evidence="tool", label=label)
        records.keep(
            changes, Routed(at=world.now, chat="x:1", turn=str(number), text=text, guess=guess, outcome=outcome)
        )
    changes.commit()


def serving(world, chat="cli:1"):
    arm = versions.arm_of(world.services.settings, versions.rollout_in(Transaction(world.services.store)), chat)
    return versions.router_for(world.services, arm)


def install_bad_version(world):
    """It takes everything for the weather."""
    biased = Weights({}, array("b"), unit=1, bias=[100 * (label == "weather") for label in LABELS])
    changes, tuning = Transaction(world.services.store), Tuning(corrections=packed(biased))
    version = versions.add(changes, tuning, "mala", world.now, activate=False)
    changes.commit()
    return version


def test_labels_come_from_what_happened_and_never_from_the_routers_own_guess(world):
    world.model.will(runs("uptime"), "Listo.", "Un chiste.")
    say(world, "lista mis tareas")
    say(world, "zarandea el chirimbolo")
    say(world, "cuéntame un chiste")
    say(world, "recordame pagar la luz")
    say(world, "mañana a las 9")

    assert outcomes(world) == [
        None,
        ("tool", "shell", False),
        ("no-tool", "chat", False),
        ("answer", "schedule", False),
    ]
    stats = say(world, "/intentstats")
    assert "Sin modelo: 50 % (2 de 4)" in stats and "shell tomado por chat (1)" in stats


def test_an_undo_a_denial_and_a_correction_count_against_the_router(world):
    say(world, "crea la carpeta fotos")
    say(world, "/undo")
    say(world, "/safe on")
    say(world, f"/deny {say(world, 'cuánto disco queda').approval}")
    say(world, "/safe off")
    say(world, "lista mis tareas")
    world.model.will(runs("ps"), "Estas.")
    say(world, "no, me refería a las del sistema operativo")

    assert outcomes(world)[:3] == [("undo", None, True), ("denial", None, True), ("correction", "shell", True)]


def test_a_service_that_is_not_configured_does_not_teach_that_its_requests_are_chat(world):
    world.model.will("No tengo acceso al correo.")
    say(world, "ordena mi bandeja de entrada como te parezca")
    assert [(r.guess.domain, r.outcome) for r in recorded(world)] == [("gmail", None)]


def test_records_obey_no_remember_and_forget_and_expire(world):
    world.model.otherwise = "Ajá."
    say(world, "mi vecino toca el trombón", no_remember=True)
    say(world, "mi prima cría alpacas")
    say(world, "mi tío vende paraguas")
    say(world, "/forget alpacas")
    say(world, "olvida lo de las alpacas")
    assert [r.text for r in recorded(world) if r.text] == ["mi tío vende paraguas"]

    world.now += 31 * 86_400
    assert recorded(world) == []


def test_recording_adds_no_round_trip_to_the_store(world, monkeypatch):
    trips = []
    for name in ("get", "query", "commit", "add"):
        real = getattr(world.ports.store, name)
        spy = lambda *a, real=real, name=name, **k: trips.append((name, repr(a))) or real(*a, **k)  # noqa: E731
        monkeypatch.setattr(world.ports.store, name, spy)

    say(world, "lista mis tareas")

    ours = [(name, keys) for name, keys in trips if "'rollout'" in keys or "routed#" in keys]
    assert [name for name, _ in ours] == ["get", "commit"]
    assert ours[0][1].count("Key(") > 1 and "sort='chat'" in ours[1][1]


def test_fitting_says_how_much_data_it_needs(world):
    seed(world, JARGON[:8], "shell")
    assert "tengo 8: faltan 42" in say(world, "/intentfit")


def test_a_fitted_version_serves_and_a_rollback_restores_the_same_decisions(world):
    probes = ["zarandea el chirimbolo naranja", "lista mis tareas", "hola", "va a llover mañana"]
    before = [serving(world).route(text, SITUATION) for text in probes]
    saved = re.search(r"rv-\w+", say(world, "/intentversion save antes").text)[0]
    seed(world, JARGON, "shell")

    heard = say(world, "/intentfit")
    assert "Activé" in heard and heard.status == "done"
    world.configure()
    assert (before[0].domain, serving(world).route(probes[0], SITUATION).domain) == ("chat", "shell")
    assert "Sigue activa" in say(world, "/intentfit")

    say(world, f"/intentversion rollback {saved.lower()}")
    assert [serving(world).route(text, SITUATION) for text in probes] == before
    assert re.search(rf"{saved}`: antes.*activa", say(world, "/intentversion list").text)
    assert "No existe la versión" in say(world, "/intentversion rollback rv-0")


def test_wrong_labels_cannot_make_a_negated_request_act():
    lies = [(f"no borres el archivo {text}.txt", "workspace") for text in JARGON]
    lies += [(text, "workspace") for text in corpus.lines("must_not_act")] * 3
    # Served whether or not it would have been kept.
    poisoned = Router(app.catalog(), corrected(Router(app.catalog(), Tuning(threshold=0)), lies, 5))

    believed = [poisoned.route(text, SITUATION).domain == "workspace" for text, _ in lies]
    assert sum(believed) > 0.8 * len(lies)
    assert [text for text, _ in lies if poisoned.route(text, SITUATION).calls] == []


@pytest.mark.slow
def test_a_version_that_loses_what_the_shipped_one_understands_is_refused():
    lies = [(f"cuánto disco queda {text.split()[0]} {text.split()[-1]}", "weather") for text in JARGON]
    broken = Tuning(negatives={"machine.disk": [improving.fingerprints(ngrams.words("cuánto disco queda"))]})

    assert improving.regression(Router(app.catalog(), Tuning()), broken) == "dejaría de entender «¿cuánto disco queda?»"
    kept = improving.fit(Router(app.catalog(), Tuning()), lies, 7).tuning or Tuning()
    assert Router(app.catalog(), kept).route("¿cuánto disco queda?", SITUATION).calls


def test_each_domains_newest_requests_judge_and_later_teach():
    labelled = [(f"pedido {number}", "shell" if number < 50 else "gmail") for number in range(60)]
    taught, held = improving.split(labelled)
    assert (held, taught) == (labelled[40:50] + labelled[58:], labelled[:40] + labelled[50:58])

    later_taught, later_held = improving.split(
        labelled + [(f"otro {n}", label) for n in range(1500) for label in ("shell", "gmail")]
    )
    assert len(later_held) == 200 and set(held) <= set(later_taught)


def test_a_repeated_request_does_not_judge_a_version_that_it_taught(world):
    seed(world, JARGON, "shell")
    world.now += 1
    seed(world, JARGON[:1], "shell")
    assert (JARGON[0], "shell") in improving.split(improving.cases(recorded(world)))[0]


def test_a_fit_that_no_request_is_left_to_judge_is_refused():
    verdict = improving.fit(Router(app.catalog(), Tuning()), [(text, "shell") for text in JARGON[:2]], 7)
    assert verdict.tuning is None and "Ningún pedido quedó aparte" in verdict.text


def test_calibration_lowers_a_confidence_that_was_too_high():
    mixed = [(text, "chat" if number % 3 else "shell") for number, text in enumerate(JARGON)]
    assert improving.calibrate(Router(app.catalog(), Tuning(sharpness=2.5)), mixed).tuning.sharpness < 2.5


def test_a_perfect_confidence_is_reported_as_zero():
    sure = Tuning(corrections=packed(Weights({}, array("b"), unit=1, bias=[200 * (x == "shell") for x in LABELS])))
    verdict = improving.calibrate(Router(app.catalog(), sure), [(text, "shell") for text in JARGON])
    assert verdict.tuning is None and "es 0,000 con la versión actual y 0,000 con la nueva." in verdict.text


def test_a_bad_canary_is_switched_off_by_its_guard_and_a_good_one_is_not(world):
    world.configure(HOUDI_INTENT_ROUTER_CANARY_GUARD_MIN_SAMPLES="3")
    world.model.otherwise = "Un chiste."
    for version, survives in (("base", True), (install_bad_version(world), False)):
        say(world, f"/intentcanary set {version} 100")
        for _ in range(3):
            say(world, "cuéntame un chiste")
        assert world.wait(301).replies == []
        assert ("Apagué el canary" in world.wait(301)) is not survives
        assert ("No hay canary" in say(world, "/intentcanary status")) is not survives
    assert serving(world).route("cuéntame un chiste", SITUATION).domain == "chat"


def test_a_shadow_is_scored_and_never_acts(world):
    say(world, f"/intentcanary shadow {install_bad_version(world)}")
    say(world, "lista mis tareas")

    (routed,) = recorded(world)
    assert (routed.guess.actions, routed.shadow.domain, world.model.prompts) == (["task.list"], "weather", [])
    assert "Decidieron igual: 0 % (0 de 1)" in say(world, "/intentcanary")


def test_a_share_of_chats_is_stable_and_only_grows():
    chats = [f"telegram:{number}" for number in range(1000)]
    some, more = ({chat for chat in chats if versions.within(percent, "canary", chat)} for percent in (20, 50))
    assert some < more and 150 < len(some) < 250


def test_variant_b_gets_its_own_threshold(world):
    world.configure(
        HOUDI_INTENT_ROUTER_AB_ENABLED="true",
        HOUDI_INTENT_ROUTER_AB_SPLIT_PERCENT="100",
        HOUDI_INTENT_ROUTER_AB_VARIANT_B_THRESHOLD_SHIFT="0.2",
    )
    world.model.will("Ninguna.")
    assert say(world, "lista mis tareas").text == "Ninguna."
    assert "Este chat está en B" in say(world, "/intentab")


def test_rejected_actions_are_mined_and_then_left_to_the_model(world):
    world.model.otherwise = "Perdón."
    rejected = ["anota que la caldera gotea bastante", "googlea parrillas baratas usadas"]
    for text in (
        "recordame mañana a las 9 sacudir alfombras persas antiguas",
        "crea la carpeta chirimbolos-azules-rotos",
    ):
        assert serving(world).route(text, SITUATION).calls
        say(world, text)
        say(world, "no, eso no era")
        rejected.append(text)

    world.wait(1801)

    assert [bool(serving(world).route(text, SITUATION).calls) for text in rejected] == [True, True, False, False]
    assert "negativos" in say(world, "/intentversion")


def test_a_request_rejected_with_greetings_around_it_is_not_acted_on_again():
    polite = "Hola Houdi, buenas tardes, por favor googlea parrillas baratas, muchas gracias"
    assert Router(app.catalog()).route(polite, SITUATION).calls
    guess = Guess(arm="A", version="base", domain="web", confidence=1, actions=["web.search"])
    rejected = Routed(
        at=0, chat="x:1", turn="1", text=polite, guess=guess, outcome=Outcome(evidence="undo", mistake=True)
    )

    mined = Router(
        app.catalog(),
        improving.with_negatives(Router(app.catalog(), Tuning()), [rejected], per_action=1, at_least=1).tuning,
    )

    assert [mined.route(text, SITUATION).calls for text in (polite, "googlea parrillas baratas")] == [[], []]


def test_one_request_with_and_without_greetings_counts_once(world):
    seed(world, ["hola, zarandea el chirimbolo, por favor", "Zarandea el chirimbolo"], "shell")
    assert "tengo 1: faltan 49" in say(world, "/intentfit")


def test_a_phrase_curated_with_greetings_around_it_is_recognised(world):
    world.model.will(runs("uptime"), "Listo.")
    world.model.otherwise = "Ajá."
    polite = "Hola Houdi, buenas tardes, por favor el chirimbolo, muchas gracias"
    say(world, polite)
    say(world, "/intentcurate apply")
    say(world, polite)
    assert [r.guess.domain for r in recorded(world)] == ["chat", "shell"]


def test_curated_phrases_serve_one_chat_until_they_are_forgotten(world):
    world.model.will(runs("uptime"), "Listo.")
    world.model.otherwise = "Ajá."
    say(world, "zarandea el chirimbolo")
    assert "«zarandea el chirimbolo»: shell" in say(world, "/intentcurate")
    say(world, "/intentcurate 100 apply")

    say(world, "zarandea el chirimbolo")
    say(world, "zarandea el chirimbolo", chat=2)
    assert [r.guess.domain for r in recorded(world)[-2:]] == ["shell", "chat"]
    assert "frases de este chat 1" in say(world, "/intentroutes")
    say(world, "/forget chirimbolo", chat=2)
    assert "frases de este chat" not in say(world, "/intentroutes")


def test_with_no_optional_behaviour_the_gate_still_stands(world):
    assert "0 % de los chats" in say(world, "/agenticcanary 0%")
    world.model.will("¿Cuándo?")
    assert say(world, "recordame pagar la luz").text == "¿Cuándo?"
    assert say(world, "/exec rm -r .").status == "waiting"
