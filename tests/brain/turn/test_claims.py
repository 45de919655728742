import pytest

from houdi import app
from houdi.turn.claims import unbacked
from tests.support.models import runs

ASKED = "ocúpate de eso, por favor"


@pytest.mark.parametrize(
    ("answer", "domain"),
    [
        ("Listo, programé una revisión cada 30 minutos.", "schedule"),
        ("¡Hecho! He creado el recordatorio.", "schedule"),
        ("Ya lo programé.", "schedule"),
        ("Listo, quedó programado.", "schedule"),
        ("Te lo agendé para el lunes.", "schedule"),
        ("✅ **Recordatorio creado** para mañana.", "schedule"),
        ("Perfecto, te recordaré mañana a las 9.", "schedule"),
        ("Listo. Te aviso a las 18.", "schedule"),
        ("De acuerdo, voy a revisar el disco cada 30 minutos.", "schedule"),
        ("Ya le envié el correo a tu contador.", "gmail"),
        ("Correo enviado.", "gmail"),
        ("Lo guardé en mi memoria.", "memory"),
        ("Borré el archivo viejo.", "workspace"),
        ("Acabo de crear `notas.txt`.", "shell"),
        ("Reinicié nginx.", "shell"),
    ],
)
def test_a_claim_needs_an_action_behind_it(answer, domain):
    assert "Aviso" in unbacked(app.catalog().claims, ASKED, answer, {"weather"})
    assert unbacked(app.catalog().claims, ASKED, answer, {domain}) is None


@pytest.mark.parametrize(
    "answer",
    [
        "Listo.",
        "La capital de Chile es Santiago.",
        "No programé ningún recordatorio.",
        "Todavía no he enviado el correo.",
        "¿Quieres que envíe el correo?",
        "Puedo crear un recordatorio para mañana.",
        "Si me das la hora, te avisaré mañana.",
        "Una tarea programada se ejecuta sola.",
        "Te recuerdo que mañana es feriado.",
        "El partido está programado para el martes.",
        "El archivo que creé antes sigue ahí.",
        "Ayer te agendé esa reunión.",
        "Cree un archivo y guarde los cambios.",
        "Dile: «ya envié el correo».",
        "Usa esto:\n```\necho 'Borré el archivo'\n```",
        "> Reinicié el servidor",
        "Creé una lista con tres ideas:",
        "Te dejé abajo una lista de tareas:",
        "Tarea programada: un trabajo que corre solo.",
    ],
)
def test_an_ordinary_answer_is_left_alone(answer):
    assert unbacked(app.catalog().claims, ASKED, answer, set()) is None


@pytest.mark.parametrize("asked", ["¿ya lo mandaste?", "¿lo has enviado?", "traduce: I sent the mail", "redactá algo"])
def test_a_text_or_a_question_about_the_past_is_not_a_request(asked):
    assert unbacked(app.catalog().claims, asked, "Ya envié el correo.", set()) is None


def test_the_person_and_the_model_both_learn_that_nothing_was_done(world):
    world.model.will(
        "Listo, programé una revisión cada 30 minutos.", runs("ls"), "Ejecuté el comando.", "Reinicié todo."
    )

    assert "en este turno no quedó programado nada" in world.send(ASKED).replies[1]
    assert "Aviso" not in world.send(ASKED)
    assert "no quedó programado nada" in world.model.prompts[1].text
    assert "no se ejecutó nada" in world.send(f"/shell {ASKED}")
