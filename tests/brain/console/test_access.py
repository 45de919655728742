"""Who gets in, and what every route answers to whom."""

import re
import subprocess
import sys

import pytest

from houdi.base.transaction import Transaction
from houdi.chats.feed import ASSISTANTS_NUMBER
from houdi.console import site
from houdi.console.actions import SIGN_IN
from houdi.roster.people import Admission, Role, admission_key
from houdi_common.limits import console as limits
from houdi_common.ports import INBOX, Unavailable
from tests.support.console import HOST, Browser, link_in
from tests.support.memory import MEMBER_ID, admit_member, say_in_group
from tests.support.telegram import FakeTelegram
from tests.support.world import OWNER_ID

# Written out, so that a new route fails here until someone has decided who may use it.
FOR_MEMBERS = {
    "GET": [
        "",
        "/sessions",
        "/approvals/{turn}/files/{number:int}",
        "/chat",
        "/chat/files/{sequence:int}-{reply:int}/{number:int}",
        "/hosts",
        "/hosts/{name}",
        "/watches",
        "/watches/{id_}",
        "/incidents",
        "/incidents/{id_}",
        "/reminders",
        "/routines",
        "/memory",
        "/memory/files/{name}",
        "/audit",
        "/audit/export",
    ],
    "POST": [
        "/leave",
        "/sessions/revoke",
        "/sessions/zone",
        "/approvals/approve",
        "/approvals/deny",
        "/jobs/kill",
        "/chat",
        "/chat/uploads/{upload}/{number:int}",
        "/reminders",
        "/watches",
        "/watches/{id_}/{verb}",
        "/incidents/silence",
        "/incidents/{id_}/seen",
        "/incidents/{id_}/mute",
        "/reminders/{task}/edit",
        "/reminders/{task}/{verb}",
        "/routines",
        "/routines/{verb}",
        "/memory",
        "/memory/notes/{note}",
        "/memory/forget",
        "/memory/files/{name}",
    ],
}
FOR_ADMINS = {
    "GET": ["/changes", "/changes/{second:int}/{id_}", "/panic", "/spending", "/people", "/system"],
    "POST": [
        "/panic",
        "/hosts/{name}/mute",
        "/hosts/{name}/checkup",
        "/changes/{second:int}/{id_}/undo",
        "/spending",
        "/people/invite",
        "/people/revoke",
        "/system/doctor",
        "/system/tools",
    ],
}


def routes(*tables):
    return [(method, f"/console{path}") for table in tables for method, paths in table.items() for path in paths]


def filled(path):
    return re.sub(r"\{.*?\}", "1", path.replace("hosts/{name}", "hosts/principal").replace("{name}", "USER.md"))


def ask(browser, method, path, token="", **headers):
    form = {"content_type": "application/x-www-form-urlencoded"}
    return browser.request(method, filled(path), f"token={token}".encode() * (method == "POST"), **form, **headers)


def test_every_route_is_listed():
    declared = {(method, route.path) for page in site.PAGES for route in page.router.routes for method in route.methods}
    open_to_all = {(method, SIGN_IN + "{secret}") for method in ("GET", "HEAD", "POST")}
    assert declared == {*routes(FOR_MEMBERS, FOR_ADMINS), *open_to_all}


@pytest.mark.both_backends
def test_every_route_refuses_whoever_it_should(world, owner, member):
    stranger, tokens = Browser(world), {owner: owner.token, member: member.token}
    before = world.ports.store.query("chat#console:owner/forms")
    for method, path in [*routes(FOR_MEMBERS, FOR_ADMINS), ("GET", "/console/nada"), ("HEAD", "/console")]:
        assert ask(stranger, method, path).status == 401, path
        assert ask(owner, method, path, tokens[owner], host="rebound.example:3210").status == 403, path
    for method, path in routes(FOR_MEMBERS, FOR_ADMINS):
        if method == "POST":
            assert ask(owner, method, path, tokens[member]).status == 403, path
            assert ask(owner, method, path, tokens[owner], origin="https://otro.example").status == 403, path
    for method, path in routes(FOR_ADMINS):
        assert ask(member, method, path, tokens[member]).status == 403, path
    assert world.ports.store.query("chat#console:owner/forms") == before and not world.drain(INBOX)


@pytest.mark.both_backends
def test_every_page_opens_for_whoever_it_should(owner, member):
    for browser, tables in ((owner, (FOR_MEMBERS, FOR_ADMINS)), (member, (FOR_MEMBERS,))):
        pages = [
            filled(path)
            for method, path in routes(*tables)
            if method == "GET" and not re.search("{(id_|seq|turn)", path)
        ]
        linked = set(browser.get("/console").links("/console"))
        assert {path for path in pages if path.count("/") == 2} <= linked <= set(pages)
        for path in pages:
            page = browser.get(path)
            assert page.status == 200, page
            assert "default-src 'none'" in page.headers["content-security-policy"]
            assert (page.headers["cache-control"], page.headers["x-frame-options"]) == ("no-store", "DENY")
            assert not re.search(rb"(?:src|href|action)=\"(?![/#])|\sstyle=|\son\w+=", page.body)


@pytest.mark.both_backends
def test_a_link_works_once_and_a_preview_does_not_spend_it(world):
    link, browser = link_in(world.send("/console").text), Browser(world)
    assert [Browser(world).request(method, link).status for method in ("GET", "HEAD", "GET")] == [200] * 3
    assert browser.post(link, {}, origin="https://otro.example").status == 403
    signed = browser.request("POST", link, origin=f"http://{HOST}")
    assert (signed.status, signed.headers["location"]) == (303, "/console")
    assert re.search("HttpOnly; Max-Age=86400; Path=/console; SameSite=lax$", signed.headers["set-cookie"])
    assert "Todo en orden" in browser.get("/console")
    assert "ya se usó o venció" in Browser(world).post(link, {})
    stored = str(list(world.ports.store.export()))
    assert browser.cookie.partition("=")[2] not in stored and "console.sign_in" in stored


def test_links_and_sessions_expire(world, owner):
    link = link_in(world.send("/console").text)
    world.now += limits.LINK_SECONDS + 1
    assert Browser(world).post(link, {}).status == 403 and owner.get("/console").status == 200
    world.now += 86_400
    assert owner.get("/console").status == 401 and "Tu sesión terminó" in owner.page


def test_what_was_typed_survives_a_session_that_ended(world, owner):
    owner.get("/console/reminders")
    world.now += 86_401
    assert "renovar el dominio" in owner.press("Agregar", title="renovar el dominio", when="mañana")


def test_sessions_are_listed_and_revoked(world, owner, member):
    listed = re.findall(r"`(\w{4})`: Navegador, de `(\S+)`", world.send("/console sessions").text)
    ids = {account: id_ for id_, account in listed}
    assert len(re.findall("Navegador", world.send("/console sessions", user=MEMBER_ID, chat=2).text)) == 1
    assert "No hay sesiones" in world.send(f"/console revoke {ids['cli:owner']}", user=MEMBER_ID, chat=2)
    owner.get("/console/sessions")
    assert "Cerré la sesión" in owner.press("Cerrar") and member.get("/console").status == 401
    cookie = owner.cookie
    assert owner.press("Salir").status == 401
    owner.cookie = cookie
    assert owner.get("/console").status == 401


def test_one_session_too_many_closes_the_oldest(world, owner, monkeypatch):
    monkeypatch.setattr(limits, "SESSIONS_PER_PERSON", 2)
    others = []
    for _ in range(2):
        world.now += 1
        others.append(Browser(world).sign_in())
    assert [browser.get("/console").status for browser in (owner, *others)] == [401, 200, 200]
    assert "Cerré 2 sesiones" in world.send("/console revoke todas")


def test_a_session_ends_with_its_persons_access_and_does_not_come_back(world, member):
    link = link_in(world.send("/console", user=MEMBER_ID, chat=2).text)
    world.send(f"/users revoke {MEMBER_ID}")
    assert member.get("/console").status == 401 and Browser(world).post(link, {}).status == 403
    records, account = Transaction(world.ports.store), f"telegram:{MEMBER_ID}"
    records.put(admission_key(account), Admission(account=account, role=Role.MEMBER, since=world.now + 1))
    records.commit()
    assert member.get("/console").status == 401


def test_a_link_is_given_only_in_private_and_to_members(world):
    admit_member(world)
    assert "por privado" in say_in_group(world, MEMBER_ID, "/console")
    world.configure(TELEGRAM_ALLOWED_USER_IDS=f"{OWNER_ID},*")
    assert "hace falta ser miembro" in world.send("/console", user=777, chat=3)
    world.send("/task add en 1 minuto | /console")
    assert "/console/enter" not in world.wait(61)
    assert "Otro asistente no puede" in world.send("/console", chat=ASSISTANTS_NUMBER)
    world.send("/panic on")
    assert "solo funciona en el equipo" in world.send("dame el enlace de la consola")


def test_behind_a_public_address(world):
    world.configure(HOUDI_PUBLIC_URL="https://houdi.example")
    with FakeTelegram() as telegram:
        (message,) = telegram.attach(world).say("/console")
    assert "https://houdi.example/console/enter/" in message.text and "solo funciona" not in message.text
    browser = Browser(world)
    signed = browser.request("POST", link_in(message.text), origin="https://houdi.example")  # A proxy changed `Host`.
    assert signed.headers["set-cookie"].endswith("; Secure")
    hosts = ("houdi.example", "a1b2.execute-api.us-east-1.amazonaws.com", "houdi.example.otro.example")
    assert [browser.request("GET", "/console", host=host).status for host in hosts] == [200, 200, 403]
    assert browser.request("POST", "/console/leave", origin="null").status == 403


def test_it_can_be_switched_off(world, owner):
    world.configure(HOUDI_CONSOLE_ENABLED="false")
    assert owner.get("/console").status == 404 and "desactivada" in world.send("/console")


def test_a_form_that_is_too_large_or_a_store_that_is_down_gets_a_page(world, owner, monkeypatch):
    assert owner.post("/console/memory", {"text": "a" * limits.FORM_BYTES}).status == 413
    owner.get("/console/memory")

    def down(*_, **__):
        raise Unavailable("disk full")

    monkeypatch.setattr(world.ports.store, "commit", down)
    page = owner.press("Anotar", text="el router está en el altillo")
    assert page.status == 503 and "houdi doctor" in page and "el router está en el altillo" in page


def test_the_webhook_and_the_brain_load_no_page():
    script = (
        "import sys; from houdi_functions import api, webhook; from houdi import app; "
        "api.create_app(None); print(*sys.modules); app.catalog(); print(*sys.modules)"
    )
    webhook, brain = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert "houdi.console" not in webhook and "houdi.console.feature" in brain
    assert "houdi.console.site" not in brain and "jinja2" not in brain
