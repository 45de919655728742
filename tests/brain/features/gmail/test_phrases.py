from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from houdi import app
from houdi.router.router import Router, Situation

NOW = datetime(2027, 3, 10, 14, 20, tzinfo=ZoneInfo("America/Santiago"))
UNREAD = {"query": "is:unread"}


def heard(text, shown=None):
    return [
        (call.action.name, call.args) for call in Router(app.catalog()).route(text, Situation(NOW, shown, shown)).calls
    ]


@pytest.mark.parametrize(
    ("text", "action", "args"),
    [
        ("che fijate si tengo mails nuevos", "list", UNREAD),
        ("¿hay algo nuevo en mi mail?", "list", UNREAD),
        ("¿podés revisar mi correo?", "list", {}),
        ("dame los 3 últimos mails de Juan Pérez", "list", {"sender": "Juan Pérez", "limit": 3}),
        ("¿Ana me mandó algún correo?", "list", {"sender": "Ana"}),
        ("busca en mi correo la factura de Edenor", "list", {"query": "factura Edenor"}),
        ("muestra los correos de la última semana", "list", {"query": "newer_than:7d"}),
        ("¿llegó algún correo del banco?", "list", {"sender": "banco"}),
        ("a quiénes tengo de destinatarios", "recipients.list", {}),
        ("leé el último correo no leído", "read", {"unread": True}),
        ("¿quién me mandó el último mail?", "read", {"message": "ultimo"}),
        ("borra los correos 1, 2 y 4", "trash", {"message": "1,2,4"}),
        ("dile a mi mamá por correo que llegué", "send", {"to": "mi mamá", "body": "Llegué"}),
        (
            "enviar mail a a@x.com asunto Hola cuerpo Qué tal",
            "send",
            {"to": "a@x.com", "subject": "Hola", "body": "Qué tal"},
        ),
        (
            'mandale un mail a Ana y a Luis con asunto "Año" y cuerpo "Nos vemos" cc: c@x.com',
            "send",
            {"to": "Ana y a Luis", "subject": "Año", "body": "Nos vemos", "cc": "c@x.com"},
        ),
        (
            "mañana a las 9 mandame un mail que diga pagar la luz",
            "schedule",
            {"to": "yo", "when": "mañana a las 9", "body": "Pagar la luz"},
        ),
        ("manda un correo a Ana diciendo que voy mañana a las 9", "send", {"to": "Ana", "body": "Voy mañana a las 9"}),
        (
            "manda un correo a Ana mañana a las 9 diciendo que voy",
            "schedule",
            {"to": "Ana", "when": "mañana a las 9", "body": "Voy"},
        ),
    ],
)
def test_everyday_requests(text, action, args):
    assert heard(text) == [(f"gmail.{action}", args)]


@pytest.mark.parametrize(
    ("text", "action", "args"),
    [
        ("leé el segundo", "read", {"message": "2"}),
        ("revisa el correo", "list", {}),
        ("lee el correo", "read", {"message": ""}),
        ("márcalos como leídos", "markread", {"message": "todos"}),
        ("borra el 1 y el 3", "trash", {"message": "1,3"}),
        ("contéstale que no puedo", "reply", {"message": "", "body": "No puedo"}),
        ("reenviáselo a Ana", "forward", {"message": "", "to": "Ana"}),
    ],
)
def test_follow_ups_after_mail(text, action, args):
    assert heard(text, "mail") == [(f"gmail.{action}", args)]


@pytest.mark.parametrize("text", ["leé el segundo", "borra el 1 y el 3", "borralo", "reenviáselo a Ana"])
def test_after_files_they_are_not_about_mail(text):
    assert not [name for name, _ in heard(text, "file") if name.startswith("gmail.")]


@pytest.mark.parametrize(
    "text",
    [
        "escribe un correo a Luis preguntando si viene",
        "mandale un mail a Ana sobre la reunión",
        "mandale un mail a Ana diciendo que llego y recordame llamarla",
        "mandale un mail a Ana cuando termine el backup diciendo listo",
        "mandale el mail de mañana a Ana diciendo hola",
        "mandale un mail a Ana sobre la reunión de mañana",
        "mandale a Ana un mail mañana o el jueves diciendo hola",
        "dile a Ana que te mando todo por correo",
        "borra todos los correos",
        "bórralos",
        "correos de la semana pasada",
        "busca en mi correo el último aviso de ayer",
    ],
)
def test_what_needs_judgement_is_left_to_the_model(text):
    assert heard(text, "mail") == []
