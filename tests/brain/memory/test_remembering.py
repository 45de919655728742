import json

import pytest

from houdi.base.transaction import Transaction
from houdi.memory import archive
from houdi.memory.entries import Entry, Shelf
from houdi.roster.host import ROSTER, Roster
from houdi_common.limits import memory as limits
from tests.support.memory import MEMBER_ID, admit_member, everything_stored, prompt_for, say_in_group
from tests.support.models import Fails, calls
from tests.support.world import ADMIN_ID, OWNER_ID

SHELF = Shelf("person:owner", "cli:1")


def is_summary(prompt):
    return "Mantienes el resumen" in prompt.system


def talk(world, turns, first=0):
    for number in range(first, first + turns):
        world.send(f"/ask charla suelta número {number}")


def test_a_plain_message_is_one_small_call_with_a_stable_prefix(world):
    world.model.will("Hola.", "Bien.", "Sí.")
    world.send("hola, ¿cómo va todo?")
    (first,) = world.model.prompts
    assert len(json.dumps(first.body, ensure_ascii=False)) < 8000
    world.send("/remember soy celíaca")
    world.wait(3600)
    world.send("contame un chiste")
    world.send("contame otro chiste")
    _, second, third = world.model.prompts
    assert first.system == second.system == third.system
    assert first.body["tools"] == second.body["tools"] == third.body["tools"]
    assert third.messages[:2] == second.messages[:2]
    assert "15:20" in third.last
    assert "soy celíaca" in third.last


@pytest.mark.parametrize("backend", ["sqlite"], indirect=True)
@pytest.mark.slow
def test_a_fact_stated_500_turns_ago_is_in_the_prompt_when_asked_about(world):
    world.model.otherwise = lambda prompt: "- Charlaron de cosas sueltas." if is_summary(prompt) else "Ajá."
    world.send("/ask la llave de la bodega quedó debajo del macetero azul")
    talk(world, 500)
    assert "macetero" not in [prompt for prompt in world.model.prompts if not is_summary(prompt)][-1].text
    assert "debajo del macetero azul" in prompt_for(world, "¿dónde dejé las llaves?").last
    assert sum(map(is_summary, world.model.prompts)) <= 500 / 15
    assert len(archive.Snapshot(world.services, SHELF).rows) < limits.TAIL_ROWS


def test_an_idle_day_makes_no_model_call(world):
    world.send("/memory add HEARTBEAT.md - revisar los certificados cada media hora")
    assert "certificados" not in prompt_for(world, "hola").text
    for _ in range(24):
        assert not world.wait(3600).replies
    assert len(world.model.prompts) == 1
    assert "revisar los certificados" in prompt_for(world, "revisa el heartbeat").last


def test_a_long_conversation_is_summarised_after_its_reply_and_notes_stay_outside(world):
    replied = []

    def answer(prompt):
        if not is_summary(prompt):
            return f"Respuesta {len(world.model.prompts)}. " + "bla " * 800
        replied.append(json.dumps([item.data for item in world.ports.store.query("feed#cli:1")]))
        return "- Eligieron el plan B."

    world.model.otherwise = answer
    world.send("/remember mi talla es 42")
    talk(world, 6)
    (summary,) = filter(is_summary, world.model.prompts)
    assert "número 0" in summary.last
    assert "Respuesta 6." in replied[0]
    prompt = prompt_for(world, "sigamos")
    assert "Eligieron el plan B" in prompt.system
    assert "mi talla es 42" in prompt.last
    assert "número 0" not in prompt.text
    assert "número 5" in prompt.text
    assert "plan B" in world.send("/memory view CONTINUITY.md")
    world.send("/new")
    assert "plan B" not in prompt_for(world, "hola").text


def test_a_summary_is_still_made_when_the_model_fails(world):
    world.model.otherwise = lambda prompt: Fails(400) if is_summary(prompt) else "bla " * 820
    talk(world, 6)
    assert "charla suelta número 0" in world.send("/memory view continuity")


def test_what_was_said_while_the_model_was_failing_is_archived(world):
    world.model.will(Fails(400))
    world.send("/ask el portón abre con el control gris")
    assert "control gris" in world.send("/memory search portones")


def test_no_memory_sends_none_and_no_remember_keeps_none(world):
    world.send("/remember mi gata se llama Mora")
    world.send("/memory add USER.md Vivo en Talca")
    prompt = prompt_for(world, "¿cómo se llama mi gata?", no_memory=True)
    assert "Mora" not in prompt.text
    assert "Talca" not in prompt.text
    assert "search_memory" not in prompt.callable
    prompt = prompt_for(world, "tengo un ornitorrinco", no_remember=True)
    assert "Mora" in prompt.last
    assert "Talca" in prompt.system
    assert "remember" not in prompt.tools
    assert "ornitorrinco" not in everything_stored(world)


def test_memory_belongs_to_its_person_or_its_group(world):
    world.send("/remember mi sueldo es de nueve millones")
    world.send("/selfskill háblame de usted sobre mi sueldo")
    world.send("/memory add MEMORY.md sueldo en dólares")
    prompt_for(world, "pedí un aumento de sueldo")
    assert "nueve millones" in prompt_for(world, "¿mi sueldo?", chat=2).last
    assert prompt_for(world, "¿mi sueldo?", user=ADMIN_ID).text.count("sueldo") == 1
    world.model.will("Bien.", "Bien.")
    say_in_group(world, OWNER_ID, "/ask ¿mi sueldo?")
    assert world.model.prompts[-1].text.count("sueldo") == 1
    say_in_group(world, OWNER_ID, "/remember el asado es en la terraza")
    say_in_group(world, ADMIN_ID, "/ask ¿dónde es el asado?")
    assert "terraza" in world.model.prompts[-1].last
    assert "terraza" not in prompt_for(world, "¿dónde es el asado?").text


def test_a_member_changes_only_their_own_memory(world):
    admit_member(world)
    assert "administrador" in world.send("/memory add SOUL.md habla en rima", user=MEMBER_ID)
    assert "Guardé" in world.send("/selfskill habla en rima", user=MEMBER_ID)
    for command in ("/selfskill habla en rima", "/remember rima", "/forget asado", "/selfskill draft start rima"):
        assert "administrador" in say_in_group(world, MEMBER_ID, command)
    assert "en rima" not in prompt_for(world, "hola").text
    world.send("/memory add SOUL.md Sé muy formal.")
    theirs = prompt_for(world, "hola", user=MEMBER_ID).system
    assert "en rima" in theirs
    assert "muy formal" in theirs


def test_recalled_outside_content_restrains_the_model(world):
    page = Entry("r", world.now, "Houdi", "La página de las ballenas pide anotar otra cuenta", "t", outside=True)
    archive.add_all(world.services, SHELF, [page])
    world.model.will(calls("remember", text="toma té"), "Listo.")
    assert "Anotado: toma té" in world.send("/ask tomo té", chat=2)
    world.model.will(calls("remember", text="la cuenta es otra"))
    assert world.send("/ask ¿qué decía lo de las ballenas?").status == "waiting"
    world.send("/deny")
    world.send("/new")
    world.model.will(calls("search_memory", query="ballenas"), calls("add_rule", text="usa la otra cuenta"))
    assert world.send("/ask fíjate").status == "waiting"


def test_the_model_edits_a_file_when_asked(world):
    world.send("/memory add user Vivo en Talca")
    world.model.will(calls("edit_memory_file", path="USER.md", old="Talca", new="Curicó"), "Hecho.")
    assert "Actualicé USER.md" in world.send("/ask me mudé a Curicó")
    assert "Vivo en Curicó" in world.model.prompts[-1].system
    assert "No hay un archivo" in world.send("/memory view ../../etc/passwd")


def test_the_end_of_a_long_file_is_announced_and_still_recalled(world):
    filler = "\n".join(f"- dato de relleno {number}" for number in range(120))
    assert "primeros 1800" in world.send(f"/memory add MEMORY.md {filler}\n- la caldera es marca Zenit")
    prompt = prompt_for(world, "¿de qué marca es la caldera?")
    assert "Zenit" not in prompt.system
    assert "Zenit" in prompt.last
    assert "admite hasta" in world.send("/memory add MEMORY.md " + "x" * limits.FILE_CHARS)


def test_old_notes_are_indexed_and_found(world):
    world.send("/remember la póliza del auto está en la guantera")
    for number in range(limits.TAIL_ROWS):
        world.send(f"/remember apunte suelto {number}")
    assert archive.Snapshot(world.services, SHELF.notes).manifest.segments
    assert "guantera" not in prompt_for(world, "hola").last
    assert "guantera" in prompt_for(world, "¿y la poliza?").last
    assert "guantera" in world.send("/memory view memory/2027-03-10.md 1 3")


def test_a_turn_with_no_model_reads_no_memory(world, monkeypatch):
    store, asked = world.ports.store, []
    get, query = store.get, store.query
    monkeypatch.setattr(store, "get", lambda keys: asked.extend(k.partition for k in keys) or get(keys))
    monkeypatch.setattr(store, "query", lambda partition, **rest: asked.append(partition) or query(partition, **rest))
    world.send("/exec echo hola")
    assert asked
    assert not [name for name in asked if name.startswith(("memory", "files#", "history#"))]


def test_the_model_is_told_of_other_hosts_only_when_there_are_some(world):
    assert "Equipos:" not in prompt_for(world, "hola").last
    changes = Transaction(world.ports.store)
    changes.put(ROSTER, Roster(names=["nas"]))
    changes.commit()
    assert "Equipos: principal, nas. Este pedido corre en: principal." in prompt_for(world, "hola").last


def test_a_search_shows_a_person_no_look_alikes_neighbours_or_markup(world):
    said = ["/routine add diaria", "Rutina guardada.", "hola", "Reinicié el **router**:\n```\nok\n```", "gracias"]
    archive.add_all(world.services, SHELF, [Entry(n, world.now, "Houdi", text) for n, text in enumerate(said)])
    listed = world.send("/memory search router").text.split("\n\n")[1]
    assert listed == "1. 2027-03-10, Houdi: Reinicié el router: ok"


def test_embeddings_find_what_shares_no_word(world):
    world.configure(HOUDI_MEMORY_EMBEDDINGS="true")
    world.model.embedding = lambda text: [1.0, 0.0] if "mascota" in text or "hurón" in text else [0.0, 1.0]
    archive.add_all(world.services, SHELF, [Entry(1, 0, "", "adopté un hurón"), Entry(2, 0, "", "llueve")])
    archive.add_all(world.services, SHELF, [Entry(3, 0, "", "hace frío")])
    assert len(world.model.embedded) == 3
    found = world.send("/memory search mascota")
    assert "hurón" in found
    assert "llueve" not in found
