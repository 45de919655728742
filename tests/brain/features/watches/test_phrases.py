from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from houdi.features.watches.arguments import NewWatch
from houdi.features.watches.phrases import hear, hear_restart, read
from houdi.spanish.hearing import Utterance

NOW = datetime(2027, 3, 10, 14, 20, tzinfo=ZoneInfo("America/Santiago"))


def meant(args):
    """The subject, target and value, and then whatever else was said."""
    watch = args and NewWatch.model_validate(args)
    rest = watch and watch.model_dump(
        exclude_defaults=True, exclude={"subject", "target", "value", "condition", "symptom"}
    )
    return watch and (watch.subject, watch.target, watch.value, *rest.values())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("avisame si el disco pasa del 90%", ("disk", "", "90")),
        ("avísame cuando la RAM supere el 80 por ciento", ("memory", "", "80")),
        ("si nginx se cae, avísame", ("process", "nginx", "")),
        ("alertame si se cae el servicio Postgres", ("unit", "Postgres", "", True)),
        ("avísame si cambia el archivo conf/App.yml", ("file", "conf/App.yml", "")),
        ("avisame si `wc -l < Cola` baja de 2,5", ("command", "wc -l < Cola", "2.5")),
        ("si se cae el nginx, avísame de inmediato", ("process", "nginx", "")),
        ("vigila el disco y avísame si pasa del 90%", ("disk", "", "90")),
        ("avísame si queda menos del 15% de disco", ("disk", "", "85")),
        ("avísame cada 10 segundos si la CPU supera el 80%", ("cpu", "", "80", 10)),
        ("vigila el archivo config.yml cada 2 min", ("file", "config.yml", "", 120)),
        ("avisame si se cae mi-tienda.example", ("http", "https://mi-tienda.example", "")),
        ("si mi-tienda.com.py no responde, avisame", ("http", "https://mi-tienda.com.py", "")),
        ("avísame si se cae la página http://127.0.0.1:81/a?b=C", ("http", "http://127.0.0.1:81/a?b=C", "")),
        ("avísame si mi-tienda.cl tarda más de 2,5 segundos", ("http", "https://mi-tienda.cl", "", 2.5)),
        ("avísame si mi-tienda.cl deja de mostrar «Comprar ya»", ("http", "https://mi-tienda.cl", "Comprar ya")),
        ("monitorea mi-tienda.cl cada media hora", ("http", "https://mi-tienda.cl", "", 1800)),
        ("avisame si se cae el proceso bot.py", ("process", "bot.py", "")),
        ("avisame si se cae bot.py", ("process", "bot.py", "")),
        ("avisame si se cae php8.2-fpm", ("process", "php8.2-fpm", "")),
        ("avísame si se cierra el puerto 5432", ("port", "localhost:5432", "")),
        ("avísame si db.interna:5432 no responde", ("port", "db.interna:5432", "")),
        ("avísame antes de que venza el certificado de mi-tienda.cl", ("certificate", "mi-tienda.cl", "")),
        ("avísame si el certificado de a.cl:8443 está por vencer", ("certificate", "a.cl:8443", "")),
        ("avisame si se cae el contenedor api", ("container", "api", "")),
        ("avísame si aparece ERROR en /var/log/app.log", ("log", "/var/log/app.log", "ERROR")),
        ('avísame si el log de nginx dice "timed out"', ("log", "nginx", "timed out")),
        ("si el backup no corre cada día, avísame", ("heartbeat", "backup", "", 86_400)),
        ("avísame si el respaldo no corre de lunes a viernes", ("heartbeat", "respaldo", "", "de lunes a viernes")),
        ("chequeá cada 5 minutos que a.cl esté arriba", ("http", "https://a.cl", "", 300)),
        ("vigila que a.cl esté arriba", ("http", "https://a.cl", "")),
        ("hazme saber cuando mi sitio, a.cl esté caído", ("http", "https://a.cl", "")),
        ("avísame si a.cl da error 502", ("http", "https://a.cl", "")),
        ("avísame si a.cl no devuelve 204", ("http", "https://a.cl", "", 204)),
        ("avísame si nginx.service se cae", ("unit", "nginx.service", "", True)),
        ("avísame si hay errores en el log de nginx", ("log", "nginx", "error")),
        ("vigila /var/log/app.log y avísame si aparece FATAL", ("log", "/var/log/app.log", "FATAL")),
        ("avísame si no corre el backup cada día", ("heartbeat", "backup", "", 86_400)),
        ("chequeá que a.cl esté arriba", None),
        ("avísame si el backup no corre", None),
        ("avísame si Juan no llega cada día", None),
        ("avísame si se cae el sistema", None),
        ("avísame si mamá se cae", None),
        ("vigila la comida", None),
        ("avísame si se cae internet", None),
        ("dime si el disco pasa del 90%", None),
        ("avísame si cambia este archivo", None),
    ],
)
def test_plain_words(text, expected):
    assert meant(hear(Utterance(text, NOW))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "http http://a.cl/x contiene Todo bien estado 201 cada 5 segundos",
            ("http", "http://a.cl/x", "Todo bien", 5, 201),
        ),
        ("http a.cl estado 301 contiene “estado 2”", ("http", "https://a.cl", "estado 2", 301)),
        ("HTTP localhost:8080/salud tarda más de 500 ms", ("http", "http://localhost:8080/salud", "", 0.5)),
        ("http a.cl desde dentro cada 1 h", ("http", "https://a.cl", "", 3600, True)),
        ("puerto [::1]:22", ("port", "[::1]:22", "")),
        ("puerto a:1 cada minuto y medio", ("port", "a:1", "", 90)),
        ("puerto a:1 cada cuarenta y cinco segundos", ("port", "a:1", "", 45)),
        ("puerto a:1 cada cuarto de hora", ("port", "a:1", "", 900)),
        ("puerto a:1 cada 1,5 horas", ("port", "a:1", "", 5400)),
        ("puerto a:1 cada 3d", ("port", "a:1", "", 259_200)),
        ("certificado https://a.cl/", ("certificate", "a.cl", "")),
        ("servicio nginx.service cada minuto", ("unit", "nginx.service", "", 60)),
        ("servicio nginx se cae", ("unit", "nginx", "", True)),
        ('log "mis logs/a.log" contiene out of memory', ("log", "mis logs/a.log", "out of memory")),
        ("latido copia nocturna cada 2 días", ("heartbeat", "copia nocturna", "", 172_800)),
        (
            "latido copia de fotos de lunes a viernes a las 3",
            ("heartbeat", "copia de fotos", "", "de lunes a viernes a las 3"),
        ),
        ("latido b cada día a las 3", ("heartbeat", "b", "", "cada día a las 3")),
    ],
)
def test_after_the_command(text, expected):
    assert meant(read(Utterance(text, NOW))) == expected


def test_a_restart_is_only_of_a_service_or_a_container():
    assert hear_restart(Utterance("si nginx se cae, reinícialo", NOW)) == {"name": "nginx", "container": False}
    assert hear_restart(Utterance("si se cae el contenedor api levantalo", NOW)) == {"name": "api", "container": True}
    assert hear_restart(Utterance("si se cae nginx, avísame y reinicia nginx", NOW))["name"] == "nginx"
    assert hear_restart(Utterance("si se cae nginx, reinicia apache", NOW)) is None
    assert hear_restart(Utterance("si el router se cae, reinícialo", NOW)) is None
