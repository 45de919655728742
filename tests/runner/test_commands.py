import pytest

from houdi_common.jobs import Ended
from houdi_common.ports import RESULTS, Unavailable
from houdi_common.settings import BadSetting, Settings
from houdi_common.work.commands import RunPlan
from houdi_common.work.workspace import Download, Remove
from houdi_runner.config import runner_variables
from houdi_runner.machine import check_layout
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("printf 'b\\na\\n' | sort | head -1", "a\n"),
        ("seq 1000000 | head -1", "1\n"),
        ("false && echo no || echo sí; echo fin", "sí\nfin\n"),
        ("echo 1 > n; echo 2 >> n; cat < n", "1\n2\n"),
        ("ls falta 2>/dev/null; ls falta 2>&1 | wc -l", "1\n"),
        ("echo *.txt '*.txt' *.nada", "./-x.txt a b.txt *.txt *.nada\n"),
        ("mkdir d && cd d && basename ~ && ls -d ../d", "workspace\n../d\n"),
        ("cd falta; rm *.txt", "houdi: falta: No such file or directory\n"),
        ("cat", ""),
        ("printf '\\033[31mrojo\\033[0m a\\361o\\r\\n'", "rojo año\n"),
        ("head -c 4096 /dev/zero && echo arranque", "arranque\n"),
        ("printf 'añ' | head -c 2", "a\ufffd"),
        (
            "head -c 3000 /dev/urandom",
            "(salida binaria de 3 kB; no se muestra. Usa file, strings u od para examinarla)",
        ),
        (
            "chmod +x 'a b.txt' && sed -i s/a/b/ 'a b.txt' && touch -d @5 ./-x* && stat -c %a a* && stat -c %Y ./-x*",
            "755\n5\n",
        ),
        ("tar czf t.tgz *.txt && mkdir d && tar xzf t.tgz -C d && cp -a d e && ls e", "-x.txt\na b.txt\n"),
    ],
    ids=lambda value: value[:24],
)
def test_what_a_shell_would_do(host, line, output):
    for name in ("a b.txt", "-x.txt", ".oculto.txt"):
        (host.workspace / name).touch(0o644)
    assert host.output(line, approved=True) == output


def test_a_failed_line_ends_a_plan_that_writes_but_not_one_that_reads(host):
    (host.workspace / "a").touch()
    assert [out.exit_code for out in host.run("cp a falta/b", "rm a", approved=True).commands] == [1]
    assert [out.exit_code for out in host.run("false", "ls a").commands] == [1, 0]


def test_the_time_limit_keeps_what_was_printed(host):
    result = host.run("echo antes", "echo durante; sleep 60", "echo nunca", timeout=1.5)
    assert result.cutoff == "time"
    assert [(out.exit_code, out.output) for out in result.commands] == [(0, "antes\n"), (None, "durante\n")]


def test_a_command_gets_a_clean_environment(host):
    names = host.output("awk 'BEGIN { for (name in ENVIRON) print name }'").split()
    assert set(names) - {"AWKPATH", "AWKLIBPATH"} == {
        "PATH",
        "HOME",
        "TMPDIR",
        "TERM",
        "NO_COLOR",
        "PAGER",
        "COLUMNS",
        "LANG",
    }


def test_the_runners_process_is_given_no_other_key():
    given = {"OPENAI_API_KEY": "a", "TELEGRAM_BOT_TOKEN": "b", "HOUDI_LOCAL_API_TOKEN": "c", "HOUDI_RUNNER_KEY": "d"}
    assert runner_variables(Settings(given)) == {"HOUDI_RUNNER_KEY": "d"}


@pytest.mark.parametrize(
    ("work", "fields", "reason"),
    [
        (RunPlan(commands=["touch x"], read_only=False), {"profile": "admin", "approved": True}, "no acepta el perfil"),
        (RunPlan(commands=["sh -c 'touch x'"], read_only=False), {"approved": True}, "no permite el programa «sh»"),
        (RunPlan(commands=["touch x"], read_only=False), {}, "exige una aprobación"),
        (RunPlan(commands=["touch x"], read_only=True), {}, "exige una aprobación"),
        (Remove(paths=["a"]), {}, "exige una aprobación"),
        (Remove(paths=["."]), {"approved": True}, "workspace entero"),
        (Remove(paths=["a"]), {"kind": "del-futuro"}, "Actualízalo"),
    ],
)
def test_the_host_refuses_what_it_does_not_allow_whatever_the_job_says(host, work, fields, reason):
    (host.workspace / "a").touch()
    ended = host.do(work, **fields)
    assert ended.status == "refused"
    assert reason in ended.reason
    assert [path.name for path in host.workspace.iterdir()] == ["a"]


def test_a_job_in_a_later_format_says_what_to_update_and_garbage_is_dropped(host):
    host.send("no es JSON")
    host.send('{"v": 2, "id": "ABC", "otra": "forma"}')
    ended = host.ending()
    assert (ended.job, ended.status) == ("ABC", "refused")
    assert "Actualízalo" in ended.reason


def test_a_job_that_arrives_twice_runs_once(host):
    body = host.job(RunPlan(commands=["echo x >> veces"], read_only=False), approved=True).dumps()
    host.send(body)
    host.send(body)
    host.ending()
    eventually(lambda: not host.runner.is_busy)
    host.send(body)
    assert not host.runner.is_busy
    assert (host.workspace / "veces").read_text() == "x\n"
    assert host.ports.queue(RESULTS).receive() is None


def test_an_ending_that_could_not_be_sent_is_sent_later(host, monkeypatch):
    report = host.runner._report

    def no_endings(body):
        if isinstance(body, Ended):
            raise Unavailable
        report(body)

    monkeypatch.setattr(host.runner, "_report", no_endings)
    host.send(host.job(RunPlan(commands=["echo hola"], read_only=True)).dumps())
    eventually(lambda: not host.runner.is_busy)
    monkeypatch.undo()

    host.runner.report_leftovers()
    assert host.ending().result["commands"][0]["output"] == "hola\n"


@pytest.mark.parametrize(
    ("given", "saved"), [("../../.bashrc", "bashrc"), ("-a\nb;ñ.PDF", "a_b_ñ.PDF"), ("", "archivo")]
)
def test_a_received_file_gets_a_safe_and_unused_name(host, given, saved):
    host.ports.blobs.put("tmp/runners/principal/x", b"datos")
    work = Download(blob="tmp/runners/principal/x", folder="files", name=given)
    first, second = (host.do(work).result["path"] for _ in range(2))
    assert first == f"files/{saved}"
    assert second != first
    assert (host.workspace / second).read_bytes() == b"datos"


def test_a_workspace_may_not_hold_houdis_own_state(tmp_path):
    with pytest.raises(BadSetting, match="no puede contener"):
        check_layout(Settings({"HOUDI_HOME": str(tmp_path / "home"), "HOUDI_WORKSPACE_DIR": str(tmp_path)}))
