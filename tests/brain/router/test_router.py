import itertools
import random
import subprocess
import sys
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from houdi import app
from houdi.actions.action import Action, Arguments, Done
from houdi.actions.catalog import Catalog
from houdi.actions.domain import Domain
from houdi.actions.feature import Feature
from houdi.chats.risk import Risk
from houdi.router import corpus, guards, weights
from houdi.router.courtesy import request_of
from houdi.router.router import Router, Situation, hear
from houdi.router.tuning import Tuning
from houdi.spanish.hearing import matching

NOW = datetime(2027, 3, 10, 14, 20, tzinfo=ZoneInfo("America/Santiago"))
ACTIONS = list(app.catalog().actions.values())


def route(text, router=None, **context):
    return (router or Router(app.catalog())).route(text, Situation(NOW, **context))


def names(decision):
    return [call.action.name for call in decision.calls]


class Thing(Arguments):
    thing: str = ""


def new_action(name, pattern, examples, **more):
    declared = {"domain": "system", "summary": "", "arguments": Thing, "risk": Risk.CHANGE, **more}
    return Action(name=name, run=lambda ctx, args: Done(""), examples=examples, hear=matching(pattern), **declared)


def with_actions(*actions):
    return Router(Catalog([*app.catalog().features, Feature(name="new", actions=actions)]))


def with_only(action):
    """And sure of everything."""
    only = Feature(name="new", actions=[action], domains=list(app.catalog().domains.values()))
    return Router(Catalog([only]), Tuning(threshold=0))


def test_the_shipped_weights_were_fitted_to_this_corpus():
    assert weights.shipped().corpus == corpus.digest(app.catalog()), "run scripts/train_router.py"


def test_every_line_of_the_corpus_expands_to_a_plain_sentence():
    chance = random.Random(0)
    sentences = [corpus.expand(line, chance) for own in corpus.by_label(app.catalog()).values() for line in own]
    assert [text for text in sentences if set(text) & set("{}<>|")] == []


FOR_THE_MODEL = (
    "agrega a mi perfil que soy enfermera",
    "cambia tu personalidad para que sea más formal",
    "saca de MEMORY.md lo del backup",
    "elimina la habilidad de los emojis",
    "decime qué modelo usás",
)
"""Examples that only the model can take."""
KINDS = [None, *app.catalog().lists]


@pytest.mark.parametrize("action", [action for action in ACTIONS if action.hear], ids=lambda action: action.name)
def test_every_example_that_an_action_hears_runs_it_and_no_counterexample_does(action):
    for text in action.examples:
        kinds = (
            kind for kind in KINDS if hear(action, Situation(NOW, kind, kind).utterance(request_of(text).readings[0]))
        )
        first = list(itertools.islice(kinds, 1))
        assert first or text in FOR_THE_MODEL, text
        for kind in first:
            decision = route(text, listing=kind, focus=kind)
            chosen = names(decision) or [decision.incomplete and decision.incomplete.action.name]
            # Deleting on a negative sentence is left to the model, whatever the declaration says.
            assert chosen == [action.name] or (decision.reason == "negated" and action.risk >= Risk.CHANGE), text
    for text in action.counterexamples:
        assert names(route(text)) != [action.name], text


@pytest.mark.parametrize("action", [a for a in ACTIONS if a.name.startswith("machine.")], ids=lambda a: a.name)
def test_questions_about_the_machine_need_no_model(action):
    assert {text: names(route(text)) for text in action.examples} == {text: [action.name] for text in action.examples}


@pytest.mark.parametrize("context", [{}, {"listing": "task", "focus": "task"}, {"listing": "file", "focus": "file"}])
def test_it_never_acts_on_a_must_not_act_case_even_when_sure_of_everything(context):
    decisions = {
        text: route(text, Router(app.catalog(), Tuning(threshold=0)), **context)
        for text in corpus.lines("must_not_act")
    }
    assert [text for text, decision in decisions.items() if decision.calls] == []


@pytest.mark.parametrize(
    ("text", "guard"),
    [
        ("che, no borres el informe", "negated"),
        ("borra el informe, no, mejor no", "negated"),
        ("«borra el informe»", "quoted"),
        ("supongamos que borro el informe", "hypothetical"),
        ("borra el informe solo si está vacío", "hypothetical"),
        ("mi jefa dijo que borres el informe", "reported"),
        ("borra el informe, me dijo Ana", "reported"),
        ("borré el informe", "past"),
        ("ya borre el informe", "past"),
        ("¿cómo se borra el informe?", "question"),
        ("¿borrar el informe?", "question"),
    ],
)
def test_the_guards_hold_even_against_an_action_that_hears_anything(text, guard):
    greedy = new_action(
        "greedy",
        r".*informe.*",
        ["borra el informe", "no borres el informe", "¿cómo borro el informe?"],
        domain="workspace",
    )
    router = with_only(greedy)

    assert names(route("borra el informe", router)) == ["greedy"]
    assert (route(text, router).calls, route(text, router).reason) == ([], guard)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("¿me podés recordar mañana a las 9 llamar al banco, por favor?", "llamar al banco"),
        ("Hola Houdi, quiero que me recuerdes mañana a las 9 pagar la luz. ¡Gracias!", "pagar la luz"),
        ("¿me recordás en 10 minutos sacar la pizza? 🙏", "sacar la pizza"),
        ("\ufeffrecordame\u00a0man\u0303ana  a las 9 regar\r\n", "regar"),
        ("recordame mañana a las 9 no olvidar las llaves", "no olvidar las llaves"),
        ("recordame mañana a las 9 preguntar si llegó el paquete", "preguntar si llegó el paquete"),
        ("recordame mañana a las 9 decirle a Ana gracias", "decirle a Ana gracias"),
        ("recordame mañana a las 9 llamar a Ana y borrar el archivo a.txt", "llamar a Ana y borrar el archivo a.txt"),
    ],
)
def test_politeness_goes_and_the_persons_own_words_stay(text, title):
    (call,) = route(text).calls
    assert (call.action.name, call.args["title"]) == ("task.add", title)


def test_dictated_text_is_kept_to_its_last_character():
    request = request_of("porfa crea archivo a.txt con contenido: No,  mejor no. Gracias!")
    assert request.text == "crea archivo a.txt con contenido: No,  mejor no. Gracias!"
    assert guards.objections(request) == []


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("¿cuánto disco queda y cuánta ram hay?", ["machine.disk", "machine.memory"]),
        ("crea la carpeta a y después mueve notas.txt a a/notas.txt", ["workspace.mkdir", "workspace.move"]),
        ("recordame mañana a las 9 pagar la luz y lista mis tareas", ["task.add", "task.list"]),
        ("abre https://example.com/blog y resumilo", ["web.open"]),
        ("crea la carpeta fotos y ponle música", []),
        ("recordame mañana a las 9 pagar la luz y mandale un saludo a Ana", []),
        ("todos los días a las 8 dime cuánto disco queda y borra notas.txt", []),
        (" y ".join(["lista mis tareas"] * 5), []),
    ],
)
def test_a_chain_runs_in_order_or_goes_to_the_model_whole(text, actions):
    assert names(route(text)) == actions


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("si nginx se cae, avísame", ["watch.add"]),
        ("no me avises si nginx se cae", []),
        ("que no se me olvide mañana a las 9 regar", ["task.add"]),
        ("en 5 minutos dime cuánto disco queda", ["task.add"]),
        ("todos los días a las 8 dime el clima", ["task.add"]),
        ("todos los días a las 3 ejecuta la rutina respaldo", ["routine.schedule"]),
    ],
)
def test_a_condition_or_a_negation_can_be_the_request_itself(text, actions):
    assert names(route(text)) == actions


def test_only_a_harmless_action_can_claim_a_negative_form():
    for risk, expected in ((Risk.CONTROL, ["bells"]), (Risk.CHANGE, [])):
        bells = new_action("bells", "no (?:quiero )?mas campanas", ["no quiero más campanas"], risk=risk)
        assert names(route("no más campanas", with_only(bells))) == expected


def test_a_memory_file_is_told_from_any_other():
    heard = [names(route(text)) for text in ("lee USER.md", "lee README.md", "¿qué dice notas.txt?")]
    assert heard == [["memory.view"], ["documents.read"], ["documents.read"]]


def test_a_follow_up_needs_its_context():
    assert names(route("mejor pasalo a las 11")) == []
    assert names(route("mejor pasalo a las 11", focus="task")) == ["task.edit"]
    assert names(route("no, mejor el viernes", focus="task")) == ["task.edit"]
    assert names(route("borralo", focus="task")) == ["task.delete"]
    assert names(route("borralo", focus="file")) == ["workspace.remove"]


def test_a_new_action_is_routed_from_its_declaration_alone():
    watering = new_action("garden", r"riega (?P<thing>.+)", ["riega el jardín", "riega las macetas del balcón"])

    assert route("riega las macetas").calls == []
    (call,) = route("oye, riega las macetas porfa", with_actions(watering)).calls
    assert (call.action.name, call.args) == ("garden", {"thing": "las macetas"})


def test_a_new_domain_is_routed_before_the_weights_know_it():
    watering = new_action("garden", r"riega (?P<thing>.+)", ["riega el jardín", "riega las macetas"], domain="garden")
    garden = Feature(name="garden", actions=[watering], domains=[Domain("garden", "Jardín")])

    decision = route("riega el jardín de atrás", Router(Catalog([*app.catalog().features, garden])))
    assert (decision.domain, names(decision)) == ("garden", ["garden"])


def test_an_action_that_hears_too_much_is_held_back_by_the_domain_and_by_its_counterexamples():
    loose = new_action(
        "loose", r"pon (?P<thing>.+)", ["pon el sello rojo"], counterexamples=["pon el sello rojo falso"]
    )
    router = with_actions(loose)

    assert names(route("pon el sello rojo", router)) == ["loose"]
    assert names(route("pon una canción de cumbia", router)) == []
    assert names(route("pon el sello rojo falso", router)) == []


def test_two_actions_that_understand_equally_well_leave_it_to_the_model():
    twins = [new_action(name, "gira la manivela", ["gira la manivela"]) for name in ("one", "other")]
    assert route("gira la manivela", with_actions(*twins)).reason == "ambiguous"


def test_an_open_goal_and_a_text_past_the_limit_go_to_the_model():
    assert names(route("¿qué ocupa más espacio en mi workspace?")) == []
    decision = route("recordame mañana a las 9 " + "pagar " * 200_000)
    assert (decision.calls, decision.reason, decision.domain) == ([], "long", "schedule")


PIECES = [
    "no",
    "borra",
    "y",
    "¿",
    "?",
    '"',
    "recordame",
    "a las 9",
    "me podés",
    "quiero que",
    "a.txt",
    ":",
    "\n",
    "İß",
    "\u0301",
]


@settings(max_examples=200)
@given(st.one_of(st.text(max_size=60), st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join)))
def test_any_text_gets_a_domain_and_a_confidence(text):
    decision = route(text)
    assert decision.domain in {weights.CHAT, *app.catalog().domains}
    assert 0 < decision.confidence <= 1


def test_routing_does_not_import_numpy():
    program = (
        "import sys, datetime; from houdi import app; from houdi.router.router import Router, Situation;"
        "Router(app.catalog()).route('lista mis tareas', Situation(datetime.datetime.now(datetime.UTC)));"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
