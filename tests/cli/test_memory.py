import json
import subprocess
import sys

import pytest

TURNS = [
    {"id": "D1:1", "date": "2026-05-08T13:56:00", "speaker": "Persona", "text": "Planté un limonero\u2028en el patio"},
    {"id": 7, "date": "2026-06-01", "speaker": "Persona", "text": "El señor del kiosco vende estampillas"},
]


def write_turns(houdi, turns=TURNS, encoding="utf-8"):
    path = houdi.folder / "charla.jsonl"
    path.write_bytes("".join(json.dumps(turn, ensure_ascii=False) + "\r\n\r\n" for turn in turns).encode(encoding))
    return str(path)


def test_what_is_imported_is_searched_and_recalled_in_its_chat_only(houdi):
    assert "chat 5: 2." in houdi.run("memory", "import", write_turns(houdi), "--chat-id", "5").stdout
    again = houdi.run("memory", "import", write_turns(houdi, encoding="utf-16"), "--chat-id", "5")
    assert "Ya estaban: 2" in again.stdout
    lines = houdi.run("memory", "search", "--chat-id", "5", "--json", input="limoneros\n\nestampilla\n").stdout
    results = [[(r["id"], r["text"]) for r in json.loads(line)["results"]] for line in lines.splitlines()]
    assert results == [[("D1:1", TURNS[0]["text"])], [], [(7, TURNS[1]["text"])]]
    houdi.run("remember", "el limonero", "se riega los lunes")
    (only,) = json.loads(houdi.run("memory", "search", "limonero", "--json").stdout)["results"]
    assert only["text"] == "el limonero se riega los lunes"
    houdi.model.will("Un limonero.")
    houdi.agent("/ask ¿qué planté?", "--chat-id", "5")
    assert "en el patio" in houdi.model.prompts[0].last
    houdi.agent("/forget limonero")
    houdi.agent("/memory")  # Starting sweeps, which empties the log of SQLite.
    assert not [path for path in houdi.home.rglob("*") if path.is_file() and b"limoner" in path.read_bytes()]


def test_a_bad_line_is_named_and_nothing_is_imported(houdi):
    done = houdi.run("memory", "import", write_turns(houdi, [TURNS[0], {**TURNS[1], "date": "ayer"}]))
    assert (done.returncode, "línea 3" in done.stderr, "date" in done.stderr) == (2, True, True)
    assert "este chat: 0" in houdi.run("memory", "status").stdout


def test_files_are_edited_viewed_and_exported(houdi):
    editor = houdi.folder / "editor"
    editor.write_text('#!/bin/sh\necho "- con acentos: ñ" >> "$1"\n')
    editor.chmod(0o700)
    for name in ("AGENTS.md", "user", "memory/2026-05-08.md"):
        assert "Guardé" in houdi.run("memory", "edit", name, EDITOR=str(editor)).stdout
    assert "--from" in houdi.run("memory", "edit", "SOUL.md").stderr
    assert "Guardé" in houdi.run("memory", "edit", "SOUL.md", "--from", "-", input="Sé breve.").stdout
    assert "1. con acentos: ñ" in houdi.agent("/selfskill list")["replies"][0]
    assert houdi.run("memory", "view", "memory/2026-05-08.md", "3", "1").stdout == "- [12:00] con acentos: ñ\n"
    houdi.run("memory", "import", write_turns(houdi))
    houdi.run("memory", "export", "copia")
    exported = {str(p.relative_to(houdi.folder / "copia")): p.read_text() for p in houdi.folder.glob("copia/**/*.md")}
    assert "con acentos" in exported["USER.md"]
    assert "estampillas" in exported["memory/chats/chat-cli-1/2026-06-01.md"]
    assert {"SOUL.md", "HEARTBEAT.md", "memory/2026-05-08.md", "memory/chats/chat-cli-1/CONTINUITY.md"} < set(exported)
    assert "ya existe" in houdi.run("memory", "export", "copia").stderr


def test_a_skill_folder_is_installed_and_removed(houdi):
    folder = houdi.folder / "actas"
    folder.mkdir()
    (folder / "SKILL.md").write_bytes("---\r\ndescription: Actas de reunión\r\n---\r\nPasos".encode("utf-8-sig"))
    (folder / "run.py").write_text("")
    done = houdi.run("skills", "add", "actas")
    assert "«actas»: Actas de reunión" in done.stdout
    assert "Omití: run.py" in done.stderr
    assert "Quité" in houdi.run("skills", "remove", "actas").stdout
    assert "No hay un SKILL.md" in houdi.run("skills", "add", ".").stderr


def test_loading_the_actions_imports_no_search_library():
    check = "import sys; from houdi import app; app.catalog(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout.split()
    assert "houdi.memory.search" in loaded
    assert not {"numpy", "rapidfuzz", "snowballstemmer"} & set(loaded)


@pytest.mark.slow
def test_while_dev_runs_the_commands_work_on_its_stack(houdi):
    houdi.start("dev")
    houdi.run("remember", "el router está en el pasillo")
    assert "pasillo" in houdi.say("/memory list")["replies"][0]
    assert "memory.list" in houdi.run("audit").stdout

    saved = houdi.run("backup")
    assert ("de «houdi dev»" in saved.stderr, "Respaldé 0 " in saved.stderr) == (True, False)
