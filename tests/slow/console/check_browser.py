"""A real job on every page, in a real browser."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from houdi_cli.home import on_this_machine, open_services
from houdi_common.limits import console as limits
from houdi_common.settings import Settings
from tests.support import crowded
from tests.support.models import calls, runs
from tests.support.plugins import reference

WIDTHS = pytest.mark.parametrize("width", [390, 1280])
BOTH = ("light", "dark")
HOSTILE = "<img src=x onerror=alert(1)>" + "w" * 90
CONFIG = "location / {\n    proxy_pass http://127.0.0.1:8080;\n    proxy_set_header Host $host;\n}\n"
EMPTY = ["", "chat", "hosts", "hosts/principal", "watches", "incidents", "reminders", "routines", "memory"]
EMPTY += ["changes", "audit?q=nada", "spending", "people", "system", "sessions", "panic"]
FULL = ["", "hosts", "hosts/tienda?days=7", "watches", "watches/W00001", "incidents", "incidents/I1N0", "reminders"]
FULL += ["changes", "memory", "memory/files/USER.md", "audit", "spending", "people"]


def tour(tab, paths, state, schemes=("light",)):
    for path in paths:
        tab.page.goto(f"{tab.houdi.url}/console/{path}".rstrip("/"))
        tab.inspect(state + "-" + (re.sub(r"\W+", "-", path) or "now"), schemes)


@WIDTHS
def test_every_page_empty_and_full(houdi, open_tab, width):
    houdi.start("up")
    tab = open_tab(width)
    tab.sign_in()
    tour(tab, EMPTY, "empty")
    services = open_services(on_this_machine(Settings(houdi.variables)))
    crowded.fill(services, hosts=6, watches=8, audited=5_000)
    propose_a_change(houdi)
    tour(tab, FULL, "full", BOTH)
    if width < 500:
        tab.page.get_by_role("button", name="Más").click()
        tab.inspect("menu")

    tab.page.goto(f"{houdi.url}/console/audit?q=nada-parecido")
    tab.shows("Nada coincide")
    expect(tab.main.get_by_text("Nada coincide")).to_be_visible()  # Only once the search has reached the end.


@WIDTHS
def test_a_job_on_every_page(houdi, open_tab, width, tmp_path):
    (houdi.home / "mcp.json").write_text(json.dumps({"mcpServers": {"reloj": reference("time")}}))
    houdi.start("up")
    tab = open_tab(width)
    tab.sign_in()
    for job in (
        approve,
        changes,
        hosts,
        watches,
        reminders,
        routines,
        memory,
        chat,
        live_output,
        spending,
        audit,
        people,
        system,
        panic,
    ):
        job(tab)
    tab.go("Sesiones")
    tab.press("Cambiar la zona", **{"di dónde estás": "Lima"})
    tab.shows("Ves las horas en America/Lima")
    tab.press("Salir")
    tab.shows("Entra con un enlace")
    tab.errors = [error for error in tab.errors if "status of 401" not in error]
    tab.inspect("signed-out")


def approve(tab):
    tab.shows("Todo en orden")
    tab.houdi.say("/exec touch aprobado.txt")
    tab.shows("Una cosa te necesita")  # With no reload.
    tab.press("Aprobar")
    tab.shows("Todo en orden")
    assert (tab.houdi.workspace / "aprobado.txt").exists()


def propose_a_change(houdi, **options):
    config = houdi.folder / "tienda.conf"
    config.write_text(CONFIG)
    houdi.say("/agent set sysadmin")
    edit = {"path": str(config), "old": ":8080", "new": ":8000"}
    why = "La aplicación escucha en el 8000, y nginx la busca en el 8080. Corrijo el puerto."
    houdi.model.will(calls("apply_change", explanation=why, files=[edit], check=[f"grep -q 8000 {config}"], **options))
    assert houdi.follow(houdi.say("/shell arregla la tienda"))["status"] == "waiting"
    return config


def changes(tab):
    confirm = not Path("/run/systemd/system").exists()  # Or its deadline would install a unit on this machine.
    config = propose_a_change(tab.houdi, confirm=confirm)
    tab.houdi.model.will("Quedó corregido.")
    tab.shows("+    proxy_pass http://127.0.0.1:8000;")
    tab.press("Aprobar")
    if confirm:
        tab.shows("Cambio sin confirmar")
        tab.inspect("unconfirmed", BOTH)
        tab.press("Aprobar")
    tab.shows("Quedó corregido.")
    tab.go("Cambios")
    tab.follow("Corrijo el puerto")
    tab.unfold("Deshacer")
    tab.inspect("change", BOTH)
    tab.press("Sí, deshacer")
    tab.shows("Deshecho")
    assert config.read_text() == CONFIG


def hosts(tab):
    tab.go("Equipos")
    tab.follow("principal")
    tab.follow("7 días")
    tab.press("Revisar ahora")
    tab.shows("Revisión del equipo")
    tab.press("Silenciar")
    tab.shows("Está silenciado")
    tab.inspect("host", BOTH)


def watches(tab):
    level = tab.houdi.workspace / "nivel"
    level.write_text("3")
    tab.go("Vigilancias")
    tab.main.get_by_label("Tipo").select_option("")
    tab.press("Probar y vigilar", **{"Qué vigilar": '"cat nivel" pasa de 10', "Cada cuánto": "10 s"})
    tab.shows("Normal")
    level.write_text("11")
    tab.go("Ahora")
    tab.shows("pasa de 10")
    tab.press("Ya lo vi")
    tab.follow("pasa de 10")
    tab.press("Silenciar", **{"No avisar": "1 hora"})
    tab.shows("Silencié")
    tab.follow("Su vigilancia")
    tab.press("Pausar")
    tab.shows("En pausa")
    tab.unfold("Eliminar")
    tab.inspect("watch-muted")
    tab.press("Sí, eliminar")
    tab.shows("Ya no vigilo")


def reminders(tab):
    tab.go("Recordatorios")
    tab.press("Agregar", Qué=HOSTILE, Cuándo="ayer")
    expect(tab.main.get_by_role("alert")).to_be_visible()
    tab.inspect("reminder-refused", BOTH)
    tab.press("Agregar", Cuándo="cada lunes a las 8")
    tab.unfold(HOSTILE)
    tab.inspect("reminder-open")
    tab.press("Guardar", Detalle="regar")
    tab.unfold("regar")
    tab.unfold("Eliminar")
    tab.press("Sí, eliminar")
    tab.shows("No tienes recordatorios")


def routines(tab):
    tab.follow("Rutinas")
    tab.press("Revisar y guardar", Nombre="marca", Comandos="echo a >> marca.txt")
    tab.press("Aprobar")
    tab.shows("Guardé la rutina")
    tab.go("Recordatorios")
    tab.follow("Rutinas")
    tab.unfold("marca")
    tab.inspect("routine-open")
    tab.press("Ejecutar ahora")
    tab.shows("terminó bien")
    assert (tab.houdi.workspace / "marca.txt").read_text() == "a\n"


def memory(tab):
    tab.go("Memoria")
    tab.press("Anotar", **{"Nueva nota": "el router está en el altillo"})
    tab.unfold("altillo")
    tab.press("Corregir", **{"Texto de la nota": "el router está en el garaje"})
    tab.shows("Corregido")
    tab.press("Buscar", **{"Buscar en la memoria": "garaje"})
    tab.shows("Resultados")
    tab.unfold("garaje")
    tab.unfold("Olvidar")
    tab.inspect("memory-found")
    tab.press("Sí, olvidar")
    tab.shows("Todavía no hay notas")


def chat(tab):
    data, message = bytes(range(256)) * 20_000, tab.main.get_by_label("Mensaje", exact=True)  # Two parts.
    tab.go("Chat")
    tab.main.get_by_label("Adjuntar").set_input_files({"name": "año.bin", "mimeType": "text/html", "buffer": data})
    tab.press("Enviar")
    tab.shows("Guardé")
    (saved,) = tab.houdi.workspace.rglob("*.bin")
    tab.press("Enviar", Mensaje=f"/getfile {saved.relative_to(tab.houdi.workspace)}")
    with tab.page.expect_download() as download:
        tab.follow("año.bin")
    assert download.value.suggested_filename == "año.bin" and download.value.path().read_bytes() == data

    tab.houdi.model.will(runs(f"echo '{HOSTILE}' > x.txt", explanation="Lo dejo por escrito."), "**Listo**, quedó.")
    message.fill("/shell deja una marca")
    message.press("Enter")
    tab.shows("Necesito tu aprobación")
    message.fill("un borrador")
    tab.inspect("chat", BOTH)
    tab.press("Aprobar")
    tab.shows("Listo, quedó.")
    expect(message).to_have_value("un borrador")
    expect(tab.main.get_by_role("button", name="Aprobar")).to_have_count(0)


def live_output(tab):
    tab.press("Enviar", Mensaje="/agent set sysadmin")
    tab.shows("con el perfil sysadmin")
    tab.press("Enviar", Mensaje="/exec for n in $(seq 100); do echo vuelta $n; sleep 1; done")
    expect(tab.page.locator("#output")).to_contain_text("vuelta 3")
    tab.inspect("chat-working")
    tab.press("Detener")
    expect(tab.page.locator("#doing")).to_have_count(0)


def spending(tab):
    tab.go("Gasto")
    tab.shows("4 llamadas")
    tab.press("Cambiar el tope", **{"Nuevo tope": "7,5"})
    tab.shows("de US$ 7,50")


def audit(tab):
    tab.go("Auditoría")
    tab.press("Buscar", Buscar="aprobado.txt")
    tab.page.wait_for_url(re.compile("q=aprobado"))
    tab.unfold("aprobado")
    tab.inspect("audit-found")
    with tab.page.expect_download() as download:
        tab.follow("Exportar CSV")
    assert download.value.path().read_text().count("touch aprobado.txt") == 4


def people(tab):
    tab.go("Personas")
    tab.press("Crear un código")
    tab.shows("Código para entrar como miembro")


def system(tab):
    tab.go("Sistema")
    tab.press("Ver sus herramientas")
    tab.shows("convert_time")
    tab.press("Revisar ahora")
    tab.shows("Diagnóstico:")
    tab.inspect("system", BOTH)


def panic(tab):
    tab.page.get_by_role("link", name="Pánico").click()
    tab.press("Activar el modo pánico")
    tab.shows("Modo pánico activo")
    tab.inspect("panic-on", BOTH)
    tab.follow("Desactivarlo")
    tab.press("Desactivar el modo pánico")
    tab.shows("Modo pánico desactivado")


def test_by_keyboard_with_no_javascript_on_emulated_aws(houdi, open_tab):
    houdi.start("dev")
    houdi.say("/exec touch teclado.txt")
    tab = open_tab(java_script_enabled=False)
    tab.page.goto(json.loads(houdi.run("console", "--json").stdout)["url"])
    for keys, then in ((["Tab", "Enter"], "Una cosa te necesita"), (["Tab", "Enter", "Tab", "Enter"], "Todo en orden")):
        for key in keys:
            tab.page.keyboard.press(key)
        tab.shows(then)
    assert (houdi.workspace / "teclado.txt").exists()


def test_a_forgotten_or_hidden_tab_stops_polling(houdi, open_tab):
    houdi.start("up")
    tab, polls = open_tab(), []
    tab.sign_in()
    tab.page.clock.install()
    tab.page.reload()
    tab.page.on("request", lambda request: polls.append(request.url))
    status = tab.page.locator("#connection")

    with tab.page.expect_request_finished():
        tab.page.clock.fast_forward(6_000)
    tab.page.clock.fast_forward((limits.IDLE_SECONDS + 1) * 1000)
    expect(status).to_contain_text("En pausa")
    before = len(polls)
    tab.page.clock.run_for(3_600_000)
    assert len(polls) == before

    tab.page.mouse.move(400, 400)
    expect(status).to_be_empty()
    tab.page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
    tab.page.clock.run_for(60_000)
    expect(status).to_contain_text("En pausa")
    assert len(polls) == before + 1
