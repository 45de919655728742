"""It starts on Wednesday 10 March 2027, at 14:20 in Santiago."""

import json
import re
from collections import Counter

import pytest

from houdi.chats.events import Message
from houdi.chats.feed import Entry, feed_key
from houdi.chats.inbox import accept
from houdi.chats.transaction import ChatTransaction
from houdi.features.tasks import tasks
from houdi.roster.people import TERMINAL_ACCOUNT, Sender
from houdi.spanish.rule import Schedule
from houdi_common.limits import schedule as limits
from tests.support.models import calls
from tests.support.world import ADMIN_ID

HOUR, DAY = 3600, 86_400
OWNER = Sender(account=TERMINAL_ACCOUNT)


def id_in(heard):
    return re.search(r"`(\d\w{4})`", heard.text)[1]


def fill(world, count):
    for start in range(0, count, 40):
        changes = ChatTransaction(world.services)
        for number in range(start, min(start + 40, count)):
            due = world.now + DAY + number
            schedule = Schedule(first=due, zone="UTC")
            fields = {"title": f"cosa {number}", "schedule": schedule, "due": due, "created": world.now}
            tasks.insert(changes, tasks.Task(person="owner", sender=OWNER, chat="cli:1", **fields))
        changes.commit()


@pytest.mark.both_backends
def test_a_reminder_is_confirmed_and_arrives_once_on_time(world):
    heard = world.send("recordame mañana a las 5 de la tarde pagar *expensas*")
    assert "«pagar \\*expensas\\*» mañana, jueves 11 de marzo, a las 17:00 (America/Santiago)" in heard

    assert not world.wait(DAY + 2 * HOUR + 40 * 60 - 1).replies
    assert world.wait(1).replies == ["⏰ Recordatorio: pagar \\*expensas\\*"]
    assert not world.wait(DAY).replies
    assert "No tienes tareas" in world.send("/task")


def test_a_phrase_counts_from_when_it_was_said(world):
    world.post("/task add en 30 minutos | té")
    world.now += 600
    world.settle()
    assert "a las 14:50" in world.heard()


def test_it_returns_to_its_chat_and_route_with_buttons_and_a_group_sees_only_its_own(world):
    world.send("/task add mañana | secreto")
    for number, text in enumerate(["/task add en 1 minuto | reunión", "/task list", "/task del secreto"]):
        accept(world.services, "cli:2", Message(sender=OWNER, text=text, group=True, route={"at": number}), id=text)
    world.settle()
    world.wait(60)

    entries = world.ports.store.query(feed_key("cli:2", 0).partition)
    _, listed, refused, reminder = (reply for item in entries for reply in Entry.unpack(item.data).replies)
    assert "reunión" in listed.text and "secreto" not in listed.text
    assert "No encontré" in refused.text
    assert reminder.route == {"at": 0}
    assert [button.command.split()[1] for button in reminder.buttons] == ["done", "snooze", "snooze"]


def test_a_task_is_its_persons_alone(world):
    id = id_in(world.send("/task add mañana | mío"))
    assert "No tienes tareas" in world.send("/task list", user=ADMIN_ID)
    assert "No tienes pendiente" in world.send(f"/task del {id}", user=ADMIN_ID)
    assert "mío" in world.send("/task list", chat=2)


def test_snoozing_twice_gives_one_reminder_and_done_ends_it(world):
    id = id_in(world.send("/task add en 1 minuto | té"))
    world.wait(60)
    for _ in range(2):
        assert "14:31" in world.send(f"/task snooze {id} en 10 minutos")
    assert world.wait(600).replies == ["⏰ Recordatorio: té"]
    assert "14:36" in world.send("posponelo 5 minutos")
    assert "Hecho" in world.send(f"/task done {id}")
    assert not world.wait(HOUR).replies


def test_forgetting_erases_a_delivered_reminder(world):
    id = id_in(world.send("recordame en 1 minuto llamar al urólogo"))
    world.wait(60)
    for approval in world.send("/forget urólogo").pending:
        world.send(f"/approve {approval.id}")
    assert "No tienes pendiente" in world.send(f"/task snooze {id}")


def test_snoozing_a_repetition_leaves_its_rule_alone(world):
    id = id_in(world.send("/task add todos los días a las 15 | pastilla"))
    world.wait(40 * 60)
    assert "15:10" in world.send(f"/task snooze {id} en 10 minutos")
    assert "ya fue pospuesto" in world.send(f"/task snooze {id} en 10 minutos")
    assert len(world.wait(600).replies) == 1
    assert "mañana, jueves 11 de marzo, a las 15:00; todos los días" in world.send("/task")


def test_after_an_outage_it_comes_late_says_so_and_collapses_repeats(world):
    world.send("/task add en 1 minuto | té")
    world.send("/task add cada hora | agua")
    once, repeated = sorted(world.wait(5 * HOUR + 60).replies, reverse=True)
    assert "Llega con 5 h de retraso: era para hoy, miércoles 10 de marzo, a las 14:21" in once
    assert "junté en uno 5 avisos" in repeated
    assert world.wait(HOUR - 60).replies == ["⏰ Recordatorio: agua"]


def test_editing_changes_only_what_is_named(world):
    world.send("recordame mañana a las 10 pagar expensas")
    assert "«pagar expensas» mañana, jueves 11 de marzo, a las 11:00" in world.send("mejor pasalo a las 11")
    heard = world.send("edita la tarea 1 para pasado mañana 09:00")
    assert "«pagar expensas» el viernes 12 de marzo a las 09:00" in heard
    assert "«pagar gas» el viernes 12 de marzo a las 09:00" in world.send("/task edit 1 | | pagar gas")
    assert "ya pasó" in world.send("/task edit 1 | ayer")
    assert world.wait(DAY + 18 * HOUR + 40 * 60).replies == ["⏰ Recordatorio: pagar gas"]


def test_deleting_by_number_follows_the_list_shown_and_a_doubtful_description_asks(world):
    for text in ("a las 15 | llamar a Ana", "a las 16 | llamar al dentista", "a las 17 | pan", "a las 18 | té"):
        world.send(f"/task add {text}")
    world.send("lista mis tareas")
    assert "Hay 2 tareas que coinciden" in world.send("borra el recordatorio de llamar")
    assert "Ana" in world.send("elimina la tarea 1")
    assert "dentista" in world.send("elimina la tarea 2")
    assert "pan" in world.send("cancela el recordatorio de las 5")
    assert "té" in world.send("/task del last")
    assert not world.wait(DAY).replies


def test_a_list_can_be_narrowed_to_some_days(world):
    for text in ("mañana | pan", "el sábado | feria", "el domingo | asado"):
        world.send(f"/task add {text}")
    assert re.findall(r"\d\. (\w+)", world.send("¿qué tengo agendado para el finde?").text) == ["feria", "asado"]


def test_what_is_missing_or_past_is_asked_for(world):
    assert "¿Cuándo" in world.send("recordame llamar a mamá")
    assert "«llamar a mamá» el viernes 12 de marzo a las 18:00" in world.send("el viernes a las 6")
    assert "¿A qué hora?" in world.send("ponme una alarma para el sábado")
    assert "«Alarma» el sábado 13 de marzo a las 06:00" in world.send("a las 6")
    assert "ya pasó" in world.send("recordame hoy a las 9 de la mañana regar")
    assert "«regar» mañana" in world.send("mañana a las 9")
    assert "¿Qué te recuerdo?" in world.send("recordame mañana a las 10")
    assert "«pagar la luz» mañana, jueves 11 de marzo, a las 10:00" in world.send("pagar la luz")


def test_a_zone_is_chosen_by_city_and_stays_on_each_task(world):
    world.send("/task add mañana a las 13 | antes")
    assert "America/Mexico_City" in world.send("/timezone Ciudad de México")
    assert "13:00 (America/Mexico_City)" in world.send("/task add mañana a las 13 | después")
    assert "No conozco" in world.send("/timezone Narnia")
    assert world.wait(22 * HOUR + 40 * 60).replies == ["⏰ Recordatorio: antes"]
    assert world.wait(3 * HOUR).replies == ["⏰ Recordatorio: después"]


def test_an_instruction_runs_through_the_gate_and_asks_first_when_stale(world):
    id = id_in(world.send("/task add todos los días a las 15 | /exec echo hola-mundo"))
    assert "hola-mundo" in world.wait(40 * 60).replies[-1]

    assert len((stale := world.wait(DAY + 2 * HOUR)).replies) == 1
    assert "¿La ejecuto ahora?" in stale
    assert "hola-mundo" in world.send(f"/task run {id}")
    assert "no tiene una ejecución atrasada" in world.send(f"/task run {id}")


def test_an_instruction_in_plain_words_runs_with_no_model(world):
    assert "Se repite todos los días a las 08:00" in world.send("todos los días a las 8 dime cuánto disco queda")
    announced, answer = world.wait(17 * HOUR + 40 * 60).replies
    assert "Tarea programada" in announced and "libre" in answer


def test_a_scheduled_turn_cannot_schedule(world):
    assert "no puede programar" in world.send("/task add mañana | /task add mañana | otra")
    world.model.will(calls("add_task", when="en 1 minuto", title="otra"), "Hecho.")
    world.send("/task add en 1 minuto | dime un poema y repítelo luego")
    world.wait(60)
    assert "add_task" not in world.model.prompts[0].callable
    assert "No tienes tareas" in world.send("/task")


def test_an_instruction_that_keeps_failing_is_paused_until_resumed(world):
    id = id_in(world.send("/task add cada minuto | /timezone Narnia"))
    assert ["Pausé" in world.wait(60) for _ in range(limits.TASK_FAILURES)] == [False, False, True]
    assert not world.wait(60).replies
    assert "en pausa" in world.send("/task")
    world.send(f"/task resume {id}")
    assert "No conozco" in world.wait(60)


def test_the_model_passes_a_phrase_and_code_writes_the_receipt_or_flags_its_absence(world):
    world.model.will(calls("add_task", when="en 30 minutos", title="mirar el horno"), "Te avisaré.")
    heard = world.send("tengo algo en el horno, ¿te encargas del recordatorio?")
    assert "a las 14:50" in heard and "Aviso" not in heard

    world.model.will("Listo, revisaré el sitio cada 30 minutos.")
    assert "no quedó programado nada" in world.send("estate pendiente de mi sitio")


def test_limits_are_refused_with_their_cause(world, monkeypatch):
    assert "una vez por minuto" in world.send("/task add cada 5 segundos | x")
    assert "demasiado largo" in world.send("/task add mañana | " + "x" * (limits.TASK_TITLE_CHARS + 1))
    monkeypatch.setattr(limits, "TASKS_PER_PERSON", 2)
    fill(world, 2)
    assert "es el máximo" in world.send("/task add mañana | x")
    world.send("/task del 1")
    assert "Listo" in world.send("/task add mañana | x")


def test_many_tasks_cost_an_addition_nothing_and_are_listed_and_deleted_whole(world, monkeypatch):
    def cost_of_adding():
        cost, store = Counter(), type(world.ports.store)
        with monkeypatch.context() as patch:
            for name in ("get", "query", "commit"):
                real = getattr(store, name)

                def counted(*args, name=name, real=real, **options):
                    result = real(*args, **options)
                    cost.update({name: 1, "items read": len(result or ())})
                    return result

                patch.setattr(store, name, counted)
            world.post("/task add en un año | x")
            world.settle()
        world.heard()
        return cost

    cost_of_adding()
    few = cost_of_adding()
    fill(world, 57)
    assert cost_of_adding() == few

    assert "Hay 40 más" in world.send("/task list")
    assert "\n60. x" in world.send("/task list all")
    assert "cosa 49" in world.send("/task del 50")
    assert "Eliminé 59 tareas" in world.send(f"/approve {world.send('borra todas mis tareas').approval}")
    assert "No tienes tareas" in world.send("/task")


def test_houdi_when_answers_each_line(houdi):
    asked = {"now": "2027-03-10T14:20:00", "tz": "America/Santiago"}
    lines = [json.dumps({"text": text, **asked}) for text in ("mañana", "los lunes a las 8", "ayer")]
    output = houdi.run("when", "--json", input="\ufeff" + "\r\n".join([*lines, "{"])).stdout
    once, repeated, past, broken = map(json.loads, output.splitlines())
    assert once == {"times": ["2027-03-11T09:00:00-03:00"], "problem": None}
    assert repeated["times"] == [f"2027-03-{day}T08:00:00-03:00" for day in (15, 22, 29)]
    assert past == {"times": [], "problem": "past"}
    assert broken["problem"] == "not understood"


def test_the_list_can_be_narrowed_to_a_period(world):
    for day, title in (("9", "antes"), ("11", "dentro"), ("13", "luego")):
        world.send(f"/task add el {day} de abril | {title}")
    listed = world.send("/task list del 10 al 12 de abril").replies[0]
    assert [title for title in ("antes", "dentro", "luego") if title in listed] == ["dentro"]


def test_overdue_reminders_keep_their_order(world):
    for minutes in range(1, 7):
        world.send(f"/task add en {minutes} minutos | paso {minutes}")
    assert re.findall(r"paso (\d)", world.wait(3600).text) == list("123456")


@pytest.mark.parametrize(
    ("when", "change", "said"),
    [
        ("el jueves a las 18:00", "que sea todas las semanas", "jueves 11 de marzo, a las 18:00"),
        ("el 15 a las 10", "hazlo todos los meses", "lunes 15 de marzo a las 10:00"),
        ("el 3 de mayo a las 8", "que sea todos los años", "lunes 3 de mayo a las 08:00"),
        ("el viernes a las 9", "que sea cada dos semanas", "viernes 12 de marzo a las 09:00"),
        ("el viernes a las 9", "que sea todos los lunes", "lunes 15 de marzo a las 09:00"),
    ],
)
def test_a_repetition_that_names_no_day_keeps_the_reminders_own(world, when, change, said):
    world.send(f"recordame {when} regar")
    heard = world.send(change)
    assert said in heard
    assert "Se repite" in heard


def test_timers_are_listed_and_cancelled_apart_from_reminders(world):
    for text in ("recordame mañana a las 9 regar", "pon un temporizador de 5 minutos", "pon un timer de 9 minutos"):
        world.send(text)
    listed = world.send("muéstrame mis temporizadores").text
    assert (listed.count("Temporizador"), "regar" in listed) == (2, False)

    assert "regar" not in world.send("cancela todos los temporizadores")
    assert "Eliminé 2 tareas" in world.send("sí")
    assert "regar" in world.send("/task")

    world.send("recordame mañana a las 9 cambiar el temporizador y la alarma")
    assert "No encontré" in world.send("cancela el temporizador")
    assert "No encontré" in world.send("borra todas las alarmas")


def test_an_appointment_is_booked_found_and_cancelled_in_a_calendars_words(world):
    world.send("recordame mañana a las 9 regar")
    assert "«cita con el dentista»" in world.send("programa una cita con el dentista el viernes a las 4 de la tarde")
    assert "regar" not in world.send("¿a qué hora es mi cita con el dentista?")
    assert "dentista" in world.send("¿qué hay en mi calendario el viernes por la tarde?")
    assert "Ninguna" in world.send("¿tengo alguna cita el viernes por la mañana?")

    assert "dentista" in world.send("quita la cita con el dentista de mi calendario")
    assert "regar" in world.send("borra el próximo evento")
    assert "No tienes tareas" in world.send("/task")
