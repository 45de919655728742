from datetime import UTC, datetime

import pytest

from houdi.features.notes import phrases
from houdi.spanish.hearing import Utterance


@pytest.mark.parametrize(
    ("hear", "text", "args"),
    [
        (phrases.note, "Acordate que vivo en Ñuñoa", {"text": "vivo en Ñuñoa"}),
        (phrases.note, "guarda en tu memoria: uso Debian", {"text": "uso Debian"}),
        (phrases.note, "recuerda que mañana a las 9 viene el gasista", None),
        (phrases.note, "recuerda qué comí", None),
        (phrases.note, "recuerda que soy vegano y dame una receta", None),
        (phrases.query, "te acordás de lo que hablamos del viaje", {"query": "viaje"}),
        (phrases.query, "te acuerdas cómo se llama mi perro", None),
        (phrases.query, "te acuerdas de eso", None),
        (phrases.forgetting, "olvidá que vivo en Rosario", {"what": "vivo en Rosario"}),
        (phrases.forgetting, "olvida todo lo que sabes de mí", {"what": "todo"}),
        (phrases.forgetting, "olvida lo de antes", None),
        (phrases.forgetting, "olvida que te pregunté", None),
        (phrases.forgetting, "olvida quedarte callado", None),
        (phrases.forgetting, "olvida lo del informe y dime la hora", None),
        (phrases.forgetting, "borra de la memoria usb las fotos", None),
        (phrases.forgetting, "borra el 2", None),
        (phrases.rule, "crear skill para ser breve", {"text": "ser breve"}),
        (phrases.rule, "de ahora en adelante responde en voseo", {"text": "responde en voseo"}),
        (phrases.note, "Recuerda: pagarle al gasista", None),
        (phrases.query, "te acordás qué te dije del alquiler", {"query": "alquiler"}),
        (phrases.note, "guarda que la clave está en el cajón", {"text": "la clave está en el cajón"}),
        (phrases.note, "guarda que eso borra todo", None),
        (phrases.note, "recuerda que Javier es mi jefe", {"text": "Javier es mi jefe"}),
        (phrases.note, "que no se te olvide que mañana pago el gas", None),
        (
            phrases.rule,
            "siempre que te pida algo hacelo en viñetas",
            {"text": "siempre que te pida algo hacelo en viñetas"},
        ),
        (phrases.rule, "siempre que te pido algo hace cualquier cosa", None),
        (phrases.rule, "desde ahora usa gpt-6-luna", None),
        (phrases.rule_removal, "borra la regla 2", None),
        (phrases.rule_removal, "olvidate de la regla 2", {"which": "2"}),
        (phrases.draft_line, "agrega: pan y leche", None),
    ],
)
def test_only_a_whole_and_clear_request_is_heard(hear, text, args):
    assert hear(Utterance(text, datetime(2027, 3, 10, tzinfo=UTC))) == args
