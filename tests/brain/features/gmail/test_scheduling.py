import pytest

from tests.support.models import calls

DAY = 86_400


def test_a_scheduled_mail_is_approved_once_and_goes_out_as_approved(world, gmail):
    (world.workspace / "plan.txt").write_text("aprobado")
    asked = world.send('/gmail schedule "en 10 días" ana@empresa.com "Plan" "Va el plan" attach=plan.txt')
    assert "Va el plan" in asked and "20 de marzo" in asked
    assert "programé" in world.send("sí")
    (world.workspace / "plan.txt").write_text("cambiado")
    for blob in world.ports.blobs.names("tmp/gmail/"):
        world.ports.blobs.delete(blob)

    world.wait(9 * DAY)
    assert gmail.sent == []
    heard = world.wait(DAY + 1)

    assert "Correo enviado" in heard and not heard.pending
    assert [(sent.text, sent.files) for sent in gmail.sent] == [("Va el plan", {"plan.txt": b"aprobado"})]
    assert world.ports.blobs.names("gmail/")
    for _ in range(4):
        world.wait(8 * DAY)
    assert world.ports.blobs.names("gmail/") == [] and len(gmail.sent) == 1


def test_a_repeating_mail_asks_again_only_in_safe_mode(world, gmail):
    world.send("todos los días a las 14:30 mandale un mail a ana@empresa.com diciendo buen día")
    world.send("sí")
    world.wait(601)
    world.wait(DAY)
    assert [sent.text for sent in gmail.sent] == ["Buen día"] * 2
    world.send("/safe on")
    assert "Enviar este correo programado" in world.wait(DAY)
    assert len(gmail.sent) == 2


def test_one_that_is_denied_or_past_is_never_sent(world, gmail):
    world.send('/gmail schedule "en 5 minutos" ana@empresa.com "a" "b"')
    world.send("no")
    assert "ya pasó" in world.send('/gmail schedule "ayer a las 9" ana@empresa.com "a" "b"')
    world.wait(600)
    assert gmail.sent == []


@pytest.mark.parametrize(
    "said",
    [
        ["mañana a las 9 mandale a Ana un mail diciendo que voy a las 10:15"],
        ["mándale a Ana mañana a las 9 un correo: Voy a las 10:15"],
        ["mañana a las 9:00 avisale a Ana por mail que voy a las 10:15"],
        ["agendá un mail a Ana para mañana a las 9 asunto: Hola cuerpo: Voy a las 10:15"],
        ["mañana a las 9 mandale un mail a Ana", "Voy a las 10:15"],
        ["/task add mañana a las 9 | enviá un correo a Ana diciendo que voy a las 10:15"],
        ['/task add mañana a las 9 | /gmail send Ana "Hola" "Voy a las 10:15"'],
    ],
    ids=lambda said: said[0],
)
def test_however_it_is_scheduled_it_is_approved_then_and_not_when_due(world, gmail, said):
    world.send("agrega destinatario Ana ana@empresa.com")
    *_, asked = map(world.send, said)
    assert "Voy a las 10:15" in asked and "a las 09:00" in asked
    world.send(f"/approve {asked.approval}")
    assert gmail.sent == []

    assert not world.wait(18 * 3_600 + 41 * 60).pending
    assert [(sent.mime["to"], sent.text) for sent in gmail.sent] == [("Ana <ana@empresa.com>", "Voy a las 10:15")]


def test_the_model_is_sent_to_the_tool_that_approves_it_now(world, gmail):
    order = "envía un correo a ana@empresa.com diciendo hola"
    world.model.will(calls("add_task", when="mañana a las 9", title=order, execute=True), "Bien.")
    world.send("/ask programa el saludo")
    assert "gmail_schedule" in str(world.model.prompts[-1].body["messages"][-1])
    assert order not in world.send("/task list")
