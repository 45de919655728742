from datetime import date, datetime

import pytest

from houdi.features.weather import periods, phrases
from houdi.spanish.hearing import Utterance
from tests.support.http import HANG_UP, Response
from tests.support.models import calls
from tests.support.world import ADMIN_ID


@pytest.mark.both_backends
def test_the_forecast_has_now_the_next_days_and_its_source(world, web):
    heard = world.send("/weather Viña del Mar")

    assert heard.text.splitlines()[:6] == [
        "**Viña del Mar, Valparaíso, Chile**",
        "",
        "- Ahora: 21 °C, parcialmente nublado, sensación de 20 °C, humedad 40 %, viento de 12 km/h",
        "- Hoy: 9 a 27 °C, mayormente despejado, 5 % de probabilidad de lluvia",
        "- Mañana: 10 a 28 °C, lluvia, 85 % de probabilidad de lluvia",
        "- Viernes 12: 11 a 29 °C, mayormente despejado, 5 % de probabilidad de lluvia",
    ]
    assert "Open-Meteo.com" in heard


def test_plain_questions_are_answered_with_no_model(world, web):
    for question, answer in {
        "¿va a llover mañana?": "Sí, se espera lluvia mañana.",
        "¿llueve mañana por la mañana?": "No se espera lluvia mañana de 6 a 12 h.",
        "¿llevo paraguas mañana a la noche?": "Sí, se espera lluvia mañana de 20 a 24 h.",
        "¿va a llover el finde?": "No se espera lluvia en esos días.",
        "¿hace frío en Madrid?": "Sin frío ahora: 21 °C.",
        "¿hará calor el domingo?": "Sí, calor el domingo 14: máxima de 31 °C.",
        "¿a qué hora se pone el sol?": "se pone a las 20:09",
        "/weather Madrid el 24 de marzo": "- Miércoles 24: 23 a 41 °C, mayormente despejado\n",
        "/weather Madrid el 20 de abril": "El pronóstico llega hasta el jueves 25",
    }.items():
        assert answer in world.send(question), question


def test_the_town_is_remembered_for_its_person_only(world, web):
    assert "Supuse el lugar por tu zona horaria" in world.send("/weather")
    assert "La recordaré" not in world.send("¿qué tiempo hace en Madrid?")
    assert "La recordaré" in world.send("/weather viña")
    world.send("/weather Madrid")

    assert "Viña del Mar" in world.send("/weather", chat=2)
    assert "Santiago" in world.send("/weather", chat=3, user=ADMIN_ID)
    world.send("/weather set Córdoba, España")
    assert "Andalucía" in world.send("¿cómo está el clima?")
    assert "Andalucía" in world.send("/weather Córdoba")
    world.send("/weather reset")
    world.configure(HOUDI_TIMEZONE="UTC")
    assert "¿De qué ciudad?" in world.send("/weather")


def test_namesakes_are_told_apart(world, web):
    for zone, typed, title in [
        ("America/Argentina/Buenos_Aires", "cordoba", "Córdoba, Argentina"),
        ("Europe/Madrid", "Córdoba", "Córdoba, Andalucía, España"),
        ("America/Mexico_City", "Córdoba", "Córdoba, Veracruz, México"),
        ("America/Buenos_Aires", "Córdoba España", "Córdoba, Andalucía, España"),
        ("Europe/Madrid", "Córdoba (Argentina)", "Córdoba, Argentina"),
        ("Europe/Madrid", "Córdoba, Veracruz", "Córdoba, Veracruz, México"),
        ("America/Bogota", "Madrid", "Madrid, Comunidad de Madrid, España"),
        ("Europe/Madrid", "CABA", "Buenos Aires, Argentina"),
    ]:
        world.configure(HOUDI_TIMEZONE=zone)
        assert f"**{title}**" in world.send(f"/weather {typed}"), (zone, typed)
        world.send("/weather reset")
    assert "`/weather Córdoba, Argentina`" in world.send("/weather Córdoba")
    assert "No encontré «Macondo»" in world.send("/weather Macondo")


def test_a_failing_service_is_named_with_its_cause(world, web):
    for answer, cause in [
        (Response({"error": True}, 429), "está limitando las consultas"),
        (Response("", 503), "está fallando (error 503)"),
        (Response({"daily": {"time": 3}}), "una respuesta que no entiendo"),
        (HANG_UP, "No pude conectarme con Open-Meteo"),
    ]:
        web.broken["open_meteo"] = answer
        assert cause in world.send("/weather Madrid")


def test_after_reading_the_model_may_ask_only_about_places_that_the_person_named(world, web):
    world.model.will(
        calls("get_weather", place="Madrid"),
        calls("get_weather", place="Córdoba, España"),
        calls("get_weather", place="dato privado"),
    )

    heard = world.send("/ask compara Madrid con Córdoba")

    assert "dato privado" in heard.pending[0].summary
    assert [request.query["name"] for request in web.asked("open_meteo_geocoding")] == ["Madrid", "Córdoba"]


def test_a_note_about_where_one_lives_gives_the_town_until_another_is_set(world, web):
    world.send("/remember vivo en Madrid")
    world.send("acordate que vivo en Viña del Mar con mi perro")
    world.send("/remember mi hermana vive en Córdoba")
    world.send("/weather Madrid")
    assert "**Viña del Mar" in world.send("¿va a llover mañana?")
    world.send("/remember vivo en un departamento")
    assert "**Santiago" in world.send("/weather")
    world.send("/weather set Buenos Aires")
    assert "**Buenos Aires" in world.send("/weather")


def hear(text):
    return phrases.hear(Utterance(text, datetime.fromisoformat("2027-03-10T14:20-03:00")))


@pytest.mark.parametrize(
    ("text", "args"),
    [
        ("mañana llueve en la plata", {"place": "la plata", "when": "mañana", "about": "rain"}),
        ("en Temuco, hace harto frío", {"place": "Temuco", "about": "cold"}),
        ("clima en Santo Domingo el domingo", {"place": "Santo Domingo", "when": "el domingo"}),
        ("clima en 9 de Julio", {"place": "9 de Julio"}),
        ("cómo va a estar el clima ahorita", {"when": "ahorita"}),
        ("sabes si va a nevar esta noche", {"when": "esta noche", "about": "snow"}),
        ("el tiempo para mañana en Bilbao", {"place": "Bilbao", "when": "para mañana"}),
        ("qué temperatura hace afuera", {}),
        ("cómo va a estar el finde en Mar del Plata", {"place": "Mar del Plata", "when": "el finde"}),
        ("va a hacer calorcito mañana en Monterrey?", {"place": "Monterrey", "when": "mañana", "about": "heat"}),
        ("va llover pa mañana en Punta del Este", {"place": "Punta del Este", "when": "pa mañana", "about": "rain"}),
        ("clima General Roca hoy y mañana", {"place": "General Roca", "when": "hoy y mañana"}),
        ("cómo va a estar mañana en la oficina", None),
        ("clima en general", None),
        ("temperatura en el horno", None),
        ("temperatura de la GPU", None),
        ("el tiempo de descarga", None),
        ("tiempo", None),
        ("clima en Lima y en Quito", None),
        ("si llueve mañana cancela la tarea", None),
        ("el clima todos los días a las 8", None),
        ("qué tiempo hará el 31 de febrero", None),
    ],
)
def test_a_question_is_heard_whole_or_not_at_all(text, args):
    assert hear(text) == args


@pytest.mark.parametrize(
    ("phrase", "first", "last", "hours"),
    [
        ("esta mañana", 10, 10, range(6, 12)),
        ("hoy y mañana", 10, 11, None),
        ("el sábado y domingo", 13, 14, None),
        ("pasado mañana", 12, 12, None),
        ("el miércoles", 10, 10, None),
        ("el próximo miércoles", 17, 17, None),
        ("la semana que viene", 15, 21, None),
        ("este fin de semana", 13, 14, None),
        ("los próximos tres días", 10, 12, None),
        ("mañana a las 5", 11, 11, range(17, 18)),
        ("el viernes a las 8 de la mañana", 12, 12, range(8, 9)),
    ],
)
def test_periods(phrase, first, last, hours):
    assert periods.resolve(phrase, date(2027, 3, 10)) == periods.Period(
        date(2027, 3, first), date(2027, 3, last), hours
    )
