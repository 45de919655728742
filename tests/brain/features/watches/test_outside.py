"""Addresses that the guard admits are checked by the brain. Here those are loopback servers that the owner lists."""

from contextlib import ExitStack

import pytest

from houdi.features.watches import outside
from houdi.net import guard
from houdi_common.watching.checks import Reading
from tests.support.watching import Site, call, checks, only, path_in


@pytest.fixture
def public(world, site):
    world.configure(WEB_ALLOWED_PRIVATE_HOSTS=site.address, TELEGRAM_ALLOWED_USER_IDS="")
    assert "cada 3 min desde fuera" in world.send(f"/watch add http {site.url}")
    return site


@pytest.mark.both_backends
def test_it_goes_on_with_the_host_dead(world, public):
    world.send("/host mute principal")
    world.stop_runner()
    assert checks(world, 400) == []
    public.stop()
    alert = only(checks(world, 180))
    assert public.url in alert and "`principal` tampoco me contesta" in alert
    public.start()
    assert public.url in only(checks(world, 5))
    world.send("/watch del 1")
    seen = public.requests
    assert (checks(world, 180), public.requests) == ([], seen)


def test_up_from_inside_and_down_from_outside(world, public, monkeypatch):
    monkeypatch.setattr(outside, "read", lambda *_: Reading(state="failing", detail="no respondió", unreachable=True))
    assert "Desde dentro funciona, y desde fuera no" in only(checks(world, 180))


def test_down_from_both(world, public):
    public.status = 500
    assert "también desde dentro" in only(checks(world, 180))


def test_the_guard_holds_at_every_check_and_every_redirect(world, public):
    with Site() as private:
        public.status, public.headers = 302, {"Location": private.url}
        assert (checks(world, 180), private.requests) == ([], 0)
    world.configure(WEB_ALLOWED_PRIVATE_HOSTS="")
    world.stop_runner()
    world.send("/host mute principal")
    seen = public.requests
    assert "dirección privada" in only(checks(world, 400))
    assert public.requests == seen


def test_a_dead_host_with_ten_watches_is_one_alert_and_one_recovery(world):
    with ExitStack() as stack:
        sites = [stack.enter_context(Site()) for _ in range(10)]
        world.configure(WEB_ALLOWED_PRIVATE_HOSTS=",".join(s.address for s in sites[:4]), TELEGRAM_ALLOWED_USER_IDS="")
        for site in sites:
            world.send(f"/watch add http {site.url}")
        world.stop_runner()
        for site in sites:
            site.stop()
        told = [reply for seconds in (180, 5, 5, 25, 100, 300) for reply in world.wait(seconds).replies]
        assert "tampoco me contesta" in only(told)
        assert world.send("/watch list").text.count("su equipo está desconectado") == 6

        for site in sites:
            site.start()
        world.start_runner()
        recovery = only(checks(world, 180))
        assert "el equipo `principal`" in recovery and sites[0].url in recovery


def test_when_everything_fails_the_checkers_own_network_is_suspected(world, site, monkeypatch):
    names = ["a.example", "b.example", "c.example"]
    world.configure(WEB_ALLOWED_PRIVATE_HOSTS=",".join(names))
    world.start_runner(HOUDI_SECURITY_PROFILE="moderated")
    monkeypatch.setattr(guard, "system_resolver", lambda *_: ["127.0.0.1"])
    for name in names:
        assert "desde fuera" in world.send(f"/watch add http http://{name}:{site.port}/")
    monkeypatch.setattr(guard, "system_resolver", lambda *_: [])
    assert "mi propia conexión" in only(checks(world, 180))


def test_rounds_and_heartbeats_go_on_after_the_clock_is_set_back(world, public):
    ping = path_in(world.send("/watch add latido copia cada 1 hora"))
    world.wait(365 * 86_400)
    call(world, ping)
    world.wait(-365 * 86_400)
    public.stop()
    assert public.url in only(checks(world, 180))
    assert "`copia` no llegó" in world.wait(5400)
