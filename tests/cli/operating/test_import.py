import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from houdi.base.transaction import Transaction
from houdi.chats.chat import Chat, chat_key
from houdi.features.tasks.tasks import Task
from houdi.features.web.profile import interests_of
from houdi.memory import archive, files, rules
from houdi.memory.entries import Shelf
from houdi.turn.eco import Eco
from houdi_cli.original.importing import bring_over, report
from houdi_cli.original.install import Install
from tests.support.world import START

DAILY = json.dumps({"instruction": "| lista los archivos", "recurrence": {"frequency": "daily"}})
TASKS = "id chat_id user_id title due_at created_at status delivery_kind delivery_payload"


def iso(seconds):
    return datetime.fromtimestamp(START + seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def logged(text, chat=42, **meta):
    return f"- [17:20:00] {text} | meta={json.dumps({'chatId': chat, 'userId': 42, **meta})}\n"


TABLES = {
    ("scheduled_tasks", TASKS): [
        ("t1", 42, 42, "pagar *expensas*", iso(3600), iso(0), "pending", None, None),
        ("t2", 42, 42, "ya hecha", iso(-5), iso(-9), "done", None, None),
        ("t3", 42, 42, "Automatización: | lista", iso(7200), iso(0), "pending", "natural-intent", DAILY),
        ("t4", 777, 43, "desde Slack", iso(60), iso(0), "pending", "reminder", None),
        ("t5", 42, 42, "sin fecha", "ayer", iso(0), "pending", None, None),
        ("t6", 42, None, "correo", iso(9000), iso(0), "pending", "gmail-send", '{"to": "a@example.com"}'),
    ],
    ("email_recipients", "chat_id name email"): [(42, "Ñata", "n@example.com"), (42, "Rota", "sin arroba")],
    ("chat_runtime_settings", "chat_id active_agent ai_shell_mode eco_mode safe_mode openai_model"): [
        (42, "admin", None, 1, 1, "gemini-2.0-flash")
    ],
    ("session_routes", "session_key chat_id"): [
        ("telegram:chat:42", 42),
        ("cli:chat:42", 42),
        ("slack:c1:thread:main", 777),
    ],
    ("conversation_turns", "id chat_id role text at_ms user_id"): [
        (1, 42, "user", "mi perro\nse llama Tito", START * 1000, 42),
        (2, 42, "assistant", "Anotado.", START * 1000 + 1, 42),
        (3, 42, "assistant", "Anotado.", START * 1000 + 2, 42),
    ],
}
TURN = logged("USER: mi perro se llama Tito", role="user")
FILES = {
    "agents/lector.json": '{"name": "lector", "workspaceOnly": true, "allowCommands": ["LS"]}',
    "houdi-interests.json": '{"chats": [{"chatId": 42, "observations": 3, "keywords": {"litio": 2}}]}',
    "houdi-selfskill-drafts.json": '{"drafts": [{"chatId": 42, "lines": ["sé breve"]}]}',
    "workspace/AGENTS.md": "# Reglas\n\n## Dynamic Skills\n- [2027-03-01T05:10] [#sk-1] usa viñetas\n\n## Otra\nmía\n",
    "workspace/MEMORY.md": "- ubicacion: Rosario | updated=2027-03-01 | source=s | chat=43 | user=43\nPrefiero té\n",
    "workspace/memory/2027-03-10.md": TURN + logged("el wifi es Pampa | 5G") + "escrito a mano\n",
    "workspace/memory/chats/chat-42/2027-03-10.md": TURN,
    "workspace/memory/chats/chat-42/2027-01-02.md": logged("USER: algo más antiguo", role="user"),
    "workspace/state/intent-routes.json": "{}",
}


@pytest.fixture
def original(tmp_path):
    """As a stopped original leaves it: everything is in the write-ahead log."""
    root, live = tmp_path / "houdi-agent", tmp_path / "live.sqlite"
    saved_as(root, "utf-8", "\n")
    (root / "workspace/informes").mkdir()
    (root / "workspace/informes/año.bin").write_bytes(b"\0\xff")
    (root / "workspace/fuera").symlink_to(tmp_path)
    connection = sqlite3.connect(live, isolation_level=None)
    connection.execute("PRAGMA journal_mode = WAL")
    for (table, columns), rows in TABLES.items():
        connection.execute(f"CREATE TABLE {table} ({columns.replace(' ', ',')})")
        connection.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
    for suffix in ("", "-wal"):
        shutil.copy(f"{live}{suffix}", root / f"workspace/state/houdi-state.sqlite{suffix}")
    connection.close()
    return root


def saved_as(root, encoding, newline):
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding=encoding, newline=newline)


def contents(root):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in root.rglob("*") if path.is_file()}


def test_everything_comes_over_and_the_source_is_untouched(world, original):
    before = contents(original)
    said = report(bring_over(world.services, Install(original)))

    assert contents(original) == before
    records = Transaction(world.ports.store)
    mine = {task.title: task for task in records.query(Task, "tasks#owner")}
    assert mine.keys() == {"pagar *expensas*", "lista", "correo"}
    assert (mine["pagar *expensas*"].chat, mine["pagar *expensas*"].due) == ("telegram:42", START + 3600)
    assert mine["lista"].instruction == "lista los archivos"
    assert mine["lista"].schedule.after(START + 7200) == START + 7200 + 86_400
    assert "a@example.com" in mine["correo"].instruction
    assert [task.chat for task in records.query(Task, "tasks#telegram:43")] == ["slack:C1"]
    chat = records.read(Chat, chat_key("telegram:42"))
    assert (chat.agent, chat.safe_mode, chat.shell_mode, chat.slot(Eco).on, chat.model) == (
        "admin",
        True,
        True,
        True,
        None,
    )
    assert [topic.name for topic in interests_of(records, "telegram:42").topics] == ["litio"]
    assert rules.read(records, "person:owner") == rules.Rules(
        texts=["usa viñetas"], drafts={"telegram:42": ["sé breve"]}
    )
    history = [entry.text for entry in archive.read(world.services, Shelf("person:owner", "telegram:42"))]
    assert history == ["algo más antiguo", "mi perro\nse llama Tito", "Anotado.", "Anotado."]
    notes = {entry.text for entry in archive.read(world.services, Shelf("person:owner"))}
    assert notes == {"el wifi es Pampa | 5G", "escrito a mano"}
    assert "Rosario" not in world.send("/memory view MEMORY.md")
    assert "Rosario" in world.send("/memory view MEMORY.md", chat=2, user=43)
    assert "mía" in world.send("/memory view AGENTS.md")
    assert "n@example.com" in json.dumps([item.data for item in world.ports.store.query("recipients#owner")])
    assert [path.name for path in world.workspace.rglob("*")] == ["informes", "año.bin"]
    assert {path.stem for path in (world.home / "agents").iterdir()} == {"lector", "operator", "admin"}
    skipped = said.partition("Omití:")[2]
    assert all(
        name in skipped for name in ("sin fecha", "Rota", "cumplidas (1)", "gemini-2.0", "fuera", "intent-routes")
    )


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_a_second_run_brings_nothing_however_the_files_were_saved(terminal, original, encoding, newline):
    first = terminal("import", original)
    assert "Agrega 42,43 a TELEGRAM_ALLOWED_USER_IDS" in first
    saved_as(original, encoding, newline)
    (terminal.home / "workspace/informes/año.bin").write_text("mío")

    again = terminal("import", original)

    assert "No había nada nuevo" in again
    assert "año.bin: ya existe aquí" in again
    assert (terminal.home / "workspace/informes/año.bin").read_text() == "mío"


def test_what_was_deleted_since_does_not_come_back(world, original):
    bring_over(world.services, Install(original))
    world.send("/selfskill del 1")
    archive.remove(world.services, Shelf("person:owner"), lambda entry: "wifi" in entry.text)

    assert not bring_over(world.services, Install(original)).brought
    assert rules.read(Transaction(world.ports.store), "person:owner").texts == []
    assert len(archive.read(world.services, Shelf("person:owner"))) == 1


@pytest.mark.parametrize(
    ("harm", "said"),
    [
        (lambda state: (state / "houdi-state.sqlite-wal").unlink(), "copia también"),
        (lambda state: [path.write_text("basura" * 999) for path in state.iterdir()], "dañado"),
        (lambda state: shutil.rmtree(state.parent), "no parece"),
    ],
)
def test_a_damaged_install_changes_nothing(terminal, original, harm, said):
    harm(original / "workspace/state")
    ran = terminal("import", original)
    assert (ran.code, said in ran.err, terminal.home.exists()) == (2, True, False)


def test_a_damaged_side_file_is_listed_and_the_rest_comes(terminal, original):
    (original / "houdi-interests.json").write_text('{"chats": [')
    ran = terminal("import", original)
    assert (ran.code, "houdi-interests.json: está dañado" in ran, "tareas: 4" in ran) == (0, True, True)


def test_a_bad_profile_or_line_of_settings_costs_only_itself(terminal, original):
    (original / "agents/roto.json").write_text('{"name":')
    (original / "workspace").rename(original / "datos")
    (original / ".env").write_text("una línea suelta\nHOUDI_WORKSPACE_DIR=./datos\n")
    ran = terminal("import", original)
    assert (ran.code, "agents/roto.json" in ran.out.partition("Omití:")[2], "tareas: 4" in ran) == (0, True, True)
    assert (terminal.home / "agents/lector.json").exists()


def test_with_the_originals_env_file_the_workspace_is_the_same_from_any_folder(terminal, original):
    terminal.home.mkdir()
    (terminal.home / ".env").write_text("HOUDI_WORKSPACE_DIR=./workspace\n")
    terminal("import", original)
    assert (terminal.home / "workspace/informes/año.bin").exists()
    assert not (terminal.folder / "workspace").exists()


@pytest.mark.parametrize("number", [777, "777", 777.0])
def test_a_chat_is_the_same_however_its_number_is_written(world, original, number):
    (original / "houdi-interests.json").write_text(json.dumps({"chats": [{"chatId": number, "keywords": {"té": 2}}]}))
    bring_over(world.services, Install(original))
    assert [topic.name for topic in interests_of(Transaction(world.ports.store), "slack:C1").topics] == ["té"]


def test_only_a_recurrence_makes_two_rows_one_task(world, original):
    once = json.dumps({"instruction": "lee daily.txt"})
    rows = [("a", 86_400, once), ("b", 2 * 86_400, once), ("c", 7200 + 86_400, DAILY)]
    with closing(sqlite3.connect(original / "workspace/state/houdi-state.sqlite", isolation_level=None)) as database:
        for id_, due, payload in rows:
            row = (id_, 42, 42, id_, iso(due), iso(0), "pending", "natural-intent", payload)
            database.execute("INSERT INTO scheduled_tasks VALUES (?,?,?,?,?,?,?,?,?)", row)
    bring_over(world.services, Install(original))
    titles = {task.title for task in Transaction(world.ports.store).query(Task, "tasks#owner")}
    assert titles == {"pagar *expensas*", "lista", "correo", "a", "b"}


def test_memory_with_no_file_to_hold_it_becomes_notes(world, original):
    facts = [f"el zorzal número {number} canta" for number in range(1000)]
    (original / "workspace/MEMORY.md").write_text("".join(f"- {fact}\n" for fact in facts))
    (original / "workspace/memory/proyectos.md").write_text("\n* Cóndor vence en marzo\n")
    bring_over(world.services, Install(original))

    kept = files.read(Transaction(world.ports.store), "person:owner", files.MEMORY)
    notes = [entry.text for entry in archive.read(world.services, Shelf("person:owner"))]
    assert all((fact in kept) != (fact in notes) for fact in facts)
    assert "Cóndor vence en marzo" in world.send("/memory search condor")
    assert not bring_over(world.services, Install(original)).brought


def test_a_telegram_chat_that_was_imported_is_searched_by_its_number(terminal, original):
    terminal("import", original)
    assert "algo más antiguo" in terminal("memory", "search", "antiguo", "--chat-id", "42").out
    assert "algo más antiguo" not in terminal("memory", "search", "antiguo").out
