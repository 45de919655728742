import re
import secrets

import psutil
import pytest

from houdi_common.jobs import NUDGE
from houdi_common.ports import RESULTS, jobs_queue
from tests.support.models import runs
from tests.support.waiting import eventually


@pytest.fixture
def nap():
    """A duration that marks this test's own processes."""
    return f"50.{secrets.randbelow(10**9)}"


def sleepers(nap):
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", nap]]


def start(world, text, nap, count=1, **options):
    world.send(text, wait_for_jobs=False, **options)
    eventually(lambda: len(sleepers(nap)) == count)
    world.drain(RESULTS)


def test_a_long_job_reports_leaves_the_chat_free_and_delivers(world):
    world.send(
        '/exec awk \'BEGIN { while (system("test -e listo")) system("sleep 0.02"); print "terminé" }\'',
        wait_for_jobs=False,
    )
    eventually(lambda: "en ejecución" in world.send("/task running", wait_for_jobs=False))
    assert "sigue en ejecución" in world.wait(16, wait_for_jobs=False)
    assert world.wait(30, wait_for_jobs=False).replies == []

    (world.workspace / "listo").touch()
    assert "\nterminé\n" in world.wait(0)
    assert "No hay trabajos" in world.send("/task running")


def test_kill_ends_one_job_and_the_model_is_not_asked_to_go_on(world, nap):
    world.model.will(runs(f"sleep {nap} | sleep {nap}"))
    start(world, "/shell espera", nap, 2)
    job = re.search(r"/kill (\w+)", world.send("/task running", chat=2, wait_for_jobs=False).text)[1]

    world.send(f"/kill {job}", chat=2)

    assert "Detuve el trabajo, como pediste" in world.heard()
    assert sleepers(nap) == []
    assert "No hay un trabajo" in world.send(f"/kill {job}")


def test_stop_ends_the_chats_job_and_the_runner_confirms(world, nap):
    start(world, f"/exec sleep {nap}", nap)
    asked, confirmed = world.send("/stop").replies
    assert "Pedí detener" in asked
    assert "Detuve el trabajo" in confirmed
    assert sleepers(nap) == []


def test_panic_ends_every_tree_voids_approvals_and_blocks_changes(world, nap):
    approval = world.send("/exec touch a", chat=3).approval
    world.send("/agent set admin", chat=2)
    world.send(f"/exec sh -c 'trap \"\" TERM; setsid sleep {nap} & sleep {nap}'", chat=2)
    start(world, "sí", nap, 2, chat=2)

    assert "pánico activado" in world.send("/panic on")

    assert sleepers(nap) == []
    assert "modo pánico" in world.heard(2)
    for text in ("/exec ls", "/mkfile b.txt", "/workspace rm x", "/undo", "/agent set admin"):
        assert "El modo pánico está activo" in world.send(text)
    assert "vacío" in world.send("/workspace")
    world.send("/panic off")
    assert "anulada por el modo pánico" in world.send(f"/approve {approval}", chat=3)
    assert "$ echo ok" in world.send("/exec echo ok")
    assert list(world.workspace.iterdir()) == []


def test_a_job_queued_before_a_panic_never_runs_on_a_runner_that_comes_back(world):
    world.stop_runner()
    world.send("/mkfile a.txt")
    world.send("/panic on")
    world.send("/panic off")
    world.start_runner()
    assert "No llegó a ejecutarse" in world.wait(1)
    assert list(world.workspace.iterdir()) == []


def test_a_stop_is_found_even_if_its_nudge_is_lost(world, nap):
    start(world, f"/exec sleep {nap}", nap)
    world.post("/panic on")
    world.drain("inbox.fifo")
    jobs = world.ports.queue(jobs_queue("principal"))
    lease = jobs.receive()
    assert lease.body == NUDGE
    jobs.delete(lease)

    world.runner.look_for_stops()
    assert "Detuve el trabajo por el modo pánico" in world.wait(0)


def test_a_job_for_an_offline_runner_says_so_at_once_and_expires(world):
    world.stop_runner()
    world.now += 301
    assert "desconectado" in world.send("/status")
    heard = world.send("/mkfile a.txt")
    assert "está desconectado" in heard
    assert heard.status == "running"

    assert "venció sin ejecutarse" in world.wait(400)
    world.start_runner()
    world.wait(1)
    assert list(world.workspace.iterdir()) == []


def test_a_job_waits_for_a_runner_that_comes_back_in_time(world):
    world.stop_runner()
    world.now += 301
    world.send("/mkfile a.txt")
    world.now += 60
    world.start_runner()
    assert "Creé `a.txt`" in world.wait(0)


def test_a_runner_that_falls_silent_mid_job_leaves_the_outcome_unknown_until_it_speaks(world):
    world.post("/exec echo al-fin")
    world.drain("inbox.fifo")
    world.runner.poll(0)
    eventually(lambda: not world.runner.is_busy)
    world.stop_runner()
    results = world.ports.queue(RESULTS)
    started, ended = results.receive(), results.receive()
    results.release(started)
    world.drain(RESULTS)

    assert "Perdí contacto" in world.wait(400)
    assert "el resultado es desconocido" in world.wait(7200)
    results.release(ended)
    assert re.search("(?s)Llegó tarde.*\nal-fin\n", world.wait(0).text)


def test_reboot_is_off_by_default_needs_admin_and_an_approval_and_reports_the_return(world, tmp_path):
    assert "ENABLE_REBOOT_COMMAND" in world.send("/reboot")
    world.configure(ENABLE_REBOOT_COMMAND="true", REBOOT_COMMAND=f"touch {tmp_path}/reiniciado")
    assert "/agent set admin" in world.send("/reboot")
    world.send("/agent set admin")
    world.send("/safe on")
    assert "modo seguro" in world.send("/reboot")
    world.send("/safe off")

    world.send("/reboot")
    assert "El runner de este equipo no permite" in world.send("sí")
    world.start_runner()
    assert world.send("/reboot").status == "waiting"
    assert not (tmp_path / "reiniciado").exists()
    assert "Te aviso cuando vuelva" in world.send("sí")
    assert (tmp_path / "reiniciado").exists()
    assert "espero que el equipo vuelva" in world.send("/reboot status")

    world.now += 45
    world.start_runner()
    assert "volvió, 45 s después" in world.wait(0)
    assert world.wait(1000).replies == []


def test_a_job_that_a_runner_which_has_just_died_does_not_take_is_reported(world):
    world.stop_runner()
    world.send("/exec ls")
    assert "aún no toma el trabajo" in world.wait(16)
    assert world.wait(60).replies == []
