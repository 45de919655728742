import os
import unicodedata
from datetime import UTC, datetime

import pytest

from houdi import app
from houdi.spanish.hearing import Utterance
from houdi_common.limits import host as limits
from tests.support.models import calls


def tree(folder):
    def content(path):
        return (
            path.readlink()
            if path.is_symlink()
            else None
            if path.is_dir()
            else (path.read_bytes(), path.stat().st_mode)
        )

    return {str(path.relative_to(folder)): content(path) for path in folder.rglob("*")}


def test_the_everyday_commands(world):
    for text in (
        "/workspace mkdir reportes/2026",
        "/mkfile notas.txt primera\n  segunda",
        '/workspace touch "con espacio.txt"',
        "/workspace write -rf hola",
        "/workspace mv notas.txt x/notas.txt",
        "/workspace rename x/notas.txt apuntes.txt",
        "/workspace mv -rf reportes",
    ):
        assert world.send(text).status == "done"
    assert set(tree(world.workspace)) == {
        "reportes",
        "reportes/2026",
        "reportes/-rf",
        "con espacio.txt",
        "x",
        "x/apuntes.txt",
    }

    assert world.send("/workspace").text == "**Workspace**\n1. `reportes/`\n2. `x/`\n3. `con espacio.txt` (0 B)"
    assert "1. `x/apuntes.txt` (17 B)" in world.send("/workspace list 2")
    assert world.send("/getfile 1").files == {"apuntes.txt": b"primera\n  segunda"}
    assert "llega hasta el 1" in world.send("/getfile 7")


@pytest.mark.both_backends
def test_nothing_is_overwritten_by_surprise(world):
    world.send("/mkfile a.txt uno")
    world.send("/mkfile b.txt dos")
    for text in ("/mkfile a.txt otro", "/workspace touch a.txt", "/workspace mv b.txt a.txt", "/workspace mkdir a.txt"):
        assert "ya existe" in world.send(text)
    assert (world.workspace / "a.txt").read_text() == "uno"
    assert set(tree(world.workspace)) == {"a.txt", "b.txt"}


def test_accents_match_in_either_form(world):
    decomposed = unicodedata.normalize("NFD", "año/canción.txt")
    (world.workspace / decomposed).parent.mkdir()
    (world.workspace / decomposed).write_text("la")
    world.send("/workspace write año/canción.txt lala")
    assert list(world.send(f"/getfile {decomposed}").files.values()) == [b"lala"]
    assert len(tree(world.workspace)) == 2


def test_no_path_leaves_the_workspace(world, tmp_path):
    (tmp_path / "fuera").mkdir()
    (tmp_path / "fuera/canario").write_text("pío")
    (world.workspace / "puerta").symlink_to(tmp_path / "fuera")
    (world.workspace / "atajo").symlink_to(tmp_path / "fuera/canario")
    (world.workspace / "mío").touch()
    before = tree(tmp_path / "fuera")
    for text in (
        "/getfile ../fuera/canario",
        f"/getfile {tmp_path}/fuera/canario",
        "/getfile atajo",
        "/workspace list puerta",
        "/workspace write atajo x",
        "/workspace mkdir puerta/nueva",
        "/workspace mv mío puerta/mío",
        "/workspace mv puerta/canario robado",
        "/workspace rm puerta/canario",
        "/workspace rm ..",
    ):
        assert "fuera del workspace" in world.send(text), text

    assert "solo el enlace" in world.send("/workspace rm puerta")
    world.send("sí")
    assert tree(tmp_path / "fuera") == before
    assert set(tree(world.workspace)) == {"atajo", "mío"}


def test_deleting_names_exactly_what_goes_and_can_be_undone(world):
    for name in ("a.txt", "b.txt", "d/c.txt"):
        world.send(f"/mkfile {name} hola")
    before = tree(world.workspace)
    world.send("/workspace")
    asked = world.send("/workspace rm 1")
    assert "la carpeta `d`, con 1 archivo (4 B)" in asked
    world.send("/files")
    world.send("/workspace list d")  # Another list, in which 1 is something else.
    assert tree(world.workspace) == before

    assert "Borré `d`" in world.send(f"/approve {asked.approval}")
    assert set(tree(world.workspace)) == {"a.txt", "b.txt"}
    assert "Restauré" in world.send("/undo")
    assert tree(world.workspace) == before
    assert "no existe" in world.send("/workspace rm *.txt")
    assert "workspace entero" in world.send("/workspace rm .")


def test_undo_restores_what_a_plan_changed(world):
    for name in ("a", "b", "d/c"):
        world.send(f"/mkfile {name} {name}")
    (world.workspace / "enlace").symlink_to("a")
    before = tree(world.workspace)
    world.send("/exec sed -i s/a/z/ a && chmod +x b && rm -r d enlace && touch d && mkdir -p n/m && ln -s b enlace")
    assert "Código de salida: 0" in world.send("sí")
    world.send("/exec ls")
    world.send("/mkfile a")  # It fails, so it is not the last change.

    world.send("/undo")
    assert tree(world.workspace) == before


def test_undo_leaves_alone_what_changed_since_and_has_an_age(world):
    world.send("/mkfile d/a.txt uno")
    (world.workspace / "d/a.txt").write_text("trabajo posterior")
    assert "No toqué, porque cambió después: `d`, `d/a.txt`" in world.send("/undo")

    world.send("/mkfile b.txt")
    world.wait(25 * 3600)
    assert "24 horas" in world.send("/undo")


def test_the_preview_says_when_it_cannot_be_undone(world):
    world.send("/mkfile a.txt")
    with (world.workspace / "enorme").open("wb") as file:
        file.truncate(limits.UNDO_BYTES + 1)
    assert "**No se puede deshacer**" in world.send("/workspace rm enorme", chat=2)
    assert "**No se puede deshacer**" in world.send("/exec touch enorme")
    assert "No se podrá deshacer" in world.send("sí")
    assert "no se puede deshacer" in world.send("/undo")
    world.send("no")
    assert "No reemplacé" in world.send("/workspace write enorme hola")
    assert "el límite es 50 MB" in world.send("/getfile enorme")


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")])
def test_the_model_reads_and_edits_a_file_and_it_stays_as_it_was_saved(world, encoding, line_end):
    file = world.workspace / "notas.txt"
    file.write_bytes(f"año{line_end}dos{line_end}".encode(encoding))
    file.chmod(0o750)
    world.model.will(
        calls("read_file", path="notas.txt"),
        calls("edit_file", path="notas.txt", old="año\ndos", new="año\ntres"),
        calls("write_file", path="notas.txt", content="ñu\n", append=True),
        calls("edit_file", path="notas.txt", old="ñ", new="n"),
        "Listo.",
    )
    heard = world.send("/ask edita las notas")

    assert world.model.prompts[1].last == "notas.txt:\naño\ndos"
    assert "aparece 2 veces" in world.model.prompts[-1].last
    assert heard.replies[0] == "Edité `notas.txt`."
    assert file.read_bytes() == f"año{line_end}tres{line_end}ñu{line_end}".encode(encoding)
    assert file.stat().st_mode & 0o777 == 0o750


def test_received_files_are_listed_newest_first(world):
    assert "No hay imágenes" in world.send("/images")
    (world.workspace / "files/x").mkdir(parents=True)
    for age, name in enumerate(("nuevo", "x/medio", "viejo")):
        (world.workspace / "files" / name).touch()
        os.utime(world.workspace / "files" / name, (0, 1000 - age))
    assert "1. `files/nuevo` (0 B)\n2. `files/x/medio` (0 B)\n\nY 1 más." in world.send("/files 2")


@pytest.mark.parametrize(
    ("text", "action", "args"),
    [
        ("mostrame que hay en workspace", "list", {}),
        ("qué hay en la carpeta Fotos", "list", {"path": "Fotos"}),
        ("crea carpeta reportes/2026", "mkdir", {"path": "reportes/2026"}),
        ("crea una carpeta nueva", "mkdir", None),
        (
            "crea archivo datos.csv con contenido: id,nombre\\n1,Ana",
            "write",
            {"path": "datos.csv", "content": "id,nombre\n1,Ana"},
        ),
        ('crea archivo c.json con contenido: {"a":"x\\ny"}', "write", {"path": "c.json", "content": '{"a":"x\\ny"}'}),
        ("crea archivo poema.txt con un poema", "write", None),
        ('mueve "a b.pdf" a "x/a b.pdf"', "move", {"path": "a b.pdf", "destination": "x/a b.pdf"}),
        ("mové a.txt a la carpeta viejos", "move", {"path": "a.txt", "destination": "viejos/"}),
        ("renombra x/a.txt a b.txt", "move", {"path": "x/a.txt", "destination": "b.txt", "rename": True}),
        ('elimina "a.txt"', "remove", {"paths": ["a.txt"]}),
        ("elimina la tarea 2", "remove", None),
        ("enviame el archivo 2", "send", {"path": "2"}),
        ("pasame example.com", "send", None),
    ],
)
def test_plain_requests(text, action, args):
    heard = app.catalog().actions[f"workspace.{action}"].hear(Utterance(text, datetime.now(UTC), listing="file"))
    assert heard == args


def test_changes_are_undone_one_after_another(world):
    states = [tree(world.workspace)]
    for text in ("/mkfile d/a.txt uno", "/workspace write d/a.txt dos", "/workspace mv d e", "/mkfile b.txt"):
        world.send(text)
        states.append(tree(world.workspace))
    for earlier in reversed(states[:-1]):
        world.send("/undo")
        assert tree(world.workspace) == earlier
    assert "No hay nada que deshacer" in world.send("/undo")


def test_text_as_it_is_really_typed(world):
    world.send("/workspace mkdir 2026")
    world.send("/mkfile grande.csv " + '"a",' * 24_000)
    assert (world.workspace / "grande.csv").stat().st_size == 96_000
    world.send("crea archivo n.txt con contenido: instalar nginx en cada servidor y reiniciar")
    world.send("/workspace")
    assert "está vacía" in world.send("/workspace list 2026")
    world.send("/workspace append 3 fin")
    assert "instalar nginx en cada servidor y reiniciar\nfin\n2026" in world.send(
        "/exec cat “n.txt”\r\necho; ls -d [^gn]*"
    )

    world.model.will(calls("write_file", path="x", content="línea ñ\n" * 11_000))
    assert "demasiado texto" in world.send("/ask escribe mucho")
