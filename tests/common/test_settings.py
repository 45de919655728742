import json

import pytest

from houdi.base.settings import TurnSettings
from houdi.models.providers import ModelSettings
from houdi_common.aws.clients import Clients
from houdi_common.bundled import bundled
from houdi_common.commandline import parse
from houdi_common.profiles import load_profiles
from houdi_common.settings import BadSetting, Settings, load, read_env_file, read_text
from houdi_common.text import head_and_tail

SAVED_AS = [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-le", "\n"), ("cp1252", "\r")]


def test_the_environment_then_this_folder_then_the_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "home").mkdir()
    (tmp_path / "home/.env").write_text("A=home\nB=home\nC=home\nD=home")
    (tmp_path / ".env").write_text("HOUDI_HOME=home\nA=here\nB=here\nD=")
    variables = load({"A": "environment", "B": ""}).variables
    assert [variables[name] for name in "ABCD"] == ["environment", "here", "home", "home"]


@pytest.mark.parametrize(("encoding", "line_end"), SAVED_AS)
def test_an_env_file_as_editors_save_it(tmp_path, encoding, line_end):
    lines = ["A=año", "# nota", "", 'export B = "dos palabras"  ', "C=a$b${c} # nota"]
    (tmp_path / ".env").write_bytes(line_end.join(lines).encode(encoding))
    assert read_env_file(tmp_path / ".env") == {"A": "año", "B": "dos palabras", "C": "a$b${c}"}


@pytest.mark.parametrize("line", ["OPENAI_API_KEY sk-123", "B='sin cerrar", "sk-123"])
def test_a_broken_line_is_named_and_not_quoted(tmp_path, line):
    (tmp_path / ".env").write_text(f"A=1\n\n{line}\n")
    with pytest.raises(BadSetting, match="línea 3") as raised:
        read_env_file(tmp_path / ".env")
    assert "sk-123" not in str(raised.value)


@pytest.mark.parametrize(
    ("section", "name", "value", "message"),
    [
        (TurnSettings, "HOUDI_MAX_STEPS", "mucho", "debe ser un número entero (vale «mucho»)"),
        (TurnSettings, "HOUDI_TIMEZONE", "Marte/Olimpo", "debe ser una zona IANA"),
        (ModelSettings, "AI_PROVIDER", "grok", "debe ser auto, openai, anthropic o gemini"),
        (ModelSettings, "OPENAI_BASE_URL", "localhost:1", "debe ser una dirección"),
        (ModelSettings, "OPENAI_API_KEY", "sk-ñ 1", "tiene espacios o caracteres que una clave no lleva."),
    ],
)
def test_a_bad_value_names_its_variable(section, name, value, message):
    with pytest.raises(BadSetting) as raised:
        Settings({name: value})(section)
    assert f"El ajuste {name} no es válido: {message}" in str(raised.value)


def test_shortening_output_never_leaves_half_a_secret():
    secret = "sk-0123456789abcdefghij"
    settings = Settings({"OPENAI_API_KEY": secret})
    for padding in range(30):
        shown = settings.mask(head_and_tail("x" * padding + f" {secret}\n" * 200, 300))
        assert set(shown.replace("[secreto]", "").split()[1:]) <= {
            "[…",
            "…]",
            "caracteres",
            "omitidos",
            *filter(str.isdigit, shown.split()),
        }


@pytest.mark.parametrize(("encoding", "line_end"), SAVED_AS)
def test_a_profile_in_the_originals_format(tmp_path, encoding, line_end):
    fields = {
        "name": "operator",
        "description": "Año",
        "workspaceOnly": True,
        "allowCommands": ["LS", "ls", "tee", "gmail-api"],
    }
    text = json.dumps(fields, ensure_ascii=False, indent=1).replace("\n", line_end)
    (tmp_path / "otro-nombre.json").write_bytes(text.encode(encoding))

    profile = load_profiles(tmp_path)["operator"]

    assert (profile.description, profile.programs, profile.read_only_commands) == ("Año", ["ls", "tee"], ["ls"])
    assert profile.allows_gmail
    assert not profile.allows("gmail-api")


@pytest.mark.parametrize(
    ("text", "cause"), [("{", "no es JSON"), ('{"name": "x"}', "«allowCommands» falta"), ("[]", "no es válido")]
)
def test_a_broken_profile_is_named(tmp_path, text, cause):
    (tmp_path / "x.json").write_text(text)
    with pytest.raises(BadSetting, match=f"x.json.*{cause}"):
        load_profiles(tmp_path)


@pytest.mark.parametrize(
    ("line", "reads"),
    [
        ("du -s * 2>/dev/null | sort -rn | head", True),
        ("cd a && sed -n 1p b < c 2>&1", True),
        ("ls > lista", False),
        ("sed -ni s/a/b/ x", False),
        ("find . -delete", False),
        ("ls; rm x", False),
    ],
)
def test_which_lines_only_read(line, reads):
    assert load_profiles(bundled("agents"))["operator"].only_reads([parse(line)]) is reads


def test_an_empty_aws_profile_is_unset_and_an_unknown_one_is_named(monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "")
    settings = Settings({"AWS_PROFILE": "", "AWS_REGION": "sa-east-1"})
    assert Clients(settings).sqs.meta.region_name == "sa-east-1"
    with pytest.raises(BadSetting, match="«nadie» no existe"):
        Clients(settings.replace(AWS_PROFILE="nadie"))


def test_a_file_that_cannot_be_read_is_explained_in_spanish(tmp_path):
    with pytest.raises(BadSetting, match="es una carpeta"):
        read_text(tmp_path)
