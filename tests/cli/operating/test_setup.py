"""What a mistake in setting up comes to: a message that names it."""

import json
import threading
from zoneinfo import ZoneInfo

import pytest

from houdi.channels.bridge_types import Post
from houdi.memory import importing
from houdi_cli import home
from houdi_cli.conversation import pause_between_looks
from houdi_cli.transport import connect
from houdi_common.bundled import bundled
from houdi_common.profiles import load_profile
from houdi_common.sections import unknown
from houdi_common.settings import BadSetting, Settings


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("HOUDI_DAILY_BUDGET", "HOUDI_DAILY_BUDGET_USD"),
        ("DAILY_BUDGET_USD", "HOUDI_DAILY_BUDGET_USD"),
        ("TELEGRAM_ALOWED_USER_IDS", "TELEGRAM_ALLOWED_USER_IDS"),
        ("TELEGRAM_TOKEN", "TELEGRAM_BOT_TOKEN"),
        ("TELEGRAM_TOKEN_BOT", "TELEGRAM_BOT_TOKEN"),
        ("houdi_timezone", "HOUDI_TIMEZONE"),
        ("HOUDI_TIME_ZONE", "HOUDI_TIMEZONE"),
        ("HOUDI_OPENAI_MODEL", "OPENAI_MODEL"),
        ("HUODI_SECURITY_PROFLE", "HOUDI_SECURITY_PROFILE"),
        ("AWS_PROFLE", "AWS_PROFILE"),
        ("DATABASE_URL", None),
        ("HOUDI_SCHEDULE_POLL_MS", None),
    ],
)
def test_a_near_miss_of_a_setting_has_its_suggestion(typed, meant):
    assert unknown(Settings({typed: "1"}), home.all_sections(), [typed]) == {typed: meant}


def test_the_rest_of_the_environment_is_nobodys_typo():
    ordinary = ["HOME", "PATH", "LOG_LEVEL", "TIMEZONE", "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL_S3", "_"]
    assert unknown(Settings(dict.fromkeys(ordinary, "1")), home.all_sections(), []) == {}


@pytest.mark.parametrize("command", [("config", "check"), ("doctor",)])
def test_both_checks_name_each_typo_and_still_accept_it(terminal, command):
    (terminal.folder / ".env").write_text("HOUDI_DAILY_BUDGET=1\nTELEGRAM_ALOWED_USER_IDS=5\nDE_OTRO=1\n")
    ran = terminal(*command)
    assert ran.code == 0
    assert all(name in ran.out for name in ("HOUDI_DAILY_BUDGET_USD?", "TELEGRAM_ALLOWED_USER_IDS?", "ALOWED"))
    assert "válida" not in ran


def test_a_chat_names_a_typo_as_it_starts(houdi):
    ran = houdi.run("chat", HOUDI_SECURTY_PROFILE="observe")
    assert (ran.returncode, "¿Querías HOUDI_SECURITY_PROFILE?" in ran.stderr) == (0, True)


def operator_with(folder, **changes):
    fields = json.loads(bundled("agents/operator.json").read_text()) | changes
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "operator.json").write_text(json.dumps({key: value for key, value in fields.items() if value}))
    return folder / "operator.json"


@pytest.mark.parametrize("key", ["workspaceonly", "WorkspaceOnly", "workspace-only", "worksapceOnly", "onlyWorkspace"])
def test_a_near_miss_refuses_the_profile(terminal, key):
    operator_with(terminal.home / "agents", workspaceOnly=None, **{key: True})
    ran = terminal("config", "check")
    assert ran.code == 2
    assert f"operator.json no es válido: no existe la clave «{key}». ¿Querías «workspaceOnly»?" in ran.err


def test_other_keys_of_a_profile_stay_accepted(tmp_path):
    others = {"$schema": "x", "v": 1, "note": "x", "cmd": "x", "workspace": "x", "workspace_only": True}
    assert load_profile(operator_with(tmp_path, workspaceOnly=None, **others)).workspace_only
    with pytest.raises(BadSetting, match="«allowCommands»"):
        load_profile(operator_with(tmp_path, allowedCommands=["ls"]))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("TZ=America/Li\0ma", "El ajuste TZ de {file} tiene un carácter nulo"),
        ("AWS_\0REGION=us-east-1", "El ajuste AWS_REGION de {file} tiene un carácter nulo"),
        ("HOUDI_WORKSPACE_DIR=~nadie-asi/x", "HOUDI_WORKSPACE_DIR no es válido: «~nadie-asi/x» es de un usuario"),
    ],
)
def test_a_value_that_no_process_can_take_is_named(terminal, line, said):
    file = terminal.folder / ".env"
    file.write_text(f"HOUDI_MAX_STEPS=5\n{line}\n")
    ran = terminal("agent", "-m", "/exec ls")
    assert (ran.code, said.format(file=file) in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("variables", "shown"), [({"LC_ALL": "C", "PYTHONUTF8": "0"}, "Iñaki"), ({"PYTHONIOENCODING": "ascii"}, "I?aki")]
)
def test_a_terminal_without_accents_still_works(houdi, variables, shown):
    said = houdi.run("agent", "-m", "recuérdame mañana a las 10 llamar a Iñaki", **variables)
    assert (said.returncode, f"llamar a {shown}" in said.stdout) == (0, True), said


def test_a_fault_of_houdis_own_shows_no_traceback_and_none_of_its_input(terminal, monkeypatch, capfd):
    def broken(*_):
        raise ValueError("la-clave")

    monkeypatch.setattr(home, "check_settings", broken)
    ran = terminal("config", "check", faulty=True)
    assert (ran.code, "error interno (ValueError at test_setup.py" in ran.err) == (1, True)
    assert not any(text in ran for text in ("Traceback", "la-clave"))

    thread = threading.Thread(target=broken)
    thread.start()
    thread.join()
    assert "error interno" in capfd.readouterr().err

    terminal.set(HOUDI_LOG_LEVEL="debug")
    assert "Traceback" in terminal("config", "check", faulty=True)


def test_an_open_chat_looks_at_a_stack_less_often_as_it_stays_quiet():
    assert [pause_between_looks(quiet, billed=True) for quiet in (0, 200, 86_400)] == [5, 20, 60]
    assert pause_between_looks(86_400, billed=False) < 1


@pytest.mark.parametrize(
    ("typed", "iso"),
    [("10/03/2026", "2026-03-10"), ("1-3-26", "2026-03-01"), ("10.03.2026, 9:05", "2026-03-10T09:05")],
)
def test_an_imported_date_is_read_day_first(typed, iso):
    lines = "\n".join(json.dumps({"id": date, "date": date, "text": "hola"}) for date in (typed, iso))
    first, second = importing.parse(lines, ZoneInfo("America/Lima"), 0)
    assert first.at == second.at


def test_a_chat_carries_on_when_houdi_up_stops(houdi, monkeypatch):
    server = houdi.start("up")
    monkeypatch.chdir(houdi.folder)
    with connect(Settings(houdi.variables), "auto") as transport:
        transport.post(Post(text="/task add en 2 horas | regar"))
        server.terminate()
        server.wait()
        assert "regar" in transport.post(Post(text="/task list")).replies[0]
