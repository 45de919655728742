"""Spanish as people type it. The sentences are model-written and model-labelled, and it is Wednesday at 14:20."""

from collections import Counter
from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

import pytest

from benchmarks import retyping
from houdi import app
from houdi.router.router import Router, Situation
from houdi.spanish import times

NOW = datetime(2027, 3, 10, 14, 20, tzinfo=ZoneInfo("America/Santiago"))


def route(text, **context):
    return Router(app.catalog()).route(text, Situation(NOW, **context))


def calls(text, **context):
    return [(call.action.name, call.args) for call in route(text, **context).calls]


def reminder(text):
    """Its title, and the first two times that it rings."""
    ((action, args),) = calls(text)
    assert action == "task.add"
    schedule = times.read(args["when"], NOW, whole=True, purpose=args.get("purpose"))
    due = islice(schedule.following(NOW.timestamp()), 2)
    return args["title"], ", ".join(f"{schedule.local(at):%d %H:%M}" for at in due)


@pytest.mark.parametrize(
    ("text", "title", "due"),
    [
        ("recordame mañanaaa a las 9 llamar a Ana", "llamar a Ana", "11 09:00"),
        ("recuérdame tods los días a las 8 tomar la pastilla", "tomar la pastilla", "11 08:00, 12 08:00"),
        ("recordame el viernez a las 10 pagar la luz", "pagar la luz", "12 10:00"),
        ("recordame el juebes a las 9 de la nohce regar", "regar", "11 21:00"),
        ("recordame mañana a las 8 y meida regar", "regar", "11 08:30"),
        ("recordame mañana a las nuebe y cuatro regar", "regar", "11 09:04"),
        ("recordame psado mañana por la tardr regar", "regar", "12 16:00"),
        ("recordame cada semna el lns a las 9 regar", "regar", "15 09:00, 22 09:00"),
        ("recuérdame regar lo martes a las 9", "regar", "16 09:00, 23 09:00"),
        ("recuérdame regar elviernes a las 9", "regar", "12 09:00"),
        ("necesito levantarme mañana a las 6", "Despertar", "11 06:00"),
        ("haz sonar una alarma a las 7 de la tadre", "Alarma", "10 19:00"),
        ("ayúdame a acordarme de regar el viernes", "regar", "12 09:00"),
        ("pon una alarma recurrente a las 6 am todos los días", "Alarma", "11 06:00, 12 06:00"),
        ("ponme una alarma medio día", "Alarma", "11 12:00"),
        ("recuérdame llamar al banco mañana a 11", "llamar al banco", "11 11:00"),
    ],
)
def test_a_mistyped_time_is_read(text, title, due):
    assert reminder(text) == (title, due)


@pytest.mark.parametrize(
    "text",
    [
        "recordame mañana a las 9 eh este llamar a Ana jajaja",
        "holaaa recordame mañana a las eh 9 llamar a Ana porfaaa",
        "jsjsjs oye wey recuérdame mañana a las 9 llamar a Anaaa xd",
        "recordame porfa mañana a las 9 llamar a Ana, amigo, grasias",
        "Recuérda me mañana a las nueve coma llamar a Ana punto",
        "recuérdeme mañana a las 9 llamar a a Ana",
        "recorame mñn a las 9 q tengo q llamar a Ana x fa",
        "recordame mañana a las 9 llamar a Ana ya po :)",
        "recordatorio: mañana a las 9 llamar a Ana jeje",
        "oe acuérdame mañana a las 9 llamar a Ana poh ksksks",
        "recuérdame mañana a las 9 llamar a Ana por favorsito grax",
        "recordame mañana a las 9 llamar a Ana dale",
    ],
)
def test_what_surrounds_a_request_stays_out_of_its_title(text):
    assert reminder(text) == ("llamar a Ana", "11 09:00")


@pytest.mark.parametrize(
    "title",
    [
        "comprar manzanas",
        "lavar el coche",
        "apagar las luces",
        "comprar pilas AAA",
        "llamar a mi hermano",
        "llamar al Che",
        "pedirle perdón a Ana",
        "decirle a Ana que no",
        "decirle a Ana que por favor venga",
        "comprar el diario",
        "cambiar la coma del informe",
        "ir a Punta del Este",
        "comprar 2 kilos de pan",
        "tomar la pastila",
        "preguntar cuánto sale",
        "devolverle a Ana el libro",
        "llamar a Ana antes de salir",
        "escribir «jaja no digo»",
    ],
)
def test_a_title_keeps_words_that_only_look_stray(title):
    assert reminder(f"recordame mañana a las 9 {title}") == (title, "11 09:00")


@pytest.mark.parametrize(
    "text",
    [
        "recordame el bn d a las 10 pagar la luz",
        "recordame el jueces a las 10 dentista",
        "recordame regar mañana a las 9 de la coche",
        "recordame regar ma ñana a las 9",
        "recordame a las 8 tomar la pastilla diario",
        "recordame mañana llamar al banco a 11",
        "pon una alarma a las 7 de lamamana",
        "recordame a las 5 no 6 llamar a Ana",
        "recordame a las 5 eh digo 6 llamar a Ana",
        "recordame a las 5 eh 10 llamar a Ana",
        "recordame a las 5 o sea 6 llamar a Ana",
        "recordame mañana a las 9 llamar a Ana digo a Marta",
        "recordame mañana a las 9 llamar a Ana perdón a Marta",
        "recordame mañana a las 9 llamar a Ana eh a Marta",
        "recordame mañana a las 9 llamar a ana no marta",
        "recordame mañana a las 9 llamar a Ana hermano",
        "recordame mañana a las 9 pagar la luz nooo déjalo",
        "recordame mañana a las 9 llamar a Ana, que diga, a Marta",
        "recordame mañana a las 9 llamar a Ana mi rey",
        "recordame mañana a las 9 comprar tornillos de 5 mm",
        "recordame mañana a las 9 llamar a Ana uf a Marta",
        "recordame mañana a las 9 llamar a ana pará a marta",
        "recordame mañana a las 9 comprar pan perdom leche",
        "recordame mañana a las 9 comprar pan *leche",
        "recordame mañana a las 9 comprar pan cancela eso",
        "recuérdame mañana a las 9 comprar pan te lo encargo",
        "recuérdame mañana a las 9 comprar pan muéstrame mis tareas",
        "recuérdame mañana a las 9 comprar pan borra la tarea 2",
        "recordame llamar a Ana a las 8 los dias habilss",
        "recordame regar a las 8 una ves al mes",
        "recordame regar a las 8 de ahora en adelante",
        "recordame todos los días a las 8 regar menos feriados",
        "recordame mañana regar al atardecer",
        "recordame a las 9 sacar la ropa temprno",
        "recordame a las 9 sacar la ropa diarioo",
        "recordame a las 9 sacar la ropa toda la semana",
        "recordame mañana a las 9 sacar la ropa ponele 10",
        "recordame mañana regar después del laburo",
        "recuerda que en abril renuevo el contrato",
        "clima en Colima sale",
        "clima en salta nah jujuy",
        "más tarde dime el clima en Rosario",
        "crea una carpeta altiro",
        "recuérdame eso mañana a las 9",
        "mi zona horaria es Chile no Argentina",
        "olvida la cita con Ana",
        "clima en Lima digo Quito",
        "noticias de Chile mejor dicho de Perú",
        "recuerda que mi talla es 42 no 43",
        "cambia mi ciudad a Puebla gracias jefe",
        "borro la tarea 2",
        "corra el archivo notas.txt",
    ],
)
def test_a_word_that_may_change_the_meaning_leaves_it_to_the_model(text):
    assert route(text).understood == []


@pytest.mark.parametrize(
    ("text", "action", "args"),
    [
        ("clima en Temuco jaja", "weather.forecast", {"place": "Temuco"}),
        ("clima en Temucooo mañanna po", "weather.forecast", {"place": "Temuco", "when": "mañana"}),
        ("va a yover el biernes?", "weather.forecast", {"when": "el viernes", "about": "rain"}),
        ("cambia mi ciudad a Puebla wey", "weather.town", {"place": "Puebla"}),
        ("notcias de economía jeje porfis", "web.news", {"topic": "economía"}),
        ("qué hay en la carpeta actual", "workspace.list", {}),
        ("muéstrame el directorio raíz", "workspace.list", {}),
        ("crea la carpeta holaaa", "workspace.mkdir", {"path": "holaaa"}),
        ("crea la carpta infromes", "workspace.mkdir", {"path": "infromes"}),
        ("por favor elimine la tarea 2", "task.delete", {"task": "2"}),
    ],
)
def test_an_argument_holds_only_what_was_meant(text, action, args):
    assert calls(text) == [(action, args)]


@pytest.mark.parametrize(
    ("text", "action", "args"),
    [
        ("¿cuánto falta para que suene mi alarma?", "task.list", {"about": "alarma"}),
        ("¿me dices qué compromisos tengo el lunes?", "task.list", {"about": "el lunes"}),
        ("¿a qué hora es mi turno con la kinesióloga?", "task.list", {"about": "kinesióloga"}),
        ("tengo recordatorios pendientes", "task.list", {}),
        ("deshazte de mis alarmas", "task.delete", {"task": "alarma", "all": True}),
        ("¿cuál es la temperatura en grados Celsius en Lima?", "weather.forecast", {"place": "Lima"}),
        ("¿qué alarmas están prendidas?", "task.list", {"about": "alarma"}),
        ("¿qué actividades tengo mañana?", "task.list", {"about": "mañana"}),
        ("descarta la alarma de las 7", "task.delete", {"task": "alarma de las 7"}),
        ("apaga mi alarma", "task.pause", {"task": "alarma"}),
        ("léeme el correo de Inés", "gmail.read", {"sender": "Inés"}),
        ("despeja mi agenda del viernes", "task.delete", {"task": "del viernes", "all": True}),
        (
            "¿se espera mucho viento mañana en Ancud?",
            "weather.forecast",
            {"place": "Ancud", "when": "mañana", "about": "wind"},
        ),
        ("¿tengo que llevar guantes?", "weather.forecast", {"about": "cold"}),
        (
            "¿me llegó algún correo en las últimas 3 horas?",
            "gmail.list",
            {"query": f"after:{NOW.timestamp() - 10_800:.0f}"},
        ),
        ("¿hay correos de mi socia?", "gmail.list", {"sender": "mi socia"}),
        ("búscame artículos sobre el litio", "web.news", {"topic": "litio"}),
    ],
)
def test_a_plain_request_is_heard_in_other_words(text, action, args):
    assert calls(text) == [(action, args)]


def test_an_event_loses_its_day_and_nothing_else():
    assert reminder("recuérdame la reunión de mañana con Eva") == ("la reunión con Eva", "11 09:00")


def test_a_command_is_never_tidied():
    assert reminder("en 5 minutos ejecuta grep -c errrror registro")[0] == "ejecuta grep -c errrror registro"
    assert reminder("en 5 minutos ejecuta ls *.log")[0] == "ejecuta ls *.log"


@pytest.mark.parametrize(
    ("text", "title", "due"),
    [
        ("acuérdate que el martes vence la luz", "vence la luz", "16 09:00"),
        ("recuerda que el domingo llega mi suegra", "llega mi suegra", "14 09:00"),
        ("acordate q el vie a las 5 tengo dentista", "dentista", "12 17:00"),
        ("no olvides que la patente vence el 31/3", "la patente vence", "31 09:00"),
    ],
)
def test_a_fact_with_a_coming_date_is_a_reminder(text, title, due):
    assert reminder(text) == (title, due)


@pytest.mark.parametrize(
    ("fact", "is_a_note"),
    [
        ("los martes tengo yoga", True),
        ("mi cumpleaños es el 3 de mayo", True),
        ("mi perro se llama Domingo", True),
        ("me casé el 4 de abril de 2015", True),
        ("estoy de viaje hasta el martes", False),
        ("la próxima semana viene el técnico", False),
        ("el 15 pago el arriendo", False),
        ("el marte vence la luz", False),
    ],
)
def test_only_a_lasting_fact_is_a_note(fact, is_a_note):
    assert calls(f"recuerda que {fact}") == [("memory.remember", {"text": fact})] * is_a_note


@pytest.mark.parametrize(
    "text",
    [
        "ya hice la tarea de historia",
        "borra la tarea de matemáticas",
        "quería empezar de cero",
        "me gustaría empezar de nuevo",
        "quería borrar la tarea 2",
        "hace bastante calor!!",
        "hace mucho frío hoy",
        "está lloviendo jajaja",
        "qué calor hace",
        "hace un frío de perros",
        "llueve de nuevo",
        "necesito levantarme",
        "comienza la tarea mañana",
        "buenas noticias del médico",
        "quiero nieve de zarzamora",
        "quiero que llueva",
        "tengo muchos correos!",
        "qué planes hay",
        "qué es una alarma",
    ],
)
def test_a_remark_is_no_order(text):
    assert route(text).understood == []


def test_homework_is_a_reminder_only_with_reminders_in_view():
    assert calls("ya hice la tarea de historia", focus="task") == []
    assert calls("ya hice la tarea de historia", listing="task") == [("task.done", {"task": "historia"})]


def test_retyped_requests_are_mostly_understood_and_seldom_misread():
    outcomes = Counter(outcome for outcome, *_ in retyping.trials(seed=0, each=4))
    assert outcomes["same"] >= 0.7 * outcomes.total()
    assert outcomes["wrong"] <= 0.01 * outcomes.total()
