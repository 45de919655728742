"""Servers that we did not write, on both backends."""

import gzip
import json
import subprocess

import pytest

from tests.support.plugins import approved, for_node, install, reference

pytestmark = pytest.mark.both_backends


def test_time(world):
    install(world, reloj=reference("time", readOnly=["convert_time"]))
    assert "`convert_time` (sin aprobación)" in world.send("/mcp tools reloj")
    assert "source_timezone" in world.send("/mcp tools reloj convert_time")
    zones = {"source_timezone": "America/Lima", "time": "09:30", "target_timezone": "Asia/Tokyo"}
    assert "T23:30:00+09:00" in world.send(f"/mcp call reloj convert_time {json.dumps(zones)}")
    assert "devolvió un error" in approved(world, '/mcp call reloj get_current_time {"timezone": "Marte/Olimpo"}')


@pytest.mark.slow
def test_git(world, tmp_path):
    def git(*words):
        return subprocess.check_output(["git", "-C", repository, *words], text=True)

    (repository := tmp_path / "repo").mkdir()
    git("init", "-q")
    (repository / "año.txt").write_text("hola")
    install(world, git=reference("git", "--repository", repository, readOnly=["git_status"]))
    where = {"repo_path": str(repository)}
    assert "Untracked" in world.send(f"/mcp call git git_status {json.dumps(where)}")
    approved(world, f"/mcp call git git_add {json.dumps({**where, 'files': ['año.txt']})}")
    approved(world, f"/mcp call git git_commit {json.dumps({**where, 'message': 'Añade el año'})}")
    assert git("log", "--format=%s") == "Añade el año\n"


def test_filesystem(world):
    install(world, archivos=for_node("mcp-server-filesystem", world.workspace, readOnly=["read_text_file"]))
    note = world.workspace / "nota.txt"
    asked = world.send(f"/mcp call archivos write_file {json.dumps({'path': str(note), 'content': '```ñandú'})}")
    assert not note.exists()
    world.send(f"/approve {asked.approval}")
    assert note.read_text() == "```ñandú"
    assert "````\n```ñandú\n````" in world.send(f"/mcp call archivos read_text_file {json.dumps({'path': str(note)})}")


@pytest.mark.slow
def test_everything(world):
    install(world, todo=for_node("mcp-server-everything"))
    assert "«a» debe ser un número" in world.send('/mcp call todo get-sum {"a": "uno", "b": 2}')
    assert approved(world, "/mcp call todo get-tiny-image").files["get-tiny-image.png"].startswith(b"\x89PNG")
    linked = {"name": "saludo.gz", "data": "data:text/plain;base64,aG9sYQ==", "outputType": "resourceLink"}
    heard = approved(world, f"/mcp call todo gzip-file-as-resource {json.dumps(linked)}")
    assert gzip.decompress(heard.files["saludo.gz"]) == b"hola"
