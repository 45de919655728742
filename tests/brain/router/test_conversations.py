import json
import re

import pytest


def test_a_missing_argument_is_asked_for_and_the_answer_completes_the_request(world):
    assert world.send("recordame pagar expensas").text == "¿Cuándo te lo recuerdo?"
    world.configure()
    world.wait(290)

    assert "pagar expensas" in world.send("mañana a las 10, porfa")
    assert "10:00" in world.send("lista mis tareas")
    assert world.model.prompts == []


def test_a_question_is_forgotten_after_five_minutes(world):
    world.send("recordame pagar expensas")
    world.wait(301)
    world.model.will("¿Qué pasa mañana?")

    assert world.send("mañana a las 10").text == "¿Qué pasa mañana?"


def test_a_question_can_be_dismissed_or_left_for_another_request(world):
    world.send("recordame mañana a las 9")
    assert world.send("nada, olvidalo").text == "De acuerdo, lo dejo."
    world.send("recordame mañana a las 9")
    assert "Memoria RAM" in world.send("¿cuánta ram queda?")
    assert "09:00" not in world.send("/task list")


def test_an_answer_that_could_be_an_order_is_only_an_answer(world):
    (world.workspace / "a.txt").write_text("x")
    world.send("recordame mañana a las 9")

    assert "09:00" in world.send("borrar el archivo a.txt")
    assert (world.workspace / "a.txt").exists()


def test_a_chain_runs_in_order(world):
    (world.workspace / "notas.txt").write_text("x")
    world.send("crea la carpeta viejo y después mueve notas.txt a viejo/notas.txt")
    assert (world.workspace / "viejo/notas.txt").read_text() == "x"


def test_the_model_gets_the_tools_that_the_request_probably_needs(world):
    world.model.will("Bien.", "Veamos.")
    world.send("hola, ¿cómo estás? Contame un chiste")
    world.send("reorganiza mis recordatorios de la semana como te parezca")

    chatting, scheduling = world.model.prompts
    assert "list_tasks" in set(scheduling.explained) - set(chatting.explained)
    assert "list_recipients" not in scheduling.explained
    assert {"run_commands", "more_tools"} <= chatting.callable
    assert len(json.dumps(json.loads(world.model.requests[0].body), ensure_ascii=False)) < 8_000


def test_machine_questions_are_answered_under_a_profile_with_few_programs(world, tmp_path):
    (tmp_path / "agents").mkdir()
    profile = {"name": "operator", "workspaceOnly": True, "allowCommands": ["uptime", "df", "free", "ps", "cat"]}
    (tmp_path / "agents/operator.json").write_text(json.dumps(profile))
    world.start_runner(HOUDI_AGENTS_DIR=str(tmp_path / "agents"))

    overview = world.send("¿cómo anda el servidor?").text
    assert re.search(r"(?s)encendido.*Carga de la CPU.*Memoria RAM.*libres de", overview)
    assert "PID" in world.send("¿qué proceso consume más memoria?")


def test_machine_questions_obey_safe_mode_and_shell_mode(world):
    world.send("/safe on")
    asked = world.send("¿cuánto disco queda?")
    assert "cuánto disco queda" in asked
    assert "libres de" in world.send(f"/approve {asked.approval}")

    world.send("/shellmode off")
    world.model.will("No puedo ejecutar comandos aquí.")
    assert world.send("¿cuánto disco queda?").text == "No puedo ejecutar comandos aquí."


def test_a_scheduled_question_is_answered_with_no_model(world):
    world.send("todos los días a las 15:00 dime cuánto disco queda")
    assert "libres de" in world.wait(40 * 60)


def test_an_answer_goes_to_the_open_question_and_never_to_the_task_before_it(world):
    world.send("recordame mañana a las 10 pagar expensas")
    world.send("recordame comprar leche")
    assert "comprar leche" in world.send("mejor mañana a las 5")
    world.send("recordame comprar pan")
    world.model.will("¿El pan?")
    assert world.send("pasalo a las 11").text == "¿El pan?"

    assert re.findall(r"\d\d:00", world.send("/task list").text) == ["10:00", "17:00"]


def test_an_answer_that_is_not_enough_is_asked_about_in_turn(world):
    world.send("recordame llamar a mamá")
    assert "no existe" in world.send("el 31 de febrero")
    assert "«llamar a mamá» mañana" in world.send("mañana")
    world.send("recordame regar")
    assert world.send("hoy").text == "¿A qué hora?"
    assert re.search("«regar» hoy.* 23:50", world.send("a las 23:50").text)


@pytest.mark.parametrize(
    ("asked", "answers"),
    [
        ("recordame mañana a las 9", ["llamar a Ana digo a Eva", "mejor a las 10", "regar todos los días", "espérame"]),
        ("crea un recordatorio", ["llamar a Ana digo a Eva mañana a las 9", "regar el jueces a las 9"]),
    ],
)
def test_an_answer_with_a_correction_or_another_time_goes_to_the_model(world, asked, answers):
    for answer in answers:
        assert "¿Qué te recuerdo" in world.send(asked)
        world.model.will("Veamos.")
        assert world.send(answer).text == "Veamos."


def test_a_title_given_as_an_answer_loses_its_lead(world):
    world.send("recordame mañana a las 9")
    assert "«ir al banco»" in world.send("que tengo que ir al banco")


def test_a_follow_up_does_not_reach_back_past_another_subject(world):
    world.send("recordame mañana a las 10 pagar expensas")
    world.model.will("A las 8 está bien.", "También.")
    world.send("¿a qué hora me conviene salir a correr?")

    assert world.send("mejor a las 6").text == "También."


def test_an_impossible_date_can_be_replaced_and_the_task_then_taken_back(world):
    world.send("recuérdame el 30 de febrero pagar")
    assert "«pagar» mañana" in world.send("mañana")
    assert "Eliminé" in world.send("no, cancélalo")


def test_putting_off_a_repetition_before_it_fires_moves_that_time_only(world):
    world.send("recuérdame todos los días a las 8 tomar la pastilla")
    assert re.search("a las 08:10 .* todos los días a las 08:00", world.send("posponelo 10 minutos").text)


@pytest.mark.parametrize("answer", ["2", "la segunda", "{code}", "borra la 2"])
def test_which_of_several_tasks_is_answered_by_number_or_code(world, answer):
    world.send("recordame mañana a las 8 regar")
    world.send("recordame mañana a las 9 llamar al dentista")
    code = re.search("`(.+)`", world.send("recordame mañana a las 10 pagar al dentista").text)[1]
    world.send("/task list")
    world.send("borra el recordatorio del dentista")

    assert f"Eliminé la tarea `{code}`" in world.send(answer.format(code=code.lower()))
    world.model.will("¿Uno qué?")
    assert world.send("1").text == "¿Uno qué?"
