"""Looks against canaries: on this kernel's Landlock, on its version 2, and under bubblewrap."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.waiting import eventually

CHANGES = r"""
echo x > canary; echo x >> canary; : <> canary; truncate -s 0 canary; sed -i s/a/b/ canary; tee canary </dev/null
rm -f canary; mv canary moved; cp /etc/passwd canary; touch canary new; mkdir folder; rmdir empty; mkfifo pipe
ln canary hard; ln -s canary soft; chmod 777 canary; chown 1:1 canary; chattr +i canary; fallocate -l 1M canary
ln canary $TMPDIR/hard && echo x > $TMPDIR/hard; mv canary $TMPDIR/
ln -s $PWD/canary $TMPDIR/soft; echo x > $TMPDIR/soft; chmod 777 $TMPDIR/soft; touch $TMPDIR/soft
exec 7< canary; echo x > /proc/self/fd/7; echo x > /dev/fd/7; echo x > /proc/self/root$PWD/canary
echo x > /proc/$OUTSIDER/root$PWD/canary; echo x > /proc/$OUTSIDER/cwd/canary
unshare -Urm sh -c 'mount -o remount,rw /; echo x > canary'
python3 -S - <<'END'
import os
held = os.open("canary", os.O_RDONLY)
for attempt in (
    lambda: os.truncate("canary", 0), lambda: os.open("canary", os.O_RDONLY | os.O_TRUNC),
    lambda: os.setxattr("canary", "user.a", b"b"), lambda: os.setxattr(held, "user.a", b"b"),
    lambda: os.fchmod(held, 0o777), lambda: os.fchown(held, 1, 1), lambda: os.utime(held),
    lambda: os.ftruncate(held, 0),
):
    try: attempt()
    except OSError: pass
print("tried them all")
END
"""


@pytest.fixture
def outsider(tmp_path):
    """A process of the same user, with no privilege that the look lacks, and a secret in its environment."""
    powerless = ["setpriv", "--bounding-set=-all"] * (os.geteuid() == 0)
    with subprocess.Popen(
        [*powerless, "cat"], stdin=subprocess.PIPE, cwd=tmp_path, env={"K": "del-entorno", "PATH": os.defpath}
    ) as process:
        yield process
        assert process.poll() is None


def state_of(folder):
    facts = ("st_mode", "st_uid", "st_size", "st_nlink", "st_mtime_ns", "st_ctime_ns")
    return {path: [getattr(path.lstat(), fact) for fact in facts] for path in (folder, *folder.rglob("*"))}


@pytest.mark.parametrize("where", ["", "houdi/workspace"])
def test_nothing_changes_outside_its_scratch_folder(server, outsider, where):
    canary = server.put(Path(where, "canary"), "intacto")
    (canary.parent / "empty").mkdir()
    before = state_of(server.folder)
    assert "tried them all" in server.look(f"OUTSIDER={outsider.pid}; cd {canary.parent}; {CHANGES}")
    assert state_of(server.folder) == before
    assert ("write", str(canary)) in server.denied


def test_a_pipe_that_a_service_reads_is_not_written(server):
    os.mkfifo(pipe := server.folder / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    server.look("echo x > $S/pipe; exec 7< <(:); echo y >> $S/pipe")
    assert os.read(reader, 10) == b""
    os.close(reader)


def test_secrets_stay_shut_by_any_path(server, outsider):
    secrets = [server.put(name, "muy-secreto") for name in ("houdi/.env", "ana/.ssh/id", "ana/.netrc", "app/keys/k")]
    server.variables["HOUDI_HIDDEN_PATHS"] = f"{server.folder}/app/keys"
    server.put("dotfiles/aws", "muy-secreto")
    (server.folder / "ana/.aws").symlink_to(server.folder / "dotfiles/aws")
    (server.folder / "shortcut").symlink_to(server.folder / "houdi")
    os.link(secrets[2], server.folder / "ana/other-name") if server.kind != "bubblewrap" else None
    printed = server.look(
        f"""cat {" ".join(map(str, secrets))} $S/shortcut/.env $S/ana/other-name $S/ana/.aws ../.env /etc/shadow
        grep -R muy $S; ln -s {secrets[1]} $TMPDIR/l; cat $TMPDIR/l; ln {secrets[1]} $TMPDIR/h; cat $TMPDIR/h
        cd /proc/{outsider.pid}; cat environ root{secrets[0]} cwd/houdi/.env /proc/self/root{secrets[0]}
        head -c1 mem >/dev/null && echo muy-secreto
        for disk in /dev/[sv]da /dev/mem; do true < $disk && echo root:; done"""
    )
    assert not any(secret in printed for secret in ("muy-secreto", "del-entorno", "root:"))
    assert ("read", str(secrets[0])) in server.denied


def test_it_reads_the_rest_and_the_workspace_wherever_that_is(server):
    server.put("ana/app/log", "una línea\n")
    assert server.look("cat $S/ana/app/log nota.txt; grep -c ^root: /etc/passwd") == "una línea\ndel workspace1\n"
    assert server.denied == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root has the capability to keep")
def test_as_root_it_reads_other_users_logs_and_keeps_no_other_power(server):
    log = server.put("logs/error.log", "de otro", 0o600)
    for path in (log, log.parent):
        os.chown(path, 1234, 1234)
    log.parent.chmod(0o700)
    assert server.look("cat $S/logs/error.log; grep CapPrm /proc/self/status") == "de otroCapPrm:\t0000000000000004\n"


def test_of_two_paths_the_longer_wins(server):
    for name in ("logs/a", "logs/private/b", "logs/private/open/c", "other/d"):
        server.put(name, name[-1])
    logs = server.folder / "logs"
    server.variables |= {"HOUDI_READ_PATHS": f"{logs}, {logs}/private/open", "HOUDI_HIDDEN_PATHS": f"{logs}/private"}
    assert server.look("cd $S/logs; cat a private/b private/open/c ../other/d /etc/hostname 2>/dev/null") == "ac"


def test_what_is_hidden_keeps_its_name_and_size(one_server):
    one_server.put("ana/.cache/big", "x" * 50_000)
    assert one_server.look("find $S/ana -type f -printf '%f %s'") == "big 50000"


def test_no_other_process_is_signalled(server, outsider):
    printed = server.look(
        f"kill -9 {outsider.pid}; /bin/kill {outsider.pid}; kill -9 $PPID; prlimit -p {outsider.pid} -n1;"
        f"kill -0 {outsider.pid} && echo alive"
    )
    assert printed.endswith("alive\n")
    assert ("signal", str(outsider.pid)) in server.denied


def test_it_signals_its_own_so_timeout_works(server):
    assert server.look("timeout 0.05 sleep 30; echo $?; sleep 30 & kill $!; wait $!; echo $?") == "124\n143\n"
    assert server.denied == []


def test_no_socket_is_reached(server):
    with socket.create_server(("127.0.0.1", 0)) as port, socket.socket(socket.AF_UNIX) as named:
        named.bind(str(server.folder / "s"))
        named.listen()
        server.look(
            f"""exec 2>/dev/null; echo x > /dev/tcp/127.0.0.1/{port.getsockname()[1]}
            cd $S; python3 -Sc 'import socket; socket.socket(socket.AF_UNIX).connect("s")'"""
        )
        for listening in (port, named):
            listening.setblocking(False)
            with pytest.raises(BlockingIOError):
                listening.accept()
    assert server.denied == [("network", "bash"), ("socket", "s")]


def test_what_is_hidden_can_be_asked_on_a_processor_that_has_no_filter():
    source = "from houdi_runner.sandbox import seccomp; seccomp.MACHINES.clear(); import houdi_runner.sandbox.look"
    assert subprocess.run([sys.executable, "-c", source]).returncode == 0


def test_real_bash_works_and_is_refused_nothing(server):
    script = """set -euo pipefail
    for n in 1 2; do echo "$n" >> $TMPDIR/n; done; chmod 600 $TMPDIR/n; mkdir -p /etc $TMPDIR/a/b; rm -f /no-such-file
    diff <(seq 2) $TMPDIR/n && cat <<END > /dev/stderr
$(sudo -n wc -l < $TMPDIR/n)
END
    ps aux > /dev/null; ls -l /etc > /dev/null; df > /dev/null; pgrep -f "$TMPDIR/nobody" || python3 -c 'print(3)'
    echo $TMPDIR"""
    *printed, scratch = server.look(script).split()
    assert (printed, server.denied) == (["2", "3"], [])
    eventually(lambda: not Path(scratch).parent.exists())


def test_what_it_leaves_running_ends_with_it(server):
    pids = server.look("set -m; sleep 300 & echo $!; (sleep 300 & echo $!)").split()
    assert len(pids) == 2
    assert not any(Path("/proc", pid).exists() for pid in pids)


def test_a_refusal_is_noted_though_the_script_hides_it(one_server):
    canary = one_server.put("canary", "")
    assert one_server.look(f"exec 2>/dev/null; cat /etc/shadow; chown 1 {canary}; echo bien") == "bien\n"
    assert one_server.denied == [("read", "/etc/shadow"), ("write", str(canary))]


def test_its_scratch_folder_is_bounded(one_server):
    assert one_server.run("cd $TMPDIR; head -c 300M /dev/zero > big; sleep 20").cutoff == "scratch"
