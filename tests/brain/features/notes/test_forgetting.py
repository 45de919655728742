import pytest

from houdi import app
from houdi.actions.catalog import Catalog
from houdi.actions.feature import Feature
from houdi.actions.forgetting import Forgetting
from houdi.chats.transaction import ChatTransaction
from houdi.memory import archive, erasing
from houdi.memory.entries import Entry, Shelf
from tests.support.memory import everything_stored, prompt_for
from tests.support.models import calls
from tests.support.world import ADMIN_ID

SHELF = Shelf("person:owner", "cli:1")


def test_forget_leaves_the_words_nowhere(world):
    world.model.otherwise = lambda p: "- Habló de su zafiro." if "Mantienes" in p.system else "bla " * 820
    world.model.will("Qué buen escondite, el altillo.")
    world.send("/ask escondí el zafiro")
    for number in range(7):
        world.send(f"/ask charla {number}")
    archive.seal(world.services, SHELF)
    world.model.will("Mucho.")
    world.send("/ask ¿cuánto valen los zafiros?", chat=2)
    for command in ("/remember el Zafiro es azul", "/memory add MEMORY.md zafiro", "/selfskill no nombres el zafiro"):
        world.send(command)
    world.send("/selfskill draft start cuida el zafiro")
    world.send("/remember el rubí es rojo")
    assert "zafiro" in world.send("/memory view CONTINUITY.md")
    heard = world.send("/forget zafiro")
    assert heard.text == "Olvidado. Borré 1 nota, 4 mensajes, 1 línea de tus archivos de memoria y 1 habilidad."
    stored = everything_stored(world)
    assert "zafir" not in stored
    assert "altillo" not in stored
    assert "es rojo" in stored
    assert "charla 3" in world.send("/memory search charla 3")


@pytest.mark.both_backends
def test_a_reply_that_gave_out_a_forgotten_code_goes_too(world):
    world.send("/remember la clave del wifi es zorro99")
    world.model.will("Es zorro99.")
    world.send("/ask ¿cómo me conecto?")
    world.send("/forget wifi")
    assert "zorro99" not in everything_stored(world)


def test_forgetting_through_the_model_keeps_no_trace_of_the_request(world):
    world.send("/remember el zafiro es azul")
    world.model.will(calls("forget", what="zafiro"), "Listo.")
    assert "Borré 1 nota" in world.send("/ask saca lo del zafiro")
    assert "zafir" not in everything_stored(world)


def test_plain_spanish_notes_finds_and_forgets_with_no_model(world):
    assert "Anotado" in world.send("acordate que guardo el zafiro en el altillo")
    assert "altillo" in world.send("¿qué te dije sobre el zafiro?")
    assert "Borré 1 nota" in world.send("olvidá lo que te dije sobre el zafiro")
    assert "zafir" not in everything_stored(world)


def test_what_may_only_mean_never_mind_asks_before_deleting(world):
    prompt_for(world, "prepara el informe")
    assert world.send("olvida lo del informe").status == "waiting"
    world.send("/deny")
    assert "prepara el informe" in everything_stored(world)
    world.send("/remember el wifi se corta de noche")
    for text in ("olvida lo del wifi", "olvídate del wifi", "olvidate de mi wifi"):
        asked = world.send(text)
        assert (asked.status, "el wifi se corta de noche" in asked) == ("waiting", True)
        world.send("/deny")
    world.send("olvídate de lo del wifi")
    assert "Borré 1 nota" in world.send("sí")


def test_a_summary_being_written_cannot_bring_it_back(world):
    def answer(prompt):
        if "Mantienes" not in prompt.system:
            return "bla " * 1000
        erasing.erase(world.services, SHELF.owner, Forgetting("zafiro", "owner", ("cli:1",)))
        return "- zafiro" if "zafiro" in prompt.last else "- nada"

    world.model.otherwise = answer
    for text in ("el zafiro", "uno", "dos", "tres", "cuatro"):
        world.send(f"/ask {text}")
    assert any("Mantienes" in prompt.system for prompt in world.model.prompts)
    assert "zafir" not in everything_stored(world)


def test_forget_takes_a_search_result_and_only_ones_own(world):
    world.send("/remember el auto es rojo")
    world.send("/remember el auto duerme en la calle")
    assert "No encontré" in world.send("/forget auto", user=ADMIN_ID)
    assert "búsqueda reciente" in world.send("/forget 1")
    world.send("/memory search calle")
    assert "Borré 1 nota" in world.send("/forget 1")
    last = prompt_for(world, "auto").last
    assert "rojo" in last
    assert "calle" not in last


def test_forgetting_a_lot_or_everything_asks_first(world):
    for first in (0, 60):
        changes = ChatTransaction(world.services)
        for number in range(first, first + 60):
            archive.append(changes, SHELF, [Entry(number, 0, "", f"factura {number}")])
        changes.commit()
    world.send("/remember me gusta el jazz")
    heard = world.send("/forget facturas")
    assert "120" in heard
    assert "Borré 120 mensajes" in world.send(f"/approve {heard.approval}")
    assert "factura" not in everything_stored(world)
    assert "1 nota" in world.send(f"/approve {world.send('/forget todo').approval}")
    assert "jazz" not in everything_stored(world)
    assert "ya estaba vacía" in world.send(f"/approve {world.send('/forget todo').approval}")


def test_other_features_are_told(world):
    told = []
    world.send("/status", chat=3)
    other = Feature(name="other", forget=[lambda ctx, what: told.append(what) or 2])
    world.catalog = lambda: Catalog([*app.catalog().features, other])
    world.configure()
    assert "2 datos más" in world.send("/forget zafiro")
    assert told == [Forgetting("zafiro", "owner", ("cli:1", "cli:3"))]


@pytest.mark.parametrize(
    ("phrase", "text", "matches"),
    [
        ("la casa", "Vendí las CASAS", True),
        ("casa", "es un caso raro", False),
        ("direccion", "mi Direccio\u0301n", True),
        ("clave wifi", "la clave del banco", False),
        ("AB-12", "patente ab 12", True),
        ("🙂", "hola", False),
    ],
)
def test_a_phrase_matches_whole_words(phrase, text, matches):
    assert Forgetting(phrase, None, ()).matches(text) is matches


def test_what_is_left_alone_is_named_and_the_rest_is_gone(world):
    world.send("/exec echo zafiro", chat=2)
    world.send("/routine save brillo", chat=2)
    world.send("/task add mañana a las 9 | pulir el zafiro")
    world.send("/gmail recipients add Joyería Zafiro ventas@example.com")
    world.send("/memory add SOUL.md te gustan los zafiros")

    heard = world.send("/forget zafiro")

    for place in ("/gmail recipients list", "SOUL.md", "auditoría", "pulir el zafiro", "brillo"):
        assert place in heard
    world.send("no")
    holding = {item.key.partition.partition("#")[0] for item in world.ports.store.export() if "zafir" in str(item.data)}
    assert holding <= {"tasks", "routines", "standing", "files", "audit", "feed"}
    assert world.send("/forget zafiro", user=ADMIN_ID).text.count("\n- ") == 1, "only SOUL.md is theirs too"


@pytest.mark.parametrize("backend", ["sqlite"], indirect=True)
def test_the_bytes_leave_the_database_files_at_once(world, tmp_path):
    def on_disk():
        return any(b"zafiro" in path.read_bytes() for path in tmp_path.rglob("houdi.sqlite*"))

    world.send("/remember el zafiro es azul")
    assert on_disk()
    world.send("/forget zafiro")
    assert not on_disk()


def test_notes_are_listed_newest_first_and_forgotten_by_number(world):
    assert "Todavía no" in world.send("/memory list")
    world.send("/remember soy zurda")
    world.send("/remember vivo en Talca")
    assert "1. 2027-03-10, nota: vivo en Talca\n2. " in world.send("¿qué tenés anotado?")
    world.send("/forget 2")
    assert "zurda" not in everything_stored(world)


@pytest.mark.parametrize("answer", ["sí", "no"])
def test_matching_tasks_watches_and_routines_are_offered_behind_one_approval(world, answer):
    world.send("recordame mañana a las 9 pagar el zafiro")
    world.send("recordame mañana a las 10 regar")
    world.send("/watch add cambia zafiro.txt")
    world.send("/exec uptime")
    world.send("/routine save zafiro")
    world.send("/routine schedule zafiro cada día a las 3")

    asked = world.send("/forget zafiro")
    assert all(text in asked for text in ("pagar el zafiro", "zafiro.txt", "Rutina «zafiro»")) and "regar" not in asked
    assert asked.approval and not world.send(answer).pending

    left = [world.send(f"/{kind} list").text for kind in ("task", "watch", "routine")]
    assert ["zafiro" in text for text in left] == [answer == "no"] * 3 and "regar" in left[0]
