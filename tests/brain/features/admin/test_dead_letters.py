import re

import pytest

from houdi import app
from houdi.chats import clock
from houdi.chats.events import Packed
from houdi.chats.transaction import ChatTransaction, Wake, due_order, timer_partition
from houdi.turn import advance
from houdi.turn.worker import work
from houdi_common.limits.faults import OUTAGE_SECONDS
from houdi_common.ports import INBOX, Key, Put, Unavailable
from tests.support.gmail import FakeGmail


def code_in(heard):
    return re.search(r"con el código (\w+)", heard.text)[1]


def breaking(patch, action, error):
    def explode(ctx, args):
        raise error

    patch.setattr(app.indexed_catalog().actions[action], "run", explode)


def buried(world, text, action="help.domains", **options):
    with pytest.MonkeyPatch.context() as patch:
        breaking(patch, action, RuntimeError("texto privado"))
        return code_in(world.send(text, **options))


@pytest.mark.both_backends
def test_an_admin_lists_and_replays_a_dead_letter_once(world):
    code = buried(world, "/domains", chat=2)
    listed = world.send("/deadletters")
    assert code in listed and "RuntimeError" in listed
    assert "texto privado" not in listed and "/domains" not in listed

    assert f"Reintento `{code}`" in world.send("/deadletters replay 1")
    assert world.heard(2).replies == world.send("/domains").replies
    assert "quizá ya se reintentó" in world.send(f"/deadletters replay {code.lower()}")
    assert world.heard(2).replies == []
    assert "No hay mensajes apartados" in world.send("/deadletters")


def test_a_replay_does_not_send_again_a_mail_that_had_left(world):
    def explode_once_sent(ctx, end=advance.end):
        if gmail.sent:
            raise RuntimeError
        end(ctx)

    with FakeGmail() as gmail:
        world.configure(**gmail.variables())
        approval = world.send('/gmail send ana@empresa.com "Hola" "Texto"').approval
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(advance, "end", explode_once_sent)
            told = world.send(f"/approve {approval}")
        assert "pudo haber salido" in told
        assert "Correo enviado" in world.send(f"/deadletters replay {code_in(told)}")
        assert len(gmail.sent) == 1


def test_a_replay_does_not_outlive_its_approval(world):
    code = buried(world, f"/approve {world.send('/exec echo a > a.txt').approval}", "shell.run")
    world.wait(86_400)
    assert "aprobación ya venció" in world.send(f"/deadletters replay {code}")
    assert "Descarté" in world.send(f"/deadletters del {code}")
    assert not (world.workspace / "a.txt").exists()
    assert not [item for item in world.ports.store.export() if item.key.partition.startswith(("turn#", "dead-events"))]


def test_a_replay_does_not_outlive_the_record_of_its_effects(world):
    code = buried(world, "/domains")
    world.wait(13.5 * 86_400)
    assert "tan antiguo" in world.send(f"/deadletters replay {code}")


def test_forgetting_reaches_dead_letters(world):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(advance, "understand", None)
        kept, gone = code_in(world.send("tengo un gato")), code_in(world.send("vivo en Quilpué"))
    world.send("/forget Quilpué")
    listed = world.send("/deadletters")
    assert kept in listed and gone not in listed


def test_the_owner_hears_of_background_work_that_failed(world):
    world.configure(TELEGRAM_ALLOWED_USER_IDS="")
    changes = ChatTransaction(world.services)
    changes.post("system:index", Packed(kind="from-a-later-release", body={}))
    changes.commit()
    world.settle()
    assert "Una tarea de fondo falló" in world.heard()


@pytest.mark.parametrize(("seconds", "outcome"), [(0, "Houdi"), (OUTAGE_SECONDS, "error interno")])
def test_an_outage_buries_nothing_unless_it_never_ends(world, seconds, outcome):
    def unavailable(ctx):
        raise Unavailable

    world.post("/version")
    world.now += seconds
    lease = world.ports.queue(INBOX).receive()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(advance, "understand", unavailable)
        for receives in (1, 2, 3, 4):
            with pytest.raises(Unavailable):
                work(world.services, Wake.loads(lease.body), receives=receives)
    work(world.services, Wake.loads(lease.body), receives=5)
    assert outcome in world.heard()


def test_a_timer_that_cannot_be_read_holds_up_no_other(world):
    world.send("/task add en 10 minutos | sacar el pan")
    shards = range(clock.TIMER_SHARDS)
    world.ports.store.commit([Put(Key(timer_partition(n), due_order(world.now)), {"v": 99}) for n in shards])
    assert "Recordatorio: sacar el pan" in world.wait(600)
