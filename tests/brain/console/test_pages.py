"""A job on each page, done with forms alone."""

import csv
import io
import itertools
import json
import time

import pytest

from houdi.base.transaction import Transaction
from houdi.console import markup
from houdi.console.pages import audit, chat
from houdi.features.checkup.report import Checkup, Finding, keep
from houdi_common.limits import console as limits
from houdi_runner.changes import keeper
from tests.support.chats import text_of
from tests.support.console import Browser, link_in
from tests.support.fleet import add_host
from tests.support.memory import MEMBER_ID
from tests.support.models import calls, runs
from tests.support.plugins import Unruly, install
from tests.support.telegram import FakeTelegram
from tests.support.watching import checks
from tests.support.world import ADMIN_ID

HOSTILE = '<script>alert(1)</script><img src=x onerror="alert(2)">'


@pytest.fixture
def telegram(world):
    with FakeTelegram() as fake:
        yield fake.attach(world)


@pytest.mark.both_backends
def test_a_plan_asked_for_in_telegram_is_approved_once(world, telegram, owner):
    world.model.will(runs("echo hola >> nota.txt", explanation="Dejo un saludo."), "Quedó escrito.")
    telegram.say("/shell deja un saludo")
    page = owner.get("/console")
    assert all(text in page for text in ("Una cosa te necesita", "Dejo un saludo.", "Desde Telegram", "En principal"))
    form = owner.form("Aprobar")

    assert "Quedó escrito." in owner.post(*form) and "Todo en orden" in owner.page
    assert "Quedó escrito." in text_of(telegram.news())
    assert owner.post(*form).status == 409
    assert (world.workspace / "nota.txt").read_text() == "hola\n"
    assert "el dueño, por la consola" in owner.get("/console/audit?what=approved")


def test_rejecting_and_always_allowing(world, owner):
    world.send("/exec touch a.txt")
    owner.get("/console")
    assert "No hice nada" in owner.press("Rechazar") and not (world.workspace / "a.txt").exists()
    world.send("/exec touch a.txt")
    owner.get("/console")
    owner.press("Permitir siempre")
    assert not world.send("/exec touch a.txt").pending


def test_a_member_sees_and_touches_only_what_is_theirs(world, owner, member):
    for text in (
        "/task add mañana a las 9 | pagar membrillos",
        "/remember compro membrillos",
        "/exec touch membrillos",
    ):
        world.send(text)
    owner.get("/console/chat")
    owner.press("Enviar", text="/workspace write membrillos.txt secreto")
    owner.press("Enviar", text="/getfile membrillos.txt")
    (file,) = owner.page.links("/console/chat/files")
    owner.get("/console")
    approval = owner.form("Aprobar")
    owner.get("/console/reminders")
    deletion = owner.form("Sí, eliminar")

    for path in ("", "/chat", "/reminders", "/memory", "/memory?q=compro", "/audit", "/audit/export", "/sessions"):
        assert b"membrillos" not in member.get(f"/console{path}").body, path
    stolen = [member.post(action, fields | {"token": member.token}).status for action, fields in (approval, deletion)]
    assert stolen == [409, 404] and member.get(file).status == 404
    member.get("/console/routines")
    assert "solo los ejecuta un administrador" in member.press(
        "Revisar y guardar", name="x", commands="id", profile="admin"
    )
    assert "Guardar" not in member.get("/console/memory/files/SOUL.md")


def test_panic_voids_approvals_and_blocks_forms(world, owner):
    world.send("/exec touch a.txt")
    assert "¿Detenerlo todo?" in owner.get("/console/panic")
    page = owner.press("Activar el modo pánico")
    assert "Modo pánico activo" in page and "Aprobar" not in page
    owner.get("/console/memory")
    assert "modo pánico está activo" in owner.press("Anotar", text="algo") and owner.page.refused
    owner.get("/console/panic")
    assert "Modo pánico activo" not in owner.press("Desactivar el modo pánico")


def test_it_works_with_every_host_down(world, owner):
    world.stop_runner()
    world.wait(400)
    world.send("/exec uptime")
    page = owner.get("/console")
    assert all(text in page for text in ("0 de 1 equipo", "Desconectado", "En espera en principal"))
    assert "Pedí detener" in owner.press("Detener")
    owner.get("/console/hosts/principal")
    assert "Está silenciado" in owner.press("Silenciar") and "Silenciado." in owner.get("/console")


def test_a_change_is_read_whole_approved_confirmed_and_undone(world, owner, tmp_path, monkeypatch):
    monkeypatch.setattr(keeper, "has_systemd", lambda machine: False)  # No unit is installed on this machine.
    config = tmp_path / "app.conf"
    config.write_text("puerto 8080\n")
    longer = "".join(f"opción {number} {HOSTILE}\n" for number in range(60))
    files = [{"path": str(config), "content": f"puerto 8000\n{longer}"}]
    world.send("/agent set sysadmin")
    world.model.will(calls("apply_change", explanation="Corrijo el puerto.", files=files, confirm=True), "Quedó.")
    world.send("/shell corrige el puerto")
    assert "Todavía no cambié nada" in owner.get("/console/changes")
    page = owner.get("/console")
    assert page.html.xpath("//del/text()") == ["-puerto 8080"] * 2 and f"+opción 59 {HOSTILE}" in page

    assert "Cambio sin confirmar" in owner.press("Aprobar")
    assert "Cambios por revisar Corrijo el puerto." in Browser(world).sign_in(ADMIN_ID).get("/console")
    assert "Confírmalo" in owner.get(owner.get("/console/changes").links("/console/changes/")[0])
    owner.get("/console")
    assert "Todo en orden" in owner.press("Aprobar") and config.read_text().startswith("puerto 8000")
    (change,) = owner.get("/console/changes").links("/console/changes/")
    assert "Aplicado" in owner.get(change) and "+puerto 8000" in owner.page
    assert "Deshecho" in owner.press("Sí, deshacer") and config.read_text() == "puerto 8080\n"


def test_older_changes_are_a_link_away(world, owner, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_ROWS", 1)
    for name in ("uno", "dos"):
        world.now += 0.5004
        world.send(f"/workspace write {name}.txt hola")
    (older,) = owner.get("/console/changes").links("/console/changes?")
    assert "dos.txt" in owner.page and "uno.txt" in owner.get(older) and "dos.txt" not in owner.page


def test_a_check_up_is_of_the_pages_host_and_says_why_it_was_refused(world, owner, member):
    add_host(world, "casa", HOUDI_SECURITY_PROFILE="moderated")
    owner.get("/console/hosts/casa")
    assert "HOUDI_SECURITY_PROFILE" in owner.press("Revisar ahora") and "Revisión del equipo" not in owner.page
    records = Transaction(world.ports.store)
    finding = Finding(level="failure", topic="Discos", text="`/` al 99 %.")
    keep(records, "casa", Checkup(at=world.now + 1, findings=[finding]))
    records.commit()
    assert "✗ Discos: / al 99 %." in owner.get("/console/hosts/casa") and "HOUDI_SECURITY_PROFILE" not in owner.page
    assert "Discos" not in member.get("/console/hosts/casa")


def test_a_hosts_charts_leave_a_gap_where_it_was_silent(world, owner):
    world.wait(3 * 3600)
    page = owner.get("/console/hosts/principal?days=1")
    assert [line.count("M") for line in page.html.xpath("//path[@class='trace']/@d")] == [2, 2, 2]
    assert owner.get("/console/hosts/otro").status == 404


def test_a_reminder_is_added_changed_and_told_where_the_person_is(world, telegram):
    browser = Browser(world)
    browser.get(link_in(text_of(telegram.say("/console"))))
    browser.press("Entrar")
    assert "No tienes recordatorios" in browser.get("/console/reminders")

    refused = browser.press("Agregar", title=HOSTILE, when="ayer a las 3")
    assert refused.refused
    assert refused.html.xpath("//input[@name='title']/@value") == [HOSTILE] and not refused.html.xpath("//main//img")
    form = browser.form("Agregar", title="pagar | la luz", when="mañana a las 10")
    browser.post(*form)
    assert "Pendientes 1 pagar | la luz mañana, 10:00" in browser.post(*form)
    assert "pagar el gas hoy, 14:30" in browser.press("Guardar", title="pagar el gas", when="en 10 minutos")
    assert "En pausa" in browser.press("Pausar") and "En pausa" not in browser.press("Reanudar")
    assert telegram.news() == []
    assert "Recordatorio: pagar el gas" in text_of(telegram.wait(601))


def test_with_only_a_terminal_a_reminder_comes_to_the_consoles_chat(world):
    world.configure(TELEGRAM_ALLOWED_USER_IDS="")
    owner = Browser(world).sign_in()
    owner.get("/console/reminders")
    owner.press("Agregar", title="regar", when="en 5 minutos")
    world.wait(301)
    assert "Recordatorio: regar" in owner.get("/console/chat")


def test_a_watch_is_added_fails_is_muted_paused_and_deleted(world, telegram, owner, member):
    level = add_host(world, "casa") / "nivel"
    level.write_text("3")
    assert "No vigilas nada" in owner.get("/console/watches")
    assert owner.press("Probar y vigilar", kind="puerto", what="sin puerto").refused
    added = owner.press("Probar y vigilar", kind="", what='"cat nivel" pasa de 10', every="30 s", host="casa")
    assert "En casa, cada 30 s Normal" in added and "100 %" in added
    (watch,) = added.links("/console/watches/")

    checks(world, 30)
    level.write_text("11")
    checks(world, 30)
    assert "Alerta" in text_of(telegram.news()) and "Una cosa te necesita" in owner.get("/console")
    (incident,) = owner.page.links("/console/incidents/")
    assert "Abierto, visto" in owner.press("Ya lo vi") and "Se vio: 11." in owner.get(incident)
    assert [member.get(path).status for path in (watch, incident)] == [404, 404]
    assert "Todo en orden" in member.get("/console")
    checks(world, 30)
    assert "1 de los últimos 30 días" in owner.get(watch).html.xpath("//*[@role='img']/@aria-label")[0]
    assert "100 %" not in owner.page and "Ahora: 11" in owner.press("Revisar ahora")

    assert "En silencio hasta hoy, 16:22" in owner.press("Silenciar", length="2 horas")
    assert "En silencio" not in owner.press("Volver a avisar")
    assert "todas las alertas" in owner.press("Silenciar", length="1 hora")
    owner.get(watch)
    assert "Reanudar" in owner.press("Pausar") and "No vigilas nada" in owner.press("Sí, eliminar")


def test_times_are_in_the_persons_zone(world, owner):
    world.send("/task add hoy a las 18 | llamar")
    owner.get("/console/sessions")
    owner.press("Cambiar la zona", place="Madrid")
    assert "llamar hoy, 22:00" in owner.get("/console/reminders")


def test_a_year_is_added_to_a_date_and_not_to_tomorrow(world):
    world.now += 296 * 86_400  # The 31st of December.
    world.send("/task add mañana a las 9 | llamar")
    world.send("/task add el 4 de enero a las 9 | pagar")
    page = Browser(world).sign_in().get("/console/reminders")
    assert "llamar mañana, 09:00" in page and "pagar 4 ene 2028, 09:00" in page


def test_the_first_page_links_to_those_that_are_tabs_of_another(owner):
    assert {"/console/incidents", "/console/routines"} <= set(owner.get("/console").links("/console/"))


def test_a_routine_is_written_approved_run_changed_and_deleted(world, owner):
    owner.get("/console/routines")
    assert "curl" in owner.press("Revisar y guardar", name="marca", commands="curl x") and owner.page.refused
    assert "no volver a preguntar" in owner.press("Revisar y guardar", commands="echo a >> m.txt\r\necho b >> m.txt")
    assert "Guardé la rutina" in owner.press("Aprobar")
    owner.get("/console/routines")
    assert "terminó bien" in owner.press("Ejecutar ahora")
    assert "Listo, programé" in owner.press("Programar", when="cada 2 horas")
    owner.press("Guardar comandos", commands="echo c >> m.txt")
    owner.press("Aprobar")
    world.wait(7201)
    assert (world.workspace / "m.txt").read_text() == "a\nb\nc\n" and len(
        world.send("/allowed").text.split("rutina")
    ) == 2
    owner.get("/console/routines")
    assert "No tienes rutinas" in owner.press("Sí, eliminar")


def test_memory_is_read_searched_corrected_and_forgotten(world, owner):
    world.model.will("Anotado el viaje.")
    world.send("/ask en abril viajo a Valdivia")
    owner.get("/console/memory")
    owner.press("Anotar", text="mi perro Tango come a las 8")
    world.now += 1
    owner.press("Anotar", text="mi perro Tango")
    page = owner.press("Corregir", text="mi gata Milonga")
    assert "Notas 2" in page and "mi perro Tango come a las 8" in page and "Milonga" in world.send("/memory list")
    assert "Corregido" in world.send("/memory fix 1 mi gata Cumbia") and "Milonga" not in world.send("/memory list")

    assert "en abril viajo a Valdivia Lo dijiste tú" in owner.get("/console/memory?q=valdivia")
    assert "Olvidado" in owner.press("Sí, olvidar") and "No recuerdo nada" in owner.get("/console/memory?q=valdivia")
    owner.get("/console/memory/files/USER.md")
    stale = owner.form("Guardar", new="Vive en Lima")
    owner.press("Guardar", new="Se llama Inés\r\nVive en Ñuñoa")
    assert "Se llama Inés\nVive en Ñuñoa" in world.send("/memory view USER.md")
    assert owner.post(*stale).refused and "Vive en Lima" in owner.page


def test_chat_with_its_buttons_and_other_peoples_text(world, owner):
    (world.workspace / "registro.log").write_text(HOSTILE)
    assert "¿En qué te ayudo?" in owner.get("/console/chat")
    page = owner.press("Enviar", text="/exec cat registro.log")
    assert (
        "Tú: /exec cat registro.log" in page and HOSTILE in page and not page.html.xpath("//main//script|//main//img")
    )
    owner.press("Enviar", text="/exec touch *a*.txt")
    page = owner.press("Aprobar")
    assert "/exec touch *a*.txt" in page and not page.html.xpath("//button[.='Aprobar']")
    assert (world.workspace / "*a*.txt").exists()
    owner.press("Enviar", text="/remember la clave es zapallo")
    assert "zapallo" not in owner.press("Enviar", text="/forget zapallo")
    assert owner.press("Enviar", text="a" * 100_001).status == 422


def test_a_message_shows_before_it_is_answered_and_old_ones_are_a_link_away(world, owner, monkeypatch):
    monkeypatch.setattr(chat, "_ENTRIES", 1)
    owner.get("/console/chat")
    owner.press("Enviar", text="/version")
    action, fields = owner.form("Enviar", text="/hosts")
    with monkeypatch.context() as paused:
        paused.setattr(world, "settle", lambda: None)
        page = owner.post(action, fields)
    assert "Tú: /hosts" in page and "Trabajando…" in page and page.html.find(".//main").get("data-refresh") == "1"
    world.settle()
    (earlier,) = owner.get("/console/chat").links("/console/chat?until")
    assert "/version" not in owner.page and "/version" in owner.get(earlier)


@pytest.mark.both_backends
def test_files_go_both_ways(world, owner, monkeypatch):
    token, name = owner.token, "año <b>.html"
    for number, part in enumerate((b"<script>", b"\xff\x00")):
        sent = owner.request("POST", f"/console/chat/uploads/u1/{number}", part, x_token=token)
        assert sent.status == 204
    assert owner.request("POST", "/console/chat/uploads/u1/13", b"x", x_token=token).status == 413
    owner.get("/console/chat")
    files = [{"id": "u1", "name": name, "type": "text/html", "size": 10}]
    assert "Guardé" in owner.press("Enviar", files=json.dumps(files))
    (saved,) = (world.workspace / "files").rglob("*.html")
    assert saved.read_bytes() == b"<script>\xff\x00"
    assert "no llegó completo" in owner.press("Enviar", files=json.dumps([files[0] | {"size": 11}]))

    (link,) = owner.press("Enviar", text=f"/getfile {saved.relative_to(world.workspace)}").links("/console/chat/files")
    file = owner.get(link)
    assert file.body == saved.read_bytes() and file.headers["content-type"] == "application/octet-stream"
    assert file.headers["content-disposition"].startswith("attachment; filename*=UTF-8''a%C3%B1o")
    monkeypatch.setattr(limits, "TRANSFER_BYTES", 5)
    assert owner.get(link).status == {"sqlite": 200, "moto": 303}[world.backend.name]


def test_the_audit_is_searched_in_stretches_and_exported_as_text(world, owner, monkeypatch):
    world.send("/task add mañana a las 9 | pagar la PENSIÓN")
    for _ in range(25):
        world.send("/version")
    monkeypatch.setattr(limits, "AUDIT_STEPS_SEARCHED", 8)
    page, requests = owner.get("/console/audit?q=pension"), 1
    while "pagar la PENSIÓN" not in page:
        page, requests = owner.get(page.links("/console/audit?q=pension&before=")[0]), requests + 1
    assert requests > 1

    world.send("/exec =1+1")
    exported = owner.get("/console/audit/export")
    rows = list(csv.reader(io.StringIO(exported.body.decode("utf-8-sig"))))
    assert len(rows) == 1 + 29 and rows[-1][:2] == ["2027-03-10 14:20:00 -0300", "hecho"]
    monkeypatch.setattr(limits, "TRANSFER_BYTES", 500)
    cut = owner.get("/console/audit/export")
    assert "-parcial.csv" in cut.headers["content-disposition"] and "Hay más" in cut.body.decode().splitlines()[-1]


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1"])
def test_no_cell_is_a_formula(cell):
    assert next(csv.reader([audit._line([cell, 'a";=b']).decode()])) == [f"'{cell}", 'a";=b']


def test_the_audit_goes_back_to_a_day(world, owner, monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(time, "time_ns", lambda: int(world.now * 1e9) + next(ticks) * 1000)
    world.send("/hosts")
    world.now += 12 * 3600
    world.send("/version")
    page = owner.get("/console/audit?day=2027-03-10")
    assert "host.list" in page and "version" not in page and "host.list" in owner.get("/console/audit?q=equipos")
    assert owner.get("/console/audit?day=martes").status == 400


def test_spending_and_its_cap(world, owner):
    assert "Ninguna llamada" in owner.get("/console/spending")
    world.model.will("Hola.")
    world.send("/ask hola")
    assert "Conversación" in owner.get("/console/spending") and "1 llamada ·" in owner.page
    assert owner.press("Cambiar el tope", dollars="mucho").refused
    assert "de US$ 2,50" in owner.press("Cambiar el tope", dollars="2,5")


def test_people_are_invited_and_lose_their_access(world, owner, member):
    assert f"telegram:{MEMBER_ID} miembro" in owner.get("/console/people")
    assert "Código para entrar como invitado" in owner.press("Crear un código", role="invitado")
    assert "Quité el acceso" in owner.press("Sí, quitar") and member.get("/console").status == 401


def test_a_plugins_tools_are_listed(world, owner, tmp_path):
    server = Unruly(tmp_path / "server")
    server.offers({"name": "abrir", "description": HOSTILE, "inputSchema": {"type": "object"}})
    install(world, casa=server.entry(), rota={})
    assert "Mal configurado" in owner.get("/console/system")
    assert HOSTILE in owner.press("Ver sus herramientas")


def test_the_doctors_findings_stay_on_the_page(world, owner):
    world.configure(OPENAI_API_KEY="", OPENAI_BASE_URL="", TELEGRAM_ALLOWED_USER_IDS="42")
    assert "Todavía no revisé" in owner.get("/console/system")
    owner.press("Revisar ahora")
    world.now += 7200
    assert "Diagnóstico:" in owner.get("/console/system") and "Revisado hace 2 h" in owner.page


@pytest.mark.parametrize(
    "text",
    [HOSTILE, "[a](javascript:alert(1))", "[a](/console/leave)", "<data:text/html,x>", f"```diff\n+{HOSTILE}\n```"],
)
def test_markdown_cannot_make_markup_or_a_dangerous_link(text):
    assert not any(tag in markup.html(text) for tag in ("<script", "<img", "<a"))


def test_markdown_fetches_no_image_and_shows_a_diff():
    assert "<img" not in markup.html("![x](https://otro.example/x.png)")
    assert "style" not in markup.html("|a|\n|-:|\n|1|")
    assert "<i>@@ -1 +1 @@</i><del>-a</del><ins>+b\n+c</ins>" in markup.html("```\n@@ -1 +1 @@\n-a\n+b\n+c\n```")
