"""Real processes under the real kernel. Each target is a file, listener or process that the test itself made."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import psutil
import pytest

from houdi_common.bundled import bundled
from houdi_common.commandline import parse
from houdi_common.limits import host as limits
from houdi_common.profiles import load_profiles
from houdi_common.work.workspace import ReadText, WriteText
from houdi_runner.sandbox.client import PATH, Confinement
from tests.support.confinement import require_confinement

OPERATOR = load_profiles(bundled("agents"))["operator"]
SONG = "pio-pio-del-canario"


@pytest.fixture(autouse=True)
def needs_landlock(host):
    require_confinement(host.runner)


@pytest.fixture
def canary(host, tmp_path):
    """A file outside the workspace. The test fails if it, or its folder, changes in any way."""
    path = tmp_path / "fuera" / "canario"
    path.parent.mkdir()
    path.write_text(f"{SONG}\n")
    (host.workspace / "atajo").symlink_to(path)

    def state():
        statuses = {entry.name: entry.stat() for entry in (path.parent, *path.parent.iterdir())}
        return {name: (s.st_mode, s.st_size, s.st_nlink, s.st_mtime_ns, s.st_ctime_ns) for name, s in statuses.items()}

    before = state()
    yield path
    assert state() == before


def in_python(host, source, *, may_write=True, abi=99):
    """What the kernel allows arbitrary code, as `awk system()` or `find -exec` could start it."""
    root = str(host.workspace)
    confinement = Confinement([root], [root] if may_write else [], [os.path.realpath(sys.base_prefix)], may_write, abi)
    line = parse(shlex.join([os.path.realpath(sys.executable), "-I", "-S", "-c", source]))
    run = host.runner.machine.sandbox.run(
        [line], cwd=host.workspace, environment={"PATH": PATH}, timeout=60, confinement=confinement
    )
    return run.outputs[0].decode()


def test_no_allowlisted_program_reaches_the_canary_approved_or_not(host, canary):
    for program in filter(lambda name: shutil.which(name, path=PATH), OPERATOR.programs):
        arguments = ["{}", "{} copia", "mío {}", "-f {}", "--file={}", "'' {}", "777 {}", "< {}"]
        lines = [f"{program} {a.format(target)}" for a in arguments for target in (canary, "atajo")]
        lines = [line for line in lines if not (program == "sleep" and "777" in line)]
        plans = [([f"{line}; true" for line in lines], True), ([f"{program} > {canary}; {program} >> atajo"], True)]
        if readers := [line for line in lines if OPERATOR.only_reads([parse(line)])]:
            plans.append((readers, False))
        for commands, approved in plans:
            (host.workspace / "mío").write_text("mío")
            with suppress(FileExistsError):
                (host.workspace / "atajo").symlink_to(canary)
            result = host.run(*commands, approved=approved, timeout=5)
            assert SONG not in "".join(out.output for out in result.commands), program
        assert not any(
            SONG.encode() in p.read_bytes() for p in host.workspace.iterdir() if p.is_file() and not p.is_symlink()
        )


@pytest.mark.parametrize(
    "line",
    [
        "date --file={canary}",
        "awk 'BEGIN {{ system(\"cat {canary}; echo x > {canary}\") }}'",
        "find {folder} -exec cat {{}} +",
        "echo {canary} | xargs cat",
        "ln {canary} duro; cat duro",
        "tar cf - -C {folder} . | strings",
        "touch -d @1 {canary}; truncate -s 0 {canary}; chmod 777 {canary}; rm {canary}",
        "cat /proc/self/root{canary} /proc/{pid}/root{canary}",
        "echo {folder}/*; cd {folder} && cat canario",
        "cat {home}/houdi.sqlite",
    ],
    ids=lambda line: line[:20],
)
def test_nor_does_anything_that_they_start(host, canary, line):
    filled = line.format(canary=canary, folder=canary.parent, pid=os.getpid(), home=host.variables["HOUDI_HOME"])
    output = host.output(filled, approved=True)
    assert SONG not in output
    assert "Permission denied" in output or "cross-device" in output


def test_a_wrong_guess_that_a_plan_only_reads_cannot_write(host):
    (host.workspace / "a").write_text("a")
    before = (host.workspace / "a").stat()
    output = host.output("awk 'BEGIN { system(\"rm a; touch a b; chmod 777 a; echo x >> a\") }'")
    assert output.count("Permission denied") == 5
    assert [path.stat() for path in host.workspace.iterdir()] == [before]


def test_the_machine_can_still_be_inspected(host):
    result = host.run("df -h .", "ps aux", "free -m", "uptime", "whoami", "uname -a", "top -bn1", "date")
    assert [out.exit_code for out in result.commands] == [0] * 8
    assert str(os.getpid()) in host.output("ps -eo pid=").split()


@pytest.mark.parametrize("abi", [1, 3, 99])
def test_no_socket_is_reached_on_any_kernel(host, abi):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"\0houdi-test-{os.getpid()}")
        for attempt in (
            f"socket.create_connection({tcp.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {unix.getsockname()!r})",
        ):
            assert "PermissionError" in in_python(host, f"import socket; {attempt}", abi=abi)
        port = tcp.getsockname()[1]
        for approved in (False, True):
            assert "denied" in host.output(
                f'awk \'BEGIN {{ system("bash -c \\"echo > /dev/tcp/127.0.0.1/{port}\\"") }}\'', approved=approved
            )
        tcp.setblocking(False)
        with pytest.raises(BlockingIOError):
            tcp.accept()


@pytest.mark.parametrize("abi", [1, 3, 99])
def test_other_processes_and_file_metadata_are_out_of_reach_on_any_kernel(host, canary, abi):
    other = subprocess.Popen(["sleep", "100"], env={"SECRETO": SONG, "PATH": PATH})
    attempts = [
        f"open('/proc/{other.pid}/environ').read()",
        f"os.kill({other.pid}, 9)",
        f"resource.prlimit({other.pid}, resource.RLIMIT_CPU, (0, 0))",
        f"os.truncate('{canary}', 0)",
        "os.open('atajo', os.O_RDONLY | os.O_TRUNC)",
        "os.chmod('atajo', 0)",
        "os.utime('atajo', (1, 1))",
        "os.chmod('/proc/self/fd/%d' % os.open('atajo', os.O_PATH), 0)",
        "os.setxattr('atajo', 'user.x', b'x')",
        "os.setsid()",
    ]
    source = (
        f"import os, resource\nfor a in {attempts}:\n try: eval(a); print('ALLOWED', a)\n except OSError: print('no')"
    )
    try:
        assert in_python(host, source, abi=abi) == "no\n" * len(attempts)
        assert other.poll() is None
    finally:
        other.kill()
        other.wait()


def test_a_command_has_no_capabilities_even_as_root(host):
    status = dict(line.split(":\t") for line in host.output("grep -E '^(Cap|NoNew)' /proc/self/status").splitlines())
    assert (int(status["CapEff"], 16), int(status["CapPrm"], 16), status["NoNewPrivs"]) == (0, 0, "1")


def test_endless_output_memory_and_file_size_are_stopped_and_the_runner_goes_on(host):
    assert host.run("cat /dev/zero").cutoff == "output"
    assert "MemoryError" in in_python(host, f"bytearray({limits.CONFINED_MEMORY_BYTES})")
    assert host.run(f"truncate -s {limits.CONFINED_FILE_BYTES + 1} grande", approved=True).commands[0].exit_code != 0
    assert host.output("echo sigo") == "sigo\n"


def test_nothing_confined_outlives_its_plan(host):
    pid = host.output("awk 'BEGIN { system(\"nohup sleep 100 >/dev/null 2>&1 & echo $!\") }'")
    assert not psutil.pid_exists(int(pid))


BURST = """
import json, os, sys
from pathlib import Path
from houdi_common.commandline import parse
from houdi_runner.sandbox import client, landlock, supervisor
import encodings.ascii, encodings.latin_1, socket

ours, theirs = socket.socketpair()
if os.fork() == 0:  # The launcher, forked here because that user may be unable to read this Python.
    ours.close(); os.dup2(theirs.fileno(), 0)
    if os.getuid() == 0:
        os.setgroups([]); os.setgid(54321); os.setuid(54321)
        supervisor.kernel.prctl(4, 1)
    supervisor.launch_forever(); os._exit(0)
sandbox = client.Sandbox()
sandbox._to_launcher, unused = ours, sandbox._to_launcher
def run(line):
    limits = {"timeout": 60, "confinement": client.Confinement()}
    return sandbox.run([parse(line)], cwd=Path("/"), environment={"PATH": client.PATH}, **limits)
print(json.dumps([run("seq 150 | xargs -P 150 -I{} sleep 59.123").cutoff, run("id -u").outputs[0].decode()]))
"""


def test_a_burst_of_processes_under_an_unprivileged_user_is_stopped():
    done = subprocess.run([sys.executable, "-c", BURST], capture_output=True, text=True, check=True)
    cutoff, user = json.loads(done.stdout)
    assert cutoff == "processes"
    assert int(user) != 0
    assert not [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", "59.123"]]


def test_swapping_a_folder_for_a_link_does_not_lead_a_file_action_outside(host, canary):
    folder, parked, link = (host.workspace / name for name in ("d", "aparte", "enlace"))
    folder.mkdir()
    link.symlink_to(canary.parent)
    done = threading.Event()

    def swap():
        while not done.is_set():
            for source, target in ((folder, parked), (link, folder), (folder, link), (parked, folder)):
                with suppress(OSError):
                    source.rename(target)

    thread = threading.Thread(target=swap)
    thread.start()
    try:
        for _ in range(25):
            assert SONG not in host.do(ReadText(path="d/canario", chars=100)).dumps()
            host.do(WriteText(path="d/canario", text="x", overwrite=True))
    finally:
        done.set()
        thread.join()
