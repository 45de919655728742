"""Model-labelled cases. Unless a test says otherwise, it is Wednesday 10 March 2027, 14:20, in Santiago."""

from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

import pytest

from houdi.spanish import times
from houdi.spanish.changing import changed
from houdi.spanish.finding import find
from houdi.spanish.parts import Unclear
from houdi.spanish.saying import repeat_in_words
from houdi.spanish.zones import zone_named

SANTIAGO = ZoneInfo("America/Santiago")
NOW = datetime(2027, 3, 10, 14, 20, tzinfo=SANTIAGO)

MEANINGS = {
    "03-10 14:20:30": "en 30 segundos|en medio minuto|en 30s|dentro de treinta segundos",
    "03-10 14:30": "en 10 minutos|en 10 min|en 10'|en diez minutitos|en 10 minutos más|10 minutos más|en 10m|en 10"
    "|en unos 10 minutos|de acá a 10 minutos|a las 2 y media|a las dos y media de la tarde|14:30|14h30|14.30 hs",
    "03-10 14:35": "en un cuarto de hora|en 15min|dentro de quince minutos",
    "03-10 14:50": "en media hora|en media horita|dentro de media hora|en 1/2 hora|diez para las 3|a las 3 menos 10",
    "03-10 15:05": "en tres cuartos de hora|en cuarenta y cinco minutos|a las 3 y 5|a las tres con cinco|a las 15 05",
    "03-10 15:50": "en hora y media|en una hora y media|en 1 hora 30 minutos|en 1h30|en 1,5 horas|en 90 minutos"
    "|en una hora y treinta minutos|en una hora con 30 minutos",
    "03-10 16:20": "en 2 horas|en dos horitas|en un par de horas|en 2hs|en 2 hrs|en dos horas más"
    "|en ciento veinte minutos",
    "03-10 16:00": "esta tarde|hoy a la tarde|hoy en la tardecita|a las cuatro en punto",
    "03-10 17:00": "a las 5|a las 5 de la tarde|5 de la tarde|5pm|5 p.m.|5 p. m.|tipo 5|tipo cinco|a eso de las 5|17hs"
    "|como a las 5|sobre las cinco|hacia las 17|por ahí de las 5|hoy a las 5|esta tarde a las 5|a las 17 horas|alas 5"
    "|a las17|A LAS CINCO|hoy día a las 5|alrededor de las 17:00|a las 1700|para las 5|a las 17 hrs."
    "|tipo 5 de la tarde",
    "03-10 19:45": "un cuarto para las 8|al cuarto para las ocho|a las 8 menos cuarto|quince para las 8 de la noche"
    "|a un cuarto para las 8|a las siete y tres cuartos|siete cuarenta y cinco pm|15 minutos antes de las 8",
    "03-10 21:00": "esta noche|hoy a la noche|hoy en la noche|a la nochecita|a las 9|a las 9 de la noche"
    "|hoy x la noche",
    "03-10 21:30": "9 y media|a las nueve y media|esta noche a las 9 y media|nueve y media de la noche",
    "03-11 00:00": "a medianoche|a la medianoche|a las 12 de la noche|hoy a medianoche|a las 00:00|a las 24|12 am",
    "03-11 01:00": "esta noche a la una|a la 1 de la madrugada|a la una de la mañana|esta madrugada a la 1",
    "03-11 06:00": "mañana a las 6 de la mañana|mañana 06:00|despertame a las 6|alarma mañana a las 6|mañana 6am",
    "03-11 08:00": "mañana temprano|mañana tempranito|mañana a primera hora|mñn a las 8|manana 8 hs|mañana a las ocho",
    "03-11 09:00": "mañana|mañana por la mañana|mañana en la mañana|mañana a la mañana|el jueves|jueves|este jueves"
    "|el 11|el día de mañana|mañana jueves|mañana 9|a las 9 de la mañana|jueves 11|el próximo día hábil|9 am",
    "03-11 12:00": "al mediodía|mañana al mediodía|mañana a medio día|a las 12|mañana a las 12 del día|12 pm",
    "03-11 12:45": "mañana a la una menos cuarto|mañana un cuarto para la una",
    "03-11 13:00": "a la una|mañana a la 1|a la una del mediodía|mañana 13 hs",
    "03-11 17:00": "mañana a las 5|a las 5 de mañana|mañana por la tarde a las 5|mañana, 17:00|mañana tipo 5|mañana 5",
    "03-12 09:00": "pasado mañana|pasado mañana 09:00|el viernes|el próximo viernes|el viernes que viene|12/3"
    "|12-03-2027"
    "|el 12 de marzo|doce de marzo|12 mar|marzo 12|2027-03-12|viernes 12 de marzo de 2027|en 2 días a las 9|12/03/27"
    "|el viernes de esta semana|el 12 de este mes|el 12 del 3|12-mar|pasado a las 9|el segundo viernes de marzo",
    "03-12 15:30": "el viernes 15:30|vie 15:30|viernes a las 3 y media|el viernes 12 a las 15.30|2027-03-12 15:30",
    "03-13 09:00": "el finde|el fin de semana|este fin de semana|el sábado|el sabado x la mañana",
    "03-13 14:20": "en 3 días|dentro de tres días|en 72 horas",
    "03-15 08:00": "el lunes a las 8 de la mañana|el lunes temprano|lunes 8am|a las 8 del lunes|el lunes 15 a las 8",
    "03-16 09:00": "el martes de la semana que viene|la próxima semana el martes|el martes de la otra semana"
    "|el martes de la semana entrante|la semana que entra, el martes",
    "03-17 09:00": "el miércoles|el próximo miércoles|de hoy en ocho|de hoy en ocho días",
    "03-19 09:00": "el viernes de la próxima semana|el viernes en ocho|el viernes subsiguiente",
    "03-26 09:00": "el viernes santo|el último viernes de marzo|el último viernes del mes",
    "03-31 09:00": "a fin de mes|a finales de marzo|el último día del mes|el treinta y uno|el último día hábil del mes",
    "04-01 09:00": "el primero de abril|1ro de abril|el 1° de abril|el 1º|a principios del mes que viene"
    "|el 1 del próximo mes",
    "03-11 14:20": "mañana a esta hora|mañna a la misma hora",
    "03-10 15:00, 03-10 16:00, 03-10 17:00": "cada hora en punto",
    "03-12 19:30": "el veirnes a las 19 y 1/2|pal biernes 7 y media de la tarde",
    "2030-03-17 09:00": "el día de San Patricio 2030",
    "03-10 20:00, 03-11 08:00, 03-11 14:00": "todos los días a las 8, 14 y 20",
    "04-01 08:00": "el primero de mes a las 8",
    "04-10 14:20": "en un mes",
    "05-09 09:00": "el día de la madre|el segundo domingo de mayo",
    "09-18 09:00": "en fiestas patrias|sep-18-2027|2027/sep/18|18/sep/27|el dieciocho de septiembre del 27",
    "03-15 19:45": "a las 8 pm menos cuarto del 15|2027-03-15T19:45:00|el 15, 7:45pm",
    "04-01 17:00": "dentro de tres semanas a partir de mañana a las 5",
    "05-01 09:00": "el Día Internacional de los Trabajadores|el día del trabajador|1/5",
    "12-22 09:00": "tres días antes de navidad",
    "12-24 21:00": "en nochebuena a las 9 de la noche",
    "12-31 09:00": "a fin de año|en nochevieja",
    "2028-01-05 09:00": "el 5 de enero|5/1|el cinco de enero de dos mil veintiocho|el 5 de enero del año que viene",
    "2028-02-29 09:00": "el 29 de febrero",
    "03-10 16:00, 03-10 18:00, 03-10 20:00": "cada 2 horas a partir de las 16|cada dos horas desde las 4",
    "03-10 14:50, 03-10 15:20, 03-10 15:50": "cada 30 minutos|cada media hora|c/30 min",
    "03-10 15:20, 03-10 16:20": "cada hora hasta las 5|cada hora durante 2 horas|cada hora, 2 veces",
    "03-10 17:00, 03-11 09:00, 03-11 13:00": "cada 4 horas de 9 a 18"
    "|cada 4 horas entre las 9 y las 6 de lunes a viernes",
    "03-11 08:00, 03-12 08:00, 03-13 08:00": "todos los días a las 8|todos los días de la semana a las 8"
    "|a diario a las 8"
    "|diario a las 8"
    "|todas las mañanas a las 8|a las 8 todos los días|diariamente a las 08:00|todos los días a las 8 por 3 días",
    "03-11 08:00, 03-12 08:00": "todos los días a las 8 hasta el viernes|todos los días hasta el 12 de marzo a las 8",
    "03-10 20:00, 03-11 08:00, 03-11 20:00": "todos los días a las 8 y a las 20|cada día a las 8 am y a las 8 pm"
    "|todos los días a las 8 y a las 8",
    "03-11 07:00, 03-12 07:00, 03-15 07:00": "de lunes a viernes a las 7|entre semana a las 7|los días hábiles a las 7"
    "|todos los días menos los fines de semana a las 7|todos los días a las 7 excepto sábados y domingos|lun a vie 7am",
    "03-15 09:00, 03-22 09:00, 03-29 09:00": "todos los lunes|los lunes|cada lunes a las 9|cada semana el lunes",
    "03-11 19:00, 03-16 19:00, 03-18 19:00": "los martes y jueves a las 19|martes y jueves a las 7 de la tarde",
    "03-13 10:00, 03-14 10:00, 03-20 10:00": "los fines de semana a las 10|los sábados y domingos a las 10",
    "03-11 09:00, 03-13 09:00, 03-15 09:00": "día por medio a las 9|cada tercer día a las 9|cada 2 días desde mañana"
    "|un día sí y otro no a las 9",
    "03-15 09:00, 03-29 09:00, 04-12 09:00": "lunes por medio|cada dos semanas los lunes|cada 2 lunes",
    "04-05 09:00, 05-05 09:00, 06-05 09:00": "el 5 de cada mes|todos los 5|cada mes el día 5|los días 5 de cada mes"
    "|todos los meses el 5",
    "03-31 09:00, 04-30 09:00, 05-31 09:00": "el 31 de cada mes|cada mes el último día|cada fin de mes"
    "|el último día de cada mes",
    "03-15 09:00, 03-31 09:00, 04-15 09:00": "cada quincena|el 15 y el 31 de cada mes",
    "04-05 09:00, 05-03 09:00, 06-07 09:00": "el primer lunes de cada mes|cada primer lunes del mes",
    "04-05 09:00, 04-12 09:00, 04-19 09:00": "todos los lunes a partir de abril|los lunes desde el 1 de abril",
    "05-03 09:00, 2028-05-03 09:00, 2029-05-03 09:00": "todos los años el 3 de mayo|cada 3 de mayo",
    "03-15 10:00": "en 3 días hábiles a las 10|dentro de tres días laborables a las 10",
    "03-18 09:00": "de mañana en ocho|de mañana en ocho días",
    "03-20 14:20": "en semana y media|10 días",
    "03-10 14:25": "5 minutos|+5m|cinco minutitos",
    "04-03 09:00": "el primer fin de semana de abril|el 3 de abril próximo|el 3ro. de abril|el 1er. sábado de abril",
    "03-16 09:00, 03-30 09:00, 04-13 09:00": "un martes sí y otro no|una semana sí y otra no los martes",
    "past": "ayer|ayer a las 5|hace 2 horas|el lunes pasado|hoy a las 10 de la mañana|el 5 de enero de 2020|anoche"
    "|el lunes de esta semana|esta mañana|en 0 minutos",
    "impossible": "el 30 de febrero|a las 25|mañana a las 10:75|31/4/2027|el 45|el lunes 12 de marzo|cada 5 segundos"
    "|en 500 años|el 29 de febrero de 2027|el 40 de cada mes|mañana viernes|el 3 de la semana que viene",
    "not understood": "|hola|en un rato|más tarde|la semana que viene|en abril|hoy|mañana o el viernes|a las 5 y pico"
    "|antes del viernes|mañana después de almorzar|entre las 3 y las 5|el lunes y el jueves"
    "|mañana a las|dos veces al día"
    "|comprar 2.50 kg|a las 5 o 6|mañana a las 8 y a las 10|todos los días menos feriados"
    "|mañana a última hora|mañana llegar 10 minutos antes"
    "|mañana saliendo del trabajo|el lunes ni bien llegue|mañana al levantarme|mañana no, pasado"
    "|mañana regar después de comer|en semana santa a las 10|el día de mi cumple a las 10|a las 10 el 3 de brumario"
    "|con 2 días de anticipación el cumple del 20 de abril|cada tercer martes|el fin de semana largo"
    "|el sábado que viene no el otro|el penúltimo viernes",
}


def dues(schedule, now=NOW):
    moments = map(schedule.local, islice(schedule.following(now.timestamp()), 3))
    return ", ".join(f"{moment:%F %T}".removeprefix("2027-").removesuffix(":00") for moment in moments)


@pytest.mark.parametrize(("text", "meaning"), [(t, m) for m, texts in MEANINGS.items() for t in texts.split("|")])
def test_a_phrase_means(text, meaning):
    try:
        assert dues(times.read(text, NOW)) == meaning
    except Unclear as unclear:
        assert unclear.trouble == meaning


@pytest.mark.parametrize(
    ("text", "meaning", "rest"),
    [
        ("a las 11 comprar 2.50 kg de asado", "03-10 23:00", "comprar 2.50 kg de asado"),
        ("saludar a Julio el 3 de abril", "04-03 09:00", "saludar a Julio"),
        ("mañana llamar a Íñigo a las 5", "03-11 17:00", "llamar a Íñigo"),
        ("mañana comprar entradas para el viernes", "03-11 09:00", "comprar entradas para el viernes"),
        ("confirmar la reunión de las 5 en 10 minutos", "03-10 14:30", "confirmar la reunión de las 5"),
        ("mañana que el turno es a las 5", "03-11 09:00", "que el turno es a las 5"),
        ("a las 10 que mañana es feriado", "03-10 22:00", "que mañana es feriado"),
        ("mañana a las 22 acostarme temprano", "03-11 22:00", "acostarme temprano"),
        ("mañana 2 kg de pan", "03-11 09:00", "2 kg de pan"),
        ("mañana comprar 1/2 kilo de queso", "03-11 09:00", "comprar 1/2 kilo de queso"),
        ("el lunes pagar la cuota 3", "03-15 09:00", "pagar la cuota 3"),
        ("a las 6 correr por 30 minutos", "03-10 18:00", "correr por 30 minutos"),
        ("mañana llamar a Domingo", "03-11 09:00", "llamar a Domingo"),
        ("mañana llamar a Julio a las 3", "03-11 15:00", "llamar a Julio"),
        ('a las 6 ver "Viernes 13"', "03-10 18:00", 'ver "Viernes 13"'),
        ("mañana enviar lunes.txt a ana@mayo.cl", "03-11 09:00", "enviar lunes.txt a ana@mayo.cl"),
        ("a las 10 tomar la pastilla de la noche", "03-10 22:00", "tomar la pastilla de la noche"),
        ("comprar pan pa la once a las 6", "03-10 18:00", "comprar pan pa la once"),
        ("a la once", "03-10 23:00", ""),
        ("a las 19'30", "03-10 19:30", ""),
        ("el dgo a las 11", "03-14 11:00", ""),
        ("al rato como a las 6 salir", "03-10 18:00", "salir"),
        ("este jueves no, el siguiente", "03-18 09:00", ""),
        ("no este jueves sino el otro a las 5", "03-18 17:00", ""),
        ("la quincena pagar la tarjeta", "03-15 09:00", "pagar la tarjeta"),
        ("pagar la renta en la quincena a las 5", "03-15 17:00", "pagar la renta"),
        ("a las 5 cobrar la quincena", "03-10 17:00", "cobrar la quincena"),
        ("coger el AVE de las 7 mañana a las 6 am", "03-11 06:00", "coger el AVE de las 7"),
        ("los próximos 2 días a las 8 regar", "03-11 08:00, 03-12 08:00", "regar"),
        ("a las 8 durante 2 días regar", "03-11 08:00, 03-12 08:00", "regar"),
        ("a las 8 reservar hotel por 3 días", "03-10 20:00", "reservar hotel por 3 días"),
        ("a las 18;30 salir", "03-10 18:30", "salir"),
        ("a las 6ymedia salir", "03-10 18:30", "salir"),
        ("a las 6 i media salir", "03-10 18:30", "salir"),
        ("a las 6 y 1/4 salir", "03-10 18:15", "salir"),
        ("a las 5 pasadas salir", "03-10 17:00", "salir"),
        ("mañ a las 8 correr", "03-11 08:00", "correr"),
        ("el mar a las 10 pagar", "03-16 10:00", "pagar"),
        ("ver el mar a las 10", "03-10 22:00", "ver el mar"),
        ("el 3 de agoto a las 10 pagar", "08-03 10:00", "pagar"),
        ("mañana al final de la tarde llamar", "03-11 19:00", "llamar"),
        ("mañana a las 4 con media hora de anticipación", "03-11 15:30", ""),
        ("L-V a las 7 gym", "03-11 07:00, 03-12 07:00, 03-15 07:00", "gym"),
        ("todo los dias a las 8 regar", "03-11 08:00, 03-12 08:00, 03-13 08:00", "regar"),
        ("siempre a las 8 regar", "03-11 08:00, 03-12 08:00, 03-13 08:00", "regar"),
        ("todos lo lunes a las 8 regar", "03-15 08:00, 03-22 08:00, 03-29 08:00", "regar"),
        ("comprar todo mañana", "03-11 09:00", "comprar todo"),
        ("mañana reservar hotel del 15 al 17", "03-11 09:00", "reservar hotel del 15 al 17"),
        ("a las 6 tomar once", "03-10 18:00", "tomar once"),
        ("el 15 pagar $1.500", "03-15 09:00", "pagar $1.500"),
        ("mañana pagar lo de ayer", "03-11 09:00", "pagar lo de ayer"),
        ("mañana a las 10 hora de Madrid llamar", "03-11 10:00", "llamar"),
        ("man\u0303ana\u00a0a las 10 an\u0303adir", "03-11 10:00", "añadir"),
    ],
)
def test_the_time_is_found_and_the_rest_is_left_as_typed(text, meaning, rest):
    assert (dues(times.read(text, NOW)), find(text).rest) == (meaning, rest)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("todos los lunes de abril a las 8", "04-05", "04-26"),
        ("todos los días de marzo a las 8", "03-11", "03-31"),
        ("todos los días de esta semana a las 8", "03-11", "03-14"),
        ("todos los días de la semana que viene a las 8", "03-15", "03-21"),
        ("toda la semana a las 8", "03-11", "03-14"),
        ("todo el mes a las 8", "03-11", "03-31"),
        ("del lunes al jueves a las 8", "03-15", "03-18"),
        ("del 15 al 17 de abril a las 8", "04-15", "04-17"),
    ],
)
def test_a_named_period_also_ends_the_repetition(text, first, last):
    schedule = times.read(text, NOW, whole=True)
    days = [f"{schedule.local(due):%m-%d %R}" for due in islice(schedule.following(NOW.timestamp()), 99)]
    assert (days[0], days[-1]) == (f"{first} 08:00", f"{last} 08:00")


def offsets(text, *now):
    now = datetime(*now, tzinfo=SANTIAGO)
    schedule = times.read(text, now)
    return [f"{schedule.local(due):%d %R%z}" for due in islice(schedule.following(now.timestamp()), 3)]


def test_calendar_rules_keep_wall_time_and_durations_real_time_across_a_clock_change():
    assert offsets("todos los días a las 9", 2027, 4, 2, 12) == ["03 09:00-0300", "04 09:00-0400", "05 09:00-0400"]
    assert offsets("en 2 horas", 2027, 4, 3, 23) == ["04 00:00-0400"]
    assert offsets("en 1 día", 2027, 4, 3, 12) == ["04 12:00-0400"]


def test_a_skipped_hour_moves_forward_and_a_repeated_one_counts_once():
    assert offsets("cada día a las 00:30", 2027, 9, 3, 12) == ["04 00:30-0400", "05 01:30-0300", "06 00:30-0300"]
    assert offsets("cada día a las 23:30", 2027, 4, 3, 12) == ["03 23:30-0300", "04 23:30-0400", "05 23:30-0400"]


def test_late_at_night_a_bare_hour_may_be_in_the_small_hours():
    assert offsets("a las 12", 2027, 3, 10, 22) == ["11 00:00-0300"]
    assert offsets("a las 5", 2027, 3, 10, 22) == ["11 17:00-0300"]
    assert offsets("alarma a las 5", 2027, 3, 10, 22) == ["11 05:00-0300"]


@pytest.mark.parametrize(
    ("was", "phrase", "meaning"),
    [
        ("mañana a las 10", "a las 11", "03-11 11:00"),
        ("mañana a las 10", "a las 5", "03-11 17:00"),
        ("mañana a las 21", "a las 10", "03-11 22:00"),
        ("el lunes a las 10", "del lunes al viernes", "03-12 10:00"),
        ("mañana a las 10", "al viernes", "03-12 10:00"),
        ("mañana a las 10", "a la tarde", "03-11 16:00"),
        ("mañana a las 10", "media hora antes", "03-11 09:30"),
        ("mañana a las 10", "un día después", "03-12 10:00"),
        ("mañana a las 10", "en 5 minutos", "03-10 14:25"),
        ("mañana a las 10", "los lunes", "03-15 10:00, 03-22 10:00, 03-29 10:00"),
        ("hoy a las 15", "a las 11", "03-10 23:00"),
        ("los lunes a las 8", "a las 9", "03-15 09:00, 03-22 09:00, 03-29 09:00"),
        ("los lunes a las 8", "al viernes", "03-12 08:00, 03-19 08:00, 03-26 08:00"),
        ("los lunes a las 8", "una hora más tarde", "03-15 09:00, 03-22 09:00, 03-29 09:00"),
        ("todos los días a las 8", "a las 18", "03-10 18:00, 03-11 18:00, 03-12 18:00"),
    ],
)
def test_a_change_keeps_what_it_does_not_mention(was, phrase, meaning):
    schedule = times.read(was, NOW)
    assert dues(changed(schedule, schedule.first, phrase, NOW)) == meaning


@pytest.mark.parametrize(
    "words",
    [
        "todos los días a las 08:00 y 20:00",
        "de lunes a viernes a las 07:00, hasta el viernes 30 de abril",
        "todos los sábados y domingos a las 10:00",
        "cada 2 semanas, los lunes a las 09:00",
        "el primer lunes de cada mes a las 09:00",
        "el último día de cada mes a las 09:00",
        "cada año, el 3 de mayo a las 09:00",
        "cada 30 min",
    ],
)
def test_a_repetition_is_said_as_it_would_be_asked_for(words):
    assert repeat_in_words(times.read(words, NOW, whole=True), NOW) == words


@pytest.mark.parametrize(
    ("name", "zone"),
    [
        ("Ciudad de México", "America/Mexico_City"),
        ("buenos aires", "America/Argentina/Buenos_Aires"),
        ("america/santiago", "America/Santiago"),
        ("Viña del Mar", "America/Santiago"),
        ("Córdoba, España", "Europe/Madrid"),
        ("Cancún, México", "America/Cancun"),
        ("UTC-3", "Etc/GMT+3"),
        ("../etc/passwd", None),
    ],
)
def test_a_zone_is_found_by_its_place(name, zone):
    assert zone_named(name) == zone
