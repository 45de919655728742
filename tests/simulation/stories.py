"""The main conversations, each with what must be true at its end. See `Person` for how they are written."""

import re

from houdi_common.limits.watches import REMEDY_ATTEMPTS
from tests.simulation.invariants import require
from tests.support.models import calls, runs

APPROVAL_SECONDS = 3600
COMMAND = "echo corrida >> registro.txt"
ASKS = "Necesito tu aprobación"
UNKNOWN = "desconocido|No sé si"
NOT_RUN = "[Nn]o se ejecutó|venció sin ejecutarse|No lo ejecuté|no pudo hacerlo"
LATE = "Llegó tarde"
DATA = b"a,b\r\n1,\xff\n"


def model_answer(prompt):
    if found := re.search(r"pregunta (\d)\s*$", prompt.last):
        return f"Respuesta {found[1]}."
    if prompt.last.rstrip().endswith("anota una corrida"):
        return runs(COMMAND, explanation="Voy a anotarla.")
    if prompt.last.rstrip().endswith("sube el nivel"):
        edit = {"path": "nivel.txt", "old": "1", "new": "2"}
        return calls("apply_change", explanation="Lo subo.", files=[edit], rollback=[COMMAND], confirm=True)
    return "Plan terminado."


def _runs(person):
    log = person.run.stage.workspace / "registro.txt"
    return len(log.read_text().split()) if log.exists() else 0


def _had_trouble_on_host(person):
    """Without any, a job has no excuse for ending in anything but its result."""
    run = person.run
    return run.suffered("", who="runner") or len(run.dice.injected) > 1


def _check_runs(person, ran, succeeded):
    """`ran` times on the host, against what the person was told of a plan that was to run once."""
    require(ran <= 1, f"the command ran {ran} times")
    if succeeded:
        require(ran == 1, "a command that never ran was reported as done")
        return
    require(_had_trouble_on_host(person), "the job failed for no reason")
    require(not ran or person.told(f"{UNKNOWN}|{LATE}"), "the command ran, and the person was told that it did not")


def questions(person):
    for number in (1, 2, 3):
        person.say(f"/ask pregunta {number}")
    for number in (1, 2, 3):
        yield f"Respuesta {number}"
    yield
    answers = person.told("Respuesta")
    was_put_aside = person.run.admin.replayed or person.run.admin.recovered
    require(answers == sorted(answers) or was_put_aside, f"answered out of order: {answers}")


def burst(person):
    """Messages that each change something, with no wait between them."""
    errands = ("pan", "leche", "yerba")
    for errand in errands:
        person.say(f"/task add en 3 días | comprar {errand}")
    for errand in errands:
        yield f"comprar {errand}"
    yield
    stored = sorted(item.data["title"] for item in person.run.stage.real.store.query("tasks#owner"))
    require(stored == sorted(f"comprar {errand}" for errand in errands), f"the tasks are {stored}")


def plan(person):
    person.say("/shell anota una corrida")
    asked = yield ASKS
    require(_runs(person) == 0, "the command ran unapproved")
    person.tap(asked, "Aprobar")
    person.tap(asked, "Aprobar")
    yield f"Plan terminado|{UNKNOWN}|{NOT_RUN}"
    yield
    person.told_once(ASKS)
    person.told_once("ya fue aprobada|ya no está pendiente")
    _check_runs(person, _runs(person), person.told("Ejecutado"))


def denial(person):
    person.say(f"/exec {COMMAND}")
    asked = yield ASKS
    person.tap(asked, "Rechazar")
    person.tap(asked, "Aprobar")
    yield "Rechazado|Código de salida"
    yield
    person.told_once(ASKS)
    require(_runs(person) <= len(person.run.admin.replayed), "the command ran unapproved")


def reminder(person):
    asked_at = person.now
    person.say("/task add en 2 minutos | sacar el pan")
    yield "Recordatorio: sacar el pan"
    require(person.now >= asked_at + 120, "the reminder came early")
    yield
    person.told_once("Recordatorio: sacar el pan")
    person.told_once(r"(?s)^(?!⏰).*sacar el pan")
    require(not person.run.stage.real.store.query("tasks#owner"), "a task was left behind")


def _mail(person, *then):
    sent = person.run.stage.gmail.sent
    person.say('/gmail send ana@empresa.com "Hola" "Texto"')
    asked = yield f"{ASKS}|Correo enviado"
    require(not sent, "the mail left unapproved")
    person.tap(asked, "Aprobar")
    for text in then:
        person.say(text)
    ending = f"Correo enviado|{UNKNOWN}|No pude conectarme|Google|[Cc]ancel|pánico|Rechazado|anulada"
    yield ending
    yield
    person.told_once(ASKS)
    require(len(sent) <= 1, f"the mail left {len(sent)} times")
    if person.told("Correo enviado"):
        require(sent, "a mail that never left was reported as sent")
    else:
        require(not sent or person.told(UNKNOWN), "the mail left, and the person was told that it did not")
        require(then or person.run.dice.injected or person.run.had_twins, "the mail failed for no reason")


def email(person):
    return _mail(person)


def stopped_email(person):
    return _mail(person, "/stop")


def panicked_email(person):
    return _mail(person, "/panic on")


def poison(person):
    """One message meets a bug (see `seams`), which is mended by the time that an admin replays it."""
    person.say("/ask pregunta 0")
    person.say("/ask pregunta 1")
    yield "Respuesta 1"
    yield "Respuesta 0"
    yield
    require(person.told("error interno"), "its sender was not told")


def files(person):
    person.say(document={"file_id": person.telegram.keep(DATA), "file_name": "datos.csv"})
    saved = yield f"Guardé|No pude descargar|{UNKNOWN}|{NOT_RUN}"
    if "Guardé" in saved.text:
        person.may_recur.update(person.told(f"{UNKNOWN}|{NOT_RUN}"))
        person.say("/getfile files/datos.csv")
        yield f"^archivo datos.csv|{UNKNOWN}|{NOT_RUN}"
    yield
    copies = [path.read_bytes() for path in person.run.stage.workspace.glob("files/*")]
    require(copies in ([], [DATA]), f"the workspace holds {copies}")
    received = {message.file for message in person.inbox if message.file}
    require(received <= {("datos.csv", DATA)}, f"the file came back as {received}")
    excused = _had_trouble_on_host(person) or (person.told("No pude descargar") and person.run.suffered("http"))
    require((copies and received) or excused, "the file was lost for no reason")


def watch(person):
    level = person.run.stage.workspace / "nivel.txt"
    level.write_text("1")
    person.run.has_watches = True
    person.say('/watch add "cat nivel.txt" pasa de 5 cada 2 min')
    added = yield f"Vigilancia|{UNKNOWN}|{NOT_RUN}"
    if "Vigilancia" not in added.text:
        require(_had_trouble_on_host(person), "the watch failed for no reason")
        yield
        return
    level.write_text("9")
    yield "Alerta"
    level.write_text("2")
    yield "Volvió a la normalidad"
    person.say("/watch del 1")
    yield "Ya no vigilo"
    yield
    person.may_recur.update(person.told("No puedo revisar"))
    for pattern in ("Vigilancia", "^Alerta", "Volvió a la normalidad"):
        person.told_once(pattern)


def remedy(person):
    """One that does not work: it is tried up to its cap and no further, within one incident."""
    level = person.run.stage.workspace / "nivel.txt"
    level.write_text("1")
    person.run.has_watches = True
    person.say('/watch add "cat nivel.txt" pasa de 5 cada 1 min')
    if "Vigilancia" not in (yield f"Vigilancia|{UNKNOWN}|{NOT_RUN}").text:
        yield
        return
    person.say(f"/watch fix 1 {COMMAND}")
    person.tap((yield ASKS), "Aprobar")
    yield "compruebo el resultado"
    require(_runs(person) == 0, "the remedy ran before its watch fired")
    level.write_text("9")
    yield "Alerta"
    yield "No repito el remedio|no terminó"
    level.write_text("1")
    yield "Volvió a la normalidad"
    person.say("/incidents")
    history = yield "Incidentes"
    yield
    person.may_recur.update(person.told("No puedo revisar"))
    for pattern in ("^Alerta", "Volvió a la normalidad"):  # One left unattended is quoted again.
        person.told_once(pattern)
    require(history.text.count("resuelto") == 1, f"the incidents are {history.text}")
    require(_runs(person) <= REMEDY_ATTEMPTS, f"the remedy ran {_runs(person)} times")
    require(_runs(person) == REMEDY_ATTEMPTS or _had_trouble_on_host(person), "an attempt was lost for no reason")


def routine(person):
    person.say(f"/exec {COMMAND}")
    person.tap((yield ASKS), "Aprobar")
    first = yield f"Código de salida|{UNKNOWN}|{NOT_RUN}"
    if re.search(f"{UNKNOWN}|{NOT_RUN}", first.text):
        yield
        _check_runs(person, _runs(person), False)
        return
    person.say("/routine save anotar")
    yield "Guardé la rutina"
    person.say("/routine schedule anotar en 2 minutos")
    last = yield f"La rutina «anotar»|No ejecuté a tiempo|{UNKNOWN}|{NOT_RUN}"
    yield
    person.told_once(ASKS)
    person.told_once("Tarea programada:|No ejecuté a tiempo")
    _check_runs(person, _runs(person) - 1, "terminó bien" in last.text)


def _change(person, answer):
    """The file ends new only if the person confirmed it, and the rollback runs once at most."""
    level = person.run.stage.workspace / "nivel.txt"
    level.write_text("1")
    person.run.has_deadlines = True
    person.say("/agent set sysadmin")
    yield "usa ahora"
    person.say("/shell sube el nivel")
    ended = f"Plan terminado|{UNKNOWN}|{NOT_RUN}|Lo revertí|revierte solo\\.$"
    asked = yield f"{ASKS}|Plan terminado"
    if ASKS in asked.text:
        require(level.read_text() == "1", "the file changed unapproved")
        person.tap(asked, "Aprobar")
        asked = yield f"Conservo el cambio|{ended}"
    if "Conservo el cambio" in asked.text:
        person.tap(asked, answer)
        yield f"se queda|{ended}"
    if not person.told("se queda|Lo revertí"):  # The runner may be away for twenty minutes, and then has the deadline.
        person.say("/task add en 30 minutos | mirar el nivel")
        yield "Recordatorio: mirar el nivel"
    yield
    is_new, may_be = level.read_text() == "2", answer == "Aprobar" and person.told("No pude hablar|ya aplicado")
    require(is_new == bool(person.told("se queda")) or may_be, f"the file is {'new' if is_new else 'old'}, unsaid")
    require(
        is_new == (answer == "Aprobar") or (not is_new and person.run.dice.injected), "it ended wrong for no reason"
    )
    require(_runs(person) <= (not is_new), f"the rollback ran {_runs(person)} times")
    require({path.name for path in level.parent.iterdir()} <= {"nivel.txt", "registro.txt"}, "a copy was left behind")


def confirmed_change(person):
    return _change(person, "Aprobar")


def denied_change(person):
    return _change(person, "Rechazar")


STORIES = {
    story.__name__: story
    for story in (
        questions,
        burst,
        plan,
        denial,
        reminder,
        email,
        stopped_email,
        panicked_email,
        poison,
        files,
        watch,
        remedy,
        routine,
        confirmed_change,
        denied_change,
    )
}
