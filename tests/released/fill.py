"""Fills an install with every kind of record and blob, and leaves work half done. `scripts/pin-release` runs it.

It runs inside the release that is being pinned, so it imports that release's modules and test support.
"""

import itertools
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from surface import surface

from houdi import app
from houdi.base.transaction import Transaction
from houdi.features.checkup import report
from houdi.router.learning import records
from houdi_cli.backup.saving import save
from houdi_runner.changes import keeper
from tests.support.backends import OnSqlite
from tests.support.chats import PNG
from tests.support.console import Browser, link_in
from tests.support.fleet import add_host
from tests.support.gmail import FakeGmail
from tests.support.memory import admit_member
from tests.support.models import Fails, FakeModels, calls, runs
from tests.support.plugins import Unruly, install
from tests.support.processes import Houdi
from tests.support.slack import DIRECT, FakeSlack
from tests.support.telegram import FakeTelegram
from tests.support.watching import Site, call, path_in, watch_id
from tests.support.web import FakeWeb
from tests.support.whatsapp import FakeWhatsApp
from tests.support.world import World

VERBS = ["zarandea", "sacude", "menea", "agita", "bambolea", "tantea", "frota", "pule"]
KINDS = ["verde", "azul", "grande", "chico", "viejo", "torcido", "mojado", "liso", "peludo"]


def say(world, *texts, chat=1):
    for text in texts:
        world.now += 1
        heard = world.send(text, chat=chat)
        assert heard.status != "failed" and not heard.text.startswith(("No entendí", "Se usa así")), (text, heard)
    return heard


def remember(world):
    say(world, "/remember mi perro se llama Tomás", "/memory add USER.md Vive en Valparaíso")
    say(world, "/selfskill responde siempre en verso", "/selfskill draft start saluda al llegar")
    for number in range(70):  # Enough to seal a segment and write a summary.
        world.send(f"/ask la bodega {number} guarda membrillos" + " y peras" * 60, chat=2)
    world.wait(3600)


def set_up(world):
    admit_member(world)
    add_host(world, "casa")
    say(world, "/pair", "/link", "/timezone America/Santiago", "/eco on", "/budget 5", "/usage price propio 1 2")
    say(world, "/exec uptime", "/routine save respaldo", "/exec touch permitido.txt", "/approve siempre")
    say(world, "/panic on", "/panic off", "/host chart")
    kept = Transaction(world.ports.store)  # A real check-up would pin the details of whoever's machine this is.
    found = report.Finding(level="warning", topic="Reloj", text="no está sincronizado.")
    report.keep(kept, "casa", report.Checkup(at=world.now, findings=[found]))
    kept.commit()


def keep_watch(world):
    ping = path_in(say(world, "/watch add latido copia de lunes a viernes"))
    say(world, "/watch fix copia touch remedio.txt", "sí", "/maintenance los domingos de 2 a 4", "/briefing on")
    say(world, "/incidents escalate telegram:43")
    for path in (f"{ping}/fail", ping, f"{ping}/fail"):
        call(world, path)
    (world.workspace / "app.log").write_text("ERROR antiguo\n")
    say(world, "/watch add log app.log contiene ERROR")
    with Site() as site:
        world.configure(WEB_ALLOWED_PRIVATE_HOSTS=site.address)
        outside = watch_id(say(world, f"/watch add http {site.url}"))
        for _ in range(2):  # The alert is repeated, and then escalated.
            world.wait(1_801)
        say(world, f"/watch pause {outside}")  # Its server will be gone.
    alerts = path_in(say(world, "/alerts add grafana"))
    for number in range(21):  # One past its quota.
        call(world, alerts, f"Disco {number} lleno".encode())


def use_the_console(world, folder):
    browser = Browser(world).sign_in()
    browser.get("/console/reminders")
    browser.press("Agregar", title="regar", when="cada martes a las 9")
    browser.get("/console/chat")
    browser.press("Enviar", text="/version")
    (folder / "console").write_text(f"{browser.cookie} {link_in(say(world, '/console').text)}")


def use_services(world, gmail):
    gmail.receive("Factura", "Vence el viernes")
    say(world, "/gmail recipients add Ana ana@empresa.com", "/gmail list", "/gmail read 1")
    (world.workspace / "plan.txt").write_text("aprobado")
    say(world, '/gmail schedule "en 2 días" ana@empresa.com "Plan" "Va el plan" attach=plan.txt', "sí")
    say(world, "/web membrillos", "/news", "/interests add astronomía", "/suggest on", "/readfile plan.txt")
    with FakeTelegram() as telegram, FakeWhatsApp() as whatsapp, FakeSlack() as slack:
        telegram.attach(world).say("/status")
        telegram.photo(PNG)
        telegram.say("/exec touch nunca.txt")
        telegram.say("no")
        whatsapp.attach(world).say("/version")
        slack.attach(world).slash("version", channel=DIRECT)


def use_plugins(world, folder):
    install(world, uno=Unruly(folder.with_name("uno")).entry(readOnly=["echo"]))
    say(world, "/mcp call uno long", "/approve siempre", "/routine save larga", "/notify hola", chat=7)


def change_the_host(world, folder):
    """One change that was kept, and one that nobody has confirmed yet."""
    keeper.has_systemd = lambda machine: False  # It must install no unit on the machine that pins.
    (folder / "srv").mkdir()
    say(world, "/agent set sysadmin", chat=8)
    for name, confirm in (("app", False), ("red", True)):
        path = folder / "srv" / f"{name}.conf"
        path.write_text("port = 8080")
        files = [{"path": str(path), "old": "8080", "new": "8000"}, {"path": f"{path}.d/nuevo", "content": "nuevo"}]
        steps = {"check": ["true"], "rollback": ["true"], "confirm": confirm}
        world.model.will(calls("apply_change", explanation=f"Corrijo el puerto de {name}.", files=files, **steps))
        assert "Apliqué" in say(world, "/shell corrige el puerto", "sí", chat=8)


def fit_the_router(world):
    changes = Transaction(world.services.store)
    guess = records.Guess(arm="A", version="base", domain="chat", confidence=0.9)
    for number, (verb, kind) in enumerate(itertools.product(VERBS, KINDS)):
        text, outcome = f"{verb} el chirimbolo {kind}", records.Outcome(evidence="tool", label="shell")
        routed = records.Routed(at=world.now, chat="x:1", turn=str(number), text=text, guess=guess, outcome=outcome)
        records.keep(changes, routed)
    changes.commit()
    assert "Activé" in say(world, "/intentfit")


def leave_work(world, folder):
    say(world, "recuérdame mañana a las 9 pagar la luz", "recuérdame cada lunes a las 8 sacar la basura")
    say(world, "/watch add cambia plan.txt", "/watch add disco > 1", "/watch list")
    say(world, "/workspace write notas.txt antes", "/workspace append notas.txt después")
    save(world.services, folder / "backup.zip")
    world.model.will("Uno. " * 200, Fails(400, "context_length_exceeded"), "Dos.")
    world.send("/ask uno", chat=9)
    world.send("/ask dos", chat=9)
    world.model.will(runs("mkdir informes"))
    assert say(world, "/shell prepara una carpeta", chat=3).pending
    say(world, "recuérdame llamar al banco", chat=4)
    world.stop_runner()
    assert say(world, "/exec cat plan.txt", chat=5).status == "running"
    world.post("/version", chat=6)


def main(pinned):
    with tempfile.TemporaryDirectory() as name, FakeModels() as model, FakeGmail() as gmail, FakeWeb() as web:
        folder, model.otherwise = Path(name, "install"), "Anotado."
        world = World(OnSqlite(folder / "home"), folder, model)
        world.configure(**gmail.variables(), **web.variables())
        remember(world)
        set_up(world)
        keep_watch(world)
        use_the_console(world, folder)
        use_services(world, gmail)
        use_plugins(world, folder)
        change_the_host(world, folder)
        fit_the_router(world)
        leave_work(world, folder)
        offered = surface(world.services, list(app.catalog().actions.values()), Houdi(Path(name, "command"), model))
        (pinned / "surface.json").write_text(json.dumps(offered, indent=1, ensure_ascii=False) + "\n")
        (folder / "place").write_text(str(folder))
        (folder / "now").write_text(repr(world.now))
        world.others["casa"].close()
        world.backend.close()
        shutil.rmtree(folder / "home" / "doorbells", ignore_errors=True)
        # Undo tells files by their nanoseconds, which `tarfile` rounds.
        subprocess.run(["tar", "--format=posix", "-cJf", pinned / "install.tar.xz", "-C", folder, "."], check=True)


main(Path(sys.argv[1]))
