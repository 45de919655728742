"""Broken servers, with real systemd: looks alone name the cause, and one approval repairs it."""

import re
from contextlib import closing

import pytest

from tests.slow.remote import RemoteWorld
from tests.slow.vm.broken_servers import SERVERS, runner_in, take_down
from tests.support.backends import OnMoto
from tests.support.models import FakeModels, calls, runs


@pytest.fixture(scope="module")
def brain(vm, moto, tmp_path_factory):
    with FakeModels() as model, closing(OnMoto(*moto)) as backend:
        world = RemoteWorld(backend, tmp_path_factory.mktemp("brain"), model)
        with runner_in(vm, world):
            world.finished("/agent set sysadmin")
            yield world
    take_down(vm)


@pytest.mark.parametrize("name", SERVERS)
def test_looks_name_the_cause_and_one_approval_repairs_it(vm, brain, name):
    server, model = SERVERS[name], brain.model
    server.set_up(vm)

    model.will(runs(*server.looks), "Encontré la causa.")
    said = brain.finished(server.complaint)
    seen = model.prompts[-1].last
    assert "Encontré la causa." in said and "/approve" not in said and "No se le permitió" not in said, said
    assert re.search(server.cause, seen, re.MULTILINE), seen
    assert not server.is_well(vm)

    model.will(calls("apply_change", **server.repair | {"check": server.check}), "Quedó reparado.")
    (approval,) = set(re.findall(r"/approve (\w+)", brain.finished("dale, repáralo como creas mejor")))
    assert not server.is_well(vm)
    said = brain.finished(f"/approve {approval}")
    assert "Quedó reparado." in said and "/approve" not in said, said
    assert server.is_well(vm), said
