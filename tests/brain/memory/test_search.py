from datetime import UTC, datetime

import pytest

from houdi import app
from houdi.chats.transaction import ChatTransaction
from houdi.memory import archive, periods, segments
from houdi.memory.entries import Entry, Shelf
from houdi.memory.search import among, excerpt, search
from houdi_common.ports import Conflict
from houdi_common.settings import Settings

NOW = datetime(2027, 3, 10, 12, tzinfo=UTC)
SHELF = Shelf("person:owner", "cli:1")
TALK = {
    "bici": (300, "Persona", "Compré una bicicleta plegable"),
    "pregunta": (200, "Houdi", "¿Cómo se llama tu perra?"),
    "respuesta": (200, "Persona", "Canela"),
    "salir": (150, "Persona", "Salimos temprano"),
    "ingles": (120, "Persona", "I bought the paintings at a fair"),
    "enero": (50, "Persona", "Almorzamos en el puerto"),
    "lejos": (25, "Persona", "Trabajo en Antofagasta"),
    "ayer": (1, "Persona", "Almorzamos en el mercado"),
}


@pytest.fixture
def services(backend):
    opened = app.build(Settings({}), backend.ports(NOW.timestamp), NOW.timestamp)
    entries = [Entry(name, NOW.timestamp() - days * 86_400, who, text) for name, (days, who, text) in TALK.items()]
    archive.add_all(opened, SHELF, entries)
    return opened


def found(services, question):
    return [hit.entry.id for hit in search(services, SHELF, question, NOW, 5)]


def test_each_kind_of_question_finds_its_turn(services):
    cases = {
        "¿qué bicicletas compraste?": "bici",
        "visicleta bisicleta": "bici",
        "antofagazta": "lejos",
        "¿cómo se llama mi perra?": "respuesta",
        "what painting did I buy": "ingles",
        "¿dónde almorzamos en enero?": "enero",
        "¿dónde almorzamos?": "ayer",
        "¿qué te conté ayer?": "ayer",
    }
    assert {question: found(services, question)[0] for question in cases} == cases
    assert found(services, "submarino") == found(services, "") == found(services, "¿?") == []


def test_repetitions_do_not_crowd_out_the_answer(services):
    archive.add_all(services, SHELF, [Entry(n, NOW.timestamp(), "Persona", "¿y la bicicleta?") for n in range(400)])
    assert "bici" in found(services, "bicicleta")


def test_a_lost_or_damaged_index_falls_back_to_the_text(services, backend):
    (name,) = [name for name in services.blobs.names("memory/") if name.endswith(".index")]
    services.blobs.put(name, services.blobs.get(name)[:-9])
    assert found(app.build(Settings({}), backend.ports(NOW.timestamp)), "bicicleta") == ["bici"]
    services.blobs.delete(name)
    scanning = app.build(Settings({"HOUDI_MEMORY_BACKEND": "scan"}), backend.ports(NOW.timestamp))
    assert found(scanning, "bicicletas") == ["bici"]


def test_sealing_keeps_order_and_few_segments_and_no_stray_blobs(services):
    for first in range(0, 1500, 100):
        changes = ChatTransaction(services)
        archive.append(changes, SHELF, [Entry(n, 0, "", f"línea {n}") for n in range(first, first + 100)])
        changes.commit()
        archive.seal(services, SHELF)
    snapshot = archive.Snapshot(services, SHELF)
    assert [entry.id for entry in snapshot.entries()] == [*TALK, *range(1500)]
    assert len(snapshot.manifest.segments) <= 3
    assert {n.rpartition(".")[0] for n in services.blobs.names("memory/")} == {
        s.name for s in snapshot.manifest.segments
    }
    assert found(services, "1234")[0] == 1234


def test_a_writer_that_lost_leaves_nothing_and_a_stale_reader_is_told(services):
    stale = archive.Snapshot(services, SHELF)
    segments.write(services, SHELF, stale.manifest.generation + 1, [Entry(1, 0, "", "de un proceso que murió")])
    archive.remove(services, SHELF, lambda entry: entry.id == "bici")
    assert len(services.blobs.names("memory/")) == 2
    notes = archive.Snapshot(services, SHELF.notes)
    notes.reader = segments.Reader(services)
    with pytest.raises(Conflict):
        among(notes, stale, "bicicleta", NOW, 5)
    with pytest.raises(Conflict):
        stale.commit([])


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("anteayer", "2027-03-08 2027-03-09"),
        ("el lunes pasado", "2027-03-08 2027-03-09"),
        ("la semana pasada", "2027-03-01 2027-03-08"),
        ("el mes pasado", "2027-02-01 2027-03-01"),
        ("hace tres días", "2027-03-07 2027-03-08"),
        ("en diciembre", "2026-12-01 2027-01-01"),
        ("el 3 de mayo de 2023", "2023-05-03 2023-05-04"),
        ("on May 3, 2023", "2023-05-03 2023-05-04"),
        ("el 05/01/2027", "2027-01-05 2027-01-06"),
        ("en 2025", "2025-01-01 2026-01-01"),
        ("el 31 de febrero", None),
        ("¿qué dijo Julio?", None),
    ],
)
def test_periods(question, expected):
    period = periods.named_in(question, NOW, NOW)
    assert (period and f"{period.start:%F} {period.end:%F}") == expected


def test_an_excerpt_shows_the_part_that_was_asked_about():
    shown = excerpt("relleno " * 200 + "la caldera es Zenit " + "relleno " * 200, "¿y la caldera?", 100)
    assert "caldera es Zenit" in shown
    assert len(shown) <= 100
