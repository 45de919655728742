import os
import shutil
import subprocess
import sys

from houdi_common.bundled import bundled

LEAKED = "AKIA" + "Q7" * 8


def run(folder, *command):
    return subprocess.run(
        command, cwd=folder, env=os.environ | {"PYTHON": sys.executable}, capture_output=True, text=True
    )


def test_a_secret_stops_the_scan_and_the_push_even_once_removed(tmp_path):
    work, scan = tmp_path / "work", (sys.executable, bundled("scripts/secret-scan"))
    git = ("git", "-c", "user.name=Houdi", "-c", "user.email=houdi@example.com", "-c", "core.hooksPath=scripts/hooks")
    run(tmp_path, *git, "init", "--bare", "remote")
    run(tmp_path, *git, "clone", "remote", "work")
    shutil.copytree(bundled("scripts"), work / "scripts")

    def commit(text):
        (work / "notes.txt").write_text(text, encoding="utf-16")
        run(work, *git, "add", "--all")
        run(work, *git, "commit", "--message", "Notes")
        return run(work, *scan), run(work, *git, "push", "origin", "HEAD")

    assert [done.returncode for done in commit("hola")] == [0, 0]
    scanned, pushed = commit(f"\nclave: {LEAKED}\notra: AQ.{'Ab8_' * 12}")
    assert (scanned.returncode, pushed.returncode) == (1, 1)
    assert "notes.txt:2: an AWS access key" in scanned.stderr
    assert "notes.txt:3: a Google API key" in scanned.stderr
    assert LEAKED not in scanned.stderr
    assert [done.returncode for done in commit("ya no")] == [0, 1]


def test_the_launcher_works_through_a_link(tmp_path):
    clone = tmp_path / "mi clon"
    for name in ("scripts/environment", ".venv/bin/houdi"):
        (clone / name).parent.mkdir(parents=True)
        (clone / name).write_text('#!/bin/sh\necho "$@"\n')
        (clone / name).chmod(0o755)
    (tmp_path / "houdi").symlink_to(shutil.copy(bundled("houdi"), clone))
    assert run(tmp_path, "./houdi", "doctor").stdout.split() == ["houdi", "doctor"]


def test_a_copyleft_or_unstated_licence_fails_the_check(tmp_path):
    licences = {"open": "MIT", "either": "MPL-1.1 OR GPL-2.0-only", "both": "MIT AND GPL-3.0-only", "silent": ""}
    for name, licence in licences.items():
        (tmp_path / f"{name}-1.dist-info").mkdir()
        (tmp_path / f"{name}-1.dist-info" / "METADATA").write_text(f"Name: {name}\nLicense-Expression: {licence}\n")
    (tmp_path / "lock.txt").write_text("".join(f"{name}==1\n" for name in licences))

    done = run(tmp_path, "env", f"PYTHONPATH={tmp_path}", sys.executable, bundled("scripts/licences"), "lock.txt")

    assert done.returncode == 1
    assert [line.partition(":")[0] for line in done.stderr.splitlines()] == ["both", "silent"]
