"""`mcp.json`, as READMEs write it and as editors save it."""

import json
import subprocess
import sys

import pytest

from houdi_common.settings import BadSetting
from houdi_runner.plugins import config

ENTRY = '{"command": "uvx", "args": ["año", "https://x//y,]"]}'
WHOLE = f'{{"mcpServers": {{"reloj": {ENTRY}}}}}'


@pytest.mark.parametrize(
    "written",
    [
        WHOLE.encode(),
        WHOLE.encode("utf-8-sig"),
        WHOLE.encode("utf-16"),
        WHOLE.encode("cp1252"),
        WHOLE.replace(" ", "\xa0").encode(),
        f"```json\r\n{WHOLE}\r\n```\r\n".encode(),
        f'{{"servers": {{"reloj": {ENTRY}}}, "inputs": []}}'.encode(),
        f'{{"mcp": {{"servers": {{"reloj": {ENTRY}}}}}}}'.encode(),
        f'"mcpServers": {{"reloj": {ENTRY}}}'.encode(),
        f'"reloj": {ENTRY},'.encode(),
        f'{{\n// el "mío"\n"mcpServers": {{"reloj": {ENTRY}, /* otro */ }},\n}}'.encode(),
    ],
    ids=range(11),
)
def test_every_form_gives_the_same_server(tmp_path, written):
    (file := tmp_path / "mcp.json").write_bytes(written)
    assert config.read_document(file)["mcpServers"] == {"reloj": json.loads(ENTRY)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"mcpServers": {\n"a" {}}}', "línea 3"),
        ("[]", "debe tener la forma"),
        ('{"mcpServers": []}', "debe ser un objeto"),
        ('{"mcpServers": {"a": {}, "a": {}}}', "«a» aparece dos veces"),
        ('{"v": 2, "mcpServers": {}}', "versión más nueva"),
        ("[" * 100_000, "demasiados niveles"),
        ('"' + '\\"' * 200_000, "línea 1"),
    ],
    ids=range(7),
)
def test_a_wrong_file_names_its_cause(text, cause):
    with pytest.raises(BadSetting, match=cause):
        config.parse(text, "mcp.json")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"command": "x", "url": "http://127.0.0.1"}, "solo uno de los dos"),
        ({"url": "ftp://127.0.0.1"}, "debe empezar con http"),
        ({"url": "http://[roto/mcp"}, "debe empezar con http"),
        ({"command": "x", "args": "-y"}, "«args» debe ser una lista"),
        ({"command": "x", "readOnly": True}, "«readOnly» debe ser una lista"),
        ({"command": "x 'y"}, "comillas"),
        ({"command": "x", "env": {"K": "${input:clave}"}}, r"falta poner el valor de \$\{input:clave"),
        ({"url": "http://127.0.0.1", "headers": {"A": "b\r\nC: d"}}, "el encabezado «A»"),
    ],
)
def test_a_wrong_entry_names_its_cause(entry, cause):
    with pytest.raises(BadSetting, match=cause):
        config.server_of("a", entry)


def test_a_command_line_as_readmes_write_it(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ana")
    assert config.server_of("a", {"command": "npx -y 'un dos' ~/x"}).command_line == [
        "npx",
        "-y",
        "un dos",
        "/home/ana/x",
    ]
    assert config.server_of("a", {"command": "x", "args": [80, True], "env": None}).command_line == ["x", "80", "true"]


def test_what_counts_as_a_key():
    entry = {
        "command": "x",
        "args": [
            "--api-key",
            "primera",
            "--token=segunda",
            "--header",
            "Authorization: Bearer tercera",
            "--no-auth",
            "/srv/datos",
        ],
        "env": {
            "GITHUB_PAT": "cuarta",
            "URL": "https://h/?apikey=quinta&zona=America",
            "PATH": "/usr/bin",
            "AUTHOR": "Ana María",
        },
    }
    assert config.server_of("a", entry).secrets == {"primera", "segunda", "tercera", "cuarta", "quinta"}


def test_a_runner_that_uses_no_server_loads_no_sdk(tmp_path):
    (tmp_path / "mcp.json").write_text(WHOLE)
    script = (
        "import sys, houdi_runner.__main__\n"
        "from houdi_common.settings import Settings\n"
        "from houdi_runner import performing, plugins\n"
        "performing.performers()\n"
        "print(plugins.servers.Servers(Settings({'HOUDI_HOME': sys.argv[1]})).summary()[0].name)\n"
        "print(*{'mcp', 'anyio', 'asyncio', 'jsonschema', 'httpx2', 'chardet'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split() == ["reloj"]
