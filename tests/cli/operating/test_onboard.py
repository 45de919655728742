import re

import pexpect
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from houdi_cli import envfile
from houdi_cli.home import ServerNote, all_sections, load_settings
from houdi_cli.onboard.setup import Setup
from houdi_cli.onboard.wizard import model as ask_for_a_model
from houdi_cli.onboard.wizard import profile as ask_for_a_profile
from houdi_common.bundled import bundled
from houdi_common.files import try_lock
from houdi_common.sections import variables_of
from houdi_common.settings import read_env_file
from tests.support.providers import BOT_TOKEN, MODEL_KEY

UNATTENDED = ("onboard", "--yes", "--accept-risk")


@pytest.fixture
def wizard(houdi, providers):
    def start(*options):
        addresses = {name: url for name, url in providers.addresses().items() if name != "OPENAI_BASE_URL"}
        variables = {name: houdi.variables[name] for name in ("PATH", "HOME", "LANG", "HOUDI_HOME")} | addresses
        arguments = ["onboard", "--service-mode", "none", *options]
        return pexpect.spawn(houdi.program, arguments, cwd=houdi.folder, env=variables, encoding="utf-8", timeout=90)

    return start


def answer(session, *dialogue):
    for question, reply in dialogue:
        session.expect(question + r"[^\n]*: $")
        session.sendline(reply)


def test_the_wizard_in_a_real_terminal_and_again_in_advanced_mode(wizard, houdi, providers):
    providers.webhook = {"url": "https://otro.example/bot"}
    session = wizard()
    answer(session, ("Seguimos", "Sí"), ("Token del bot", "1:equivocado"))
    session.expect("rechazó el token")
    answer(session, ("Token del bot", f' "{BOT_TOKEN}" '), ("Lo quito", "s"))
    session.expect(r"código: (\d{6})")
    code = session.match[1]
    providers.writes(666, "/start")
    providers.writes(667, code, "group")
    providers.writes(42, f"/start {code}")
    answer(session, ("Clave", "sk-ant-mala"))
    session.expect("rechazó la clave")
    answer(session, ("Clave", f"sk-ant-{MODEL_KEY[3:]}"), ("Elige", ""))
    session.expect(pexpect.EOF)

    saved = read_env_file(houdi.home / ".env")
    assert (saved["TELEGRAM_BOT_TOKEN"], saved["TELEGRAM_ALLOWED_USER_IDS"]) == (BOT_TOKEN, "42")
    assert MODEL_KEY[3:] in saved["ANTHROPIC_API_KEY"]
    assert MODEL_KEY[3:] not in session.before
    assert (houdi.home / ".env").stat().st_mode & 0o777 == 0o600
    assert ([message["chat_id"] for message in providers.sent], providers.updates) == ([42], [])

    session = wizard("--accept-risk", "--wizard-mode", "advanced")
    answer(session, ("Token del bot", ""), ("Clave", ""), ("Elige", ""))
    answer(session, ("Modelo de Claude", ""), ("Zona horaria", "Chile/Norte"))
    session.expect("zona IANA")
    answer(session, ("Zona horaria", "America/Lima"))
    answer(
        session,
        *((asked, "") for asked in ("Tope", "Carpeta", "Perfiles", "reboot", "Puerto", "Ids", "Whats", "Slack")),
    )
    session.expect("houdi doctor")
    assert read_env_file(houdi.home / ".env") == saved | {"HOUDI_TIMEZONE": "America/Lima"}


def test_a_server_its_model_and_its_key_are_kept_together_or_not_at_all(wizard, houdi, providers):
    session, url = wizard("--accept-risk"), providers.addresses()["OPENAI_BASE_URL"]
    answer(session, ("Token del bot", ""), ("Clave", url), ("Nombre del modelo", "otro"), ("Su clave", ""))
    session.expect("rechazó la clave")
    assert not [name for name in read_env_file(houdi.home / ".env") if name.startswith("OPENAI_")]
    answer(session, ("Clave", url), ("Nombre del modelo", providers.models[0]), ("Su clave", MODEL_KEY), ("Elige", ""))
    session.expect(pexpect.EOF)
    saved = read_env_file(houdi.home / ".env")
    assert [saved[f"OPENAI_{name}"] for name in ("BASE_URL", "MODEL", "API_KEY")] == [
        url,
        providers.models[0],
        MODEL_KEY,
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_env_file_of_the_original_saved_on_windows_is_kept_and_completed(terminal, providers, encoding):
    lines = ["# Configuración", f'TELEGRAM_BOT_TOKEN="{BOT_TOKEN}"', "", "GEMINI_MODEL=gemini-2.0-flash", "VIEJA=año"]
    (terminal.folder / ".env").write_bytes("\r\n".join(lines).encode(encoding))
    providers.writes(42, "hola")
    terminal.set(TELEGRAM_API_BASE_URL=providers.url, TELEGRAM_ALLOWED_USER_IDS="42")

    for _ in range(2):
        assert terminal(*UNATTENDED, "--service-mode", "user").code == 0

    assert (terminal.folder / ".env").read_text().splitlines() == [
        *lines[:3],
        "VIEJA=año",
        "TELEGRAM_ALLOWED_USER_IDS=42",
        f"TELEGRAM_API_BASE_URL={providers.url}",
    ]
    assert "systemctl --user enable houdi.service" in terminal.programs()
    assert len(providers.sent) == 2


@pytest.mark.parametrize(
    ("arguments", "variables", "said"),
    [
        (("onboard",), {}, "necesita una terminal"),
        (("onboard", "--yes"), {}, "--accept-risk"),
        (UNATTENDED, {}, "Faltan TELEGRAM_BOT_TOKEN"),
        (UNATTENDED, {"TELEGRAM_BOT_TOKEN": BOT_TOKEN}, "Falta TELEGRAM_ALLOWED_USER_IDS"),
        (UNATTENDED, {"TELEGRAM_BOT_TOKEN": BOT_TOKEN, "TELEGRAM_ALLOWED_USER_IDS": "@ana"}, "ids numéricos"),
        (UNATTENDED, {"TELEGRAM_BOT_TOKEN": "1:mal", "TELEGRAM_ALLOWED_USER_IDS": "42"}, "rechazó el token"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(terminal, providers, arguments, variables, said):
    terminal.set(TELEGRAM_API_BASE_URL=providers.url, **variables)
    ran = terminal(*arguments)
    assert (ran.code, said in ran.err, terminal.home.exists()) == (2, True, False)


def test_a_houdi_that_is_running_is_to_be_restarted_not_started(terminal, providers):
    terminal.set(**providers.addresses(), OPENAI_API_KEY=MODEL_KEY)
    assert "Inícialo" in terminal(*UNATTENDED)
    note = ServerNote(terminal.home)
    note.write(backend="local")
    with try_lock(note.lock):
        assert "/selfrestart" in terminal(*UNATTENDED)


@settings(max_examples=60)
@given(st.text(st.sampled_from("a ñ#'\"\\$\n{}=n"), min_size=1))
def test_any_value_is_read_back_as_it_was_written(tmp_path_factory, value):
    path = tmp_path_factory.mktemp("env") / ".env"
    envfile.update(path, {"A": value, "B": "b"})
    envfile.update(path, {"B": "c"})
    assert read_env_file(path) == {"A": value, "B": "c"}


def test_the_example_file_names_only_real_settings():
    names = re.findall(r"(?m)^(\w+)=$", bundled(".env.example").read_text())
    assert len(names) == 12
    assert set(names) <= variables_of(all_sections()).keys()


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ([f"AQ.{MODEL_KEY}"], ["GEMINI_API_KEY"]),
        ([f"sk-ant-{MODEL_KEY[3:]}", "wrkspc_01"], ["ANTHROPIC_API_KEY", "ANTHROPIC_WORKSPACE_ID"]),
    ],
)
def test_a_key_is_recognised_and_only_what_it_needs_is_asked(terminal, providers, monkeypatch, typed, saved):
    providers.workspace, answers = "wrkspc_01", iter(typed)
    terminal.set(**providers.addresses() | {"OPENAI_BASE_URL": ""})
    monkeypatch.setattr("click.prompt", lambda *_, **__: next(answers))
    ask_for_a_model(Setup(load_settings()))
    assert read_env_file(terminal.home / ".env") == dict(zip(saved, typed, strict=True))


def test_the_profile_brings_its_ceiling_and_enter_keeps_it(terminal, monkeypatch):
    def after(typed):
        monkeypatch.setattr("click.prompt", lambda *_, **__: typed)
        ask_for_a_profile(Setup(load_settings()))
        return list(read_env_file(terminal.home / ".env").values())

    assert after("") == []
    assert after("3") == after("") == ["sysadmin", "observe"]
    assert after("2") == after("") == ["sysadmin", "full-control"]
    assert after("1") == ["full-control"]
    envfile.update(terminal.home / ".env", {"DEFAULT_AGENT": "admin"})
    assert after("") == ["full-control", "admin"]
