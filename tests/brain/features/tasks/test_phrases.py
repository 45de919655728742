"""Model-labelled requests, through the real router."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from houdi import app
from houdi.router.router import Router, Situation

NOW = datetime(2027, 3, 10, 14, 20, tzinfo=ZoneInfo("America/Santiago"))


def route(text, **context):
    return Router(app.catalog()).route(text, Situation(NOW, **context))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("recordame mañana a las 10 pagar expensas", "pagar expensas"),
        ("programa una tarea para el viernes 15:30 llamar a Juan", "llamar a Juan"),
        ("crea un recordatorio en 2 horas para tomar agua", "tomar agua"),
        ("recordame a las 11 comprar 2.50 kg de asado", "comprar 2.50 kg de asado"),
        ("che, haceme acordar el lunes de llevar el auto", "llevar el auto"),
        ("¿me recuerdas mañana que tengo que llamar a Íñigo?", "llamar a Íñigo"),
        ("¿podés recordarme sacar la basura esta noche?", "sacar la basura"),
        ("acuérdame en 10 minutos más de apagar el horno porfa", "apagar el horno"),
        ("mañana a las 8 recuérdame comprar pan y leche", "comprar pan y leche"),
        ("el 5 de cada mes recordame pagar el alquiler", "pagar el alquiler"),
        ("recuérdame el viernes no olvidar las llaves", "no olvidar las llaves"),
        ("recuérdame mañana revisar el correo", "revisar el correo"),
        ("recordame mañana borrar el archivo viejo.txt", "borrar el archivo viejo.txt"),
        ("ponme un recordatorio para mañana a las 9 de la cita con el médico", "la cita con el médico"),
        ("recordatorio: pagar la luz el 15", "pagar la luz"),
        ("agéndame dentista el jueves a las 4", "dentista"),
        ("necesito que me recuerdes a las 6 ir por los niños", "ir por los niños"),
        ("tengo que llamar al banco, recordámelo mañana a las 9", "llamar al banco"),
        ("que no se me olvide mañana regar", "regar"),
        ("el 20 tengo que pagar la tarjeta, avisame", "pagar la tarjeta"),
        ("mañana tengo dentista a las 10, recuérdamelo", "dentista"),
        ("acordate que mañana a las 9 tengo que llamar al banco", "llamar al banco"),
        ("anotame para el lunes a las 9 reunión con Pablo", "reunión con Pablo"),
        ("en 5 minutos dime cuánto disco queda", "dime cuánto disco queda"),
        ("no te olvides de recordarme mañana a las 8 llamar a Luis", "llamar a Luis"),
        ("avisame en 5 minutos", "Aviso"),
        ("pon una alarma a las 7 de la mañana", "Alarma"),
        ("ponme una alarma de lunes a viernes a las 6:30", "Alarma"),
        ("alarma para mañana a las 6", "Alarma"),
        ("pon la alarma de la pastilla a las 9", "Alarma: la pastilla"),
        ("pon una alarma para mover el auto en 20 minutos", "Alarma: mover el auto"),
        ("pon un temporizador de 10 minutos para el arroz", "Temporizador: el arroz"),
        ("despiértame al cuarto para las 7", "Despertar"),
        ("todos los días a las 8 dime cuánto disco queda", "dime cuánto disco queda"),
        ("ejecuta uptime cada 5 minutos", "ejecuta uptime"),
        ("chiflame en 20 minutos", "Aviso"),
        ("acordate de despertarme a las 7", "Despertar"),
        ("hazme acordar a las 5 del remedio", "el remedio"),
        ("recordame del lunes al jueves a las 8 regar", "regar"),
    ],
)
def test_a_new_task_needs_no_model(text, title):
    assert [(call.action.name, call.args["title"]) for call in route(text).calls] == [("task.add", title)]


@pytest.mark.parametrize("soon", ["al tiro", "ahorita", "luego"])
def test_a_word_for_soon_is_no_time_and_no_part_of_the_title(soon):
    asked = route(f"recuérdame {soon} sacar la ropa").incomplete
    assert (asked.missing.field, asked.args["title"]) == ("when", "sacar la ropa")


@pytest.mark.parametrize(
    "title",
    ["comprar regalos de navidad", "confirmar la reunión de mañana", "llamar a Domingo", "pagar la cuota de marzo"],
)
def test_a_time_that_only_describes_is_kept_in_the_title_and_the_real_one_is_asked_for(title):
    asked = route(f"recordame {title}").incomplete
    assert (asked.missing.field, asked.args["title"]) == ("when", title)


@pytest.mark.parametrize(
    ("text", "action", "args"),
    [
        ("lista mis tareas", "list", {}),
        ("¿qué recordatorios tengo para mañana?", "list", {"about": "para mañana"}),
        ("qué pendientes traigo pa hoy", "list", {"about": "pa hoy"}),
        ("tengo algo agendado pal finde", "list", {"about": "pal finde"}),
        ("¿tengo algún recordatorio?", "list", {}),
        ("mostrame todas mis alarmas", "list", {"all": True, "about": "alarma"}),
        ("elimina la tarea 2", "delete", {"task": "2"}),
        ("borrá el segundo recordatorio", "delete", {"task": "2"}),
        ("cancela el recordatorio del dentista", "delete", {"task": "del dentista"}),
        ("quita la alarma de las 7 y media", "delete", {"task": "alarma de las 7 y media"}),
        ("elimina las tareas 1 y 3", "delete", {"task": "1, 3"}),
        ("borra todos mis recordatorios", "delete", {"task": "", "all": True}),
        ("edita la tarea 1 para pasado mañana 09:00", "edit", {"task": "1", "when": "para pasado mañana 09:00"}),
        ("pasá el recordatorio del dentista al jueves", "edit", {"task": "del dentista", "when": "al jueves"}),
        ("cambia la alarma de las 7 a las 8", "edit", {"task": "alarma de las 7", "when": "a las 8"}),
        ("mové la tarea 2 para el viernes", "edit", {"task": "2", "when": "para el viernes"}),
        ("elimina el último recordatorio", "delete", {"task": "last"}),
        ("pospón la tarea 3 una hora", "edit", {"task": "3", "when": "una hora más tarde"}),
        ("renombra la tarea 1 a pagar el gas", "edit", {"task": "1", "title": "pagar el gas"}),
        ("marca la tarea 2 como hecha", "done", {"task": "2"}),
        ("pausa la tarea 2", "pause", {"task": "2"}),
    ],
)
def test_a_request_about_existing_tasks_needs_no_model(text, action, args):
    assert [(call.action.name, call.args) for call in route(text).calls] == [(f"task.{action}", args)]


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("mejor pasalo a las 11", "edit"),
        ("mejor a las 6 y media", "edit"),
        ("no, mejor el viernes", "edit"),
        ("cámbialo para mañana", "edit"),
        ("adelantalo media hora", "edit"),
        ("bórralo", "delete"),
        ("posponelo 10 minutos", "snooze"),
        ("posponer", "snooze"),
        ("recuérdamelo de nuevo en una hora", "snooze"),
        ("ya lo hice", "done"),
    ],
)
def test_a_follow_up_needs_a_task_in_view(text, action):
    assert [call.action.name for call in route(text, focus="task").calls] == [f"task.{action}"]
    assert not route(text).calls


@pytest.mark.parametrize(
    "text",
    [
        "recuérdame qué te dije ayer",
        "recuérdame cuál es la clave del wifi",
        "recuérdame la dirección de la reunión de mañana",
        "avísame si llueve mañana",
        "avisame cuando termine el backup",
        "no me recuerdes nada mañana",
        "dime el clima de mañana a las 8",
        "mañana a las 8 tengo dentista",
        "la tarea de mañana es difícil",
        "la alarma sonó a las 7",
        "haz la tarea de matemáticas para mañana",
        "pon la alarma de la casa",
        "activa la alarma del auto en 5 minutos",
        "en 5 minutos activa la alarma de mi camioneta",
        "programa la alarma del local para las 20",
        "activa la alarma antirrobo a las 22",
        "recordame mañana a las 10 llamar a Juan y el viernes pagar la luz",
        "recordame antes del viernes pagar la luz",
        "borra todas las tareas menos la 2",
        "elimina el archivo tareas.txt",
    ],
)
def test_what_only_resembles_a_request_is_left_alone(text):
    decision = route(text)
    heard = [*decision.calls, *filter(None, [decision.incomplete])]
    assert not [one for one in heard if one.action.domain == "schedule"]


@pytest.mark.parametrize(
    "text",
    [
        "recuérdame a las 5 decirle a Ana que venga mañana",
        "recuérdame a las 5 preguntar si abre los domingos",
        "recuérdame el lunes preguntarle a Ana si viene a las 5",
        "recuérdame avisarle a Ana que llego a las 8",
        "recordame pagar la luz, vence el viernes",
        "recordame sacar turno para el lunes a las 5",
        "recordame pagar la cuota 3/12 a las 5",
        "recuérdame llamar a las dos tías",
        "recuérdame mañana darle de comer a las 2 gatas",
        "recordame mañana pagar la luz, ah no, ya la pagué",
        "recuérdame mañana llamar a Ana, digo a Eva",
        "manda un aviso a Pedro mañana a las 5",
        "envía un recordatorio al equipo el lunes",
        "me recuerdas a mi abuela los domingos",
        "me despiertas a las 7 todos los días y lo odio",
        "necesito una tarea de historia para mañana",
        "quiero un aviso clasificado para el domingo",
        "a las 5 pásame a buscar",
        "ya hice la tarea",
        "agenda del lunes",
    ],
)
def test_it_does_not_act_on_a_time_or_a_task_that_may_be_something_elses(text):
    assert route(text).calls == []


@pytest.mark.parametrize(
    ("text", "when", "title"),
    [
        ("recordame mañana comprar pan porque a las 5 cierran", "mañana", "comprar pan porque a las 5 cierran"),
        ("recordame el jueves pagar la luz, vence a las 5", "el jueves", "pagar la luz, vence a las 5"),
        ("recuérdame en 5 min q tengo q llamar a la Cote", "en 5 min", "llamar a la Cote"),
        ("avísame en una hora pa sacar el queque", "en una hora", "sacar el queque"),
        ("recordame mañana pagar el ABL gracias capo", "mañana", "pagar el ABL"),
        ("oye weon recuérdame mañana pagar la luz", "mañana", "pagar la luz"),
        ("recuérdame a las 5 clases de inglés", "a las 5", "clases de inglés"),
        ("a las 8 dime qué hora es", "a las 8", "dime qué hora es"),
    ],
)
def test_the_title_keeps_its_own_words_and_no_others(text, when, title):
    assert [(call.args["when"], call.args["title"]) for call in route(text).calls] == [(when, title)]
