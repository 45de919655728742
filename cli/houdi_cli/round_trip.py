"""The part of `houdi doctor --live` that asks the brain, as a terminal does: queues, clock, file links and runners."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import httpx

from houdi.actions.finding import Finding, failure, fine
from houdi.base.markdown import code, plain
from houdi.channels.bridge_types import Answer, Post
from houdi.chats.inbox import NotAccepted
from houdi.features.doctor.actions import PING_CONTENT
from houdi.features.doctor.probe import SECONDS
from houdi_cli.errors import Problem
from houdi_cli.transport import Transport
from houdi_common.limits.core import BRIDGE_WAIT_SECONDS

_CHAT = 2**31 - 1
"""A chat of its own, which no session's key hashes to."""


def through_the_brain(transport: Transport, runners: Sequence[str], *, on_aws: bool) -> Iterator[Finding]:
    def logs(function: str) -> str:
        return "Mira los registros de " + (f"la función {function} en CloudWatch." if on_aws else "`houdi up`.")

    try:
        answer = _post(transport, "/doctor ping")
        if answer.status != "done":
            yield failure("Cola en vivo", _why(answer, "el cerebro no respondió"), logs("Brain"))
            return
        yield fine("Cola en vivo", "un mensaje llegó al cerebro, y volvió su respuesta.")
        yield _link(answer, logs("Webhook"))
        if answer.replies[1:] or transport.events(_CHAT, answer.cursor, wait=BRIDGE_WAIT_SECONDS).replies:
            yield fine("Reloj en vivo", "un aviso programado llegó a su hora.")
        else:
            yield failure("Reloj en vivo", "un aviso programado no llegó.", logs("Clock"))
        for name in runners:
            yield _runner(name, _post(transport, f"/doctor ping {name}"))
    except (Problem, NotAccepted) as error:
        fix = "Revisa `HOUDI_BRIDGE_URL` y `HOUDI_LOCAL_API_TOKEN`. " + logs("Webhook")
        yield failure("Cola en vivo", plain(str(error)), fix)


def _post(transport: Transport, text: str) -> Answer:
    return transport.post(Post(text=text, chat_id=_CHAT, no_memory=True, no_remember=True))


def _why(answer: Answer, silence: str) -> str:
    return " ".join(" ".join(answer.replies).split()) or f"{silence} en {BRIDGE_WAIT_SECONDS} segundos."


def _link(answer: Answer, logs: str) -> Finding:
    topic, url = "Archivos en vivo", answer.files[0].url if answer.files else ""
    if url.startswith("file://"):
        return fine(topic, "el cerebro guardó un archivo, y pude leerlo.")
    problem = "no responde"
    with suppress(httpx.HTTPError):
        response = httpx.get(url, timeout=SECONDS, trust_env=url.startswith("https:"))
        if response.content == PING_CONTENT:
            return fine(topic, "el cerebro guardó un archivo, y su enlace lo descarga.")
        problem = f"respondió {response.status_code}"
    where = code("/".join(url.split("/")[:3]))
    return failure(topic, f"el enlace de un archivo, en {where}, {problem}.", f"Revisa el reloj de este equipo. {logs}")


def _runner(name: str, answer: Answer) -> Finding:
    topic = f"Runner {name} en vivo"
    if answer.status == "done":
        return fine(topic, "tomó un trabajo y devolvió su resultado.")
    fix = "En su equipo, ejecuta `houdi doctor` y `houdi runner status`; se inicia con `houdi runner`."
    return failure(topic, _why(answer, "no devolvió un trabajo"), fix)
