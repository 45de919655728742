import pytest

from houdi.base.errors import Refusal
from houdi.chats.transaction import ChatTransaction
from houdi.memory import rules, skills
from houdi_common.limits import memory as limits
from tests.support.memory import prompt_for
from tests.support.models import calls


def test_every_rule_reaches_the_model_and_one_too_many_is_refused(world):
    texts = [f"regla {number}: " + "con bastante detalle " * 5 + "fin" for number in range(limits.RULES)]
    changes = ChatTransaction(world.services)
    for text in texts[:-1]:
        rules.add(changes, "person:owner", text)
    changes.commit()
    assert f"habilidad {limits.RULES}" in world.send(f"/selfskill {texts[-1]}")
    assert "límite" in world.send("/selfskill una más")
    system = prompt_for(world, "hola").system
    assert all(text in system for text in texts)
    assert "una más" not in system


def test_rules_are_listed_shown_in_agents_and_deleted(world):
    for text in ("usa *viñetas*", "sin emojis", "de usted", "Sin emojis"):
        world.send(f"/selfskill {text}")
    assert "## Dynamic Skills\n\n- usa *viñetas*\n- sin emojis\n- de usted\n" in world.send("/memory view AGENTS.md")
    assert "sin emojis" in world.send("/selfskill del 2")
    assert "de usted" in world.send("/selfskill del last")
    assert "de la 1 a la 1" in world.send("/selfskill del 0")
    assert "1. usa \\*viñetas\\*\n\n" in world.send("/selfskill list")


def test_a_rule_is_dictated_in_plain_spanish_with_no_model(world):
    world.send("quiero crear una skill en varios mensajes")
    world.send("agrega: responde con checklist")
    world.send("agrega: primero lo urgente")
    assert "2. primero lo urgente" in world.send("/selfskill draft show")
    assert "responde con checklist; primero lo urgente" in world.send("listo, crea la habilidad")
    assert "No hay un borrador" in world.send("/selfskill draft apply")
    world.send("/selfskill draft start")
    assert "Descarté" in world.send("/selfskill draft cancel")
    assert "Eliminé" in world.send("elimina la habilidad 1")


def test_an_installed_skill_is_described_always_and_loaded_on_demand(world):
    assert "load_skill" not in prompt_for(world, "hola").callable
    source = "---\nname: actas\ndescription: Redacta actas\n---\nEmpieza por los asistentes."
    changes = ChatTransaction(world.services)
    skills.install(changes, skills.parse("x", {"SKILL.md": source, "modelo.md": "Acta n.º"}))
    changes.commit()
    world.model.will(calls("load_skill", name="actas"), calls("load_skill", name="actas", file="modelo.md"), "Va.")
    world.send("/ask hazme el acta")
    first, second, third = world.model.prompts[-3:]
    assert "actas: Redacta actas" in first.system
    assert "asistentes" not in first.text
    assert "asistentes" in second.last
    assert third.last == "Acta n.º"


@pytest.mark.parametrize(
    "written",
    [
        "Usa esto: actas y más",
        '"Usa esto: actas y m\\u00e1s"',
        "'Usa esto: actas y más' # nota",
        ">-\n  Usa esto:\n\n  actas y más",
        "|\n  Usa esto: actas y más",
        "Usa esto: actas\n  y más",
    ],
)
def test_a_description_may_be_written_in_any_yaml_style(written):
    source = f"---\ndescription: {written}\nmetadata:\n  name: otro\n---\ncuerpo"
    skill = skills.parse("carpeta", {"SKILL.md": source})
    assert (skill.name, skill.description) == ("carpeta", "Usa esto: actas y más")


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("sin encabezado", "encabezado"),
        ("---\nname: a\n---\ncuerpo", "description"),
        ("---\nname: ../a\ndescription: b\n---\ncuerpo", "nombre"),
        ("---\nname: a\ndescription: b\n---\n", "instrucciones"),
    ],
)
def test_a_bad_skill_is_refused_with_its_cause(source, problem):
    with pytest.raises(Refusal, match=problem):
        skills.parse("carpeta", {"SKILL.md": source})


def test_a_listed_rule_can_be_named_by_its_number_and_a_mistyped_command_is_no_rule(world):
    for text in ("sé breve", "sin emojis", "tutéame"):
        world.send(f"/selfskill {text}")
    assert "no parece una regla" in world.send("/selfskill borrar 2")
    world.send("/selfskill list")
    assert world.send("saca la regla 2").text == "Eliminé la habilidad: sin emojis"
    assert world.send("borrá la última").text == "Eliminé la habilidad: tutéame"
