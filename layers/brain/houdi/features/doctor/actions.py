"""`/doctor`."""

from typing import Any

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.actions.finding import report
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.events import File, Notice, Reply
from houdi.chats.risk import Risk
from houdi.features.doctor.examination import examine
from houdi.roster.host import check_known
from houdi.roster.people import Role
from houdi.spanish.hearing import matching
from houdi_common.ports import TEMPORARY
from houdi_common.work.facts import Facts, ReadFacts

PING_CONTENT = b"pong\n"


def doctor(ctx: Context, args: Arguments) -> Done:
    return Done(report(examine(ctx.services)), content="output")


class Ping(Arguments):
    host: str = ""


def ping(ctx: Context, args: Ping) -> Done:
    """With a host, a job goes there and back. With none, a file and a timer do."""
    if args.host:
        name = check_known(ctx.settings, ctx.step, args.host)
        answer = ctx.on_hosts([name], ReadFacts(topics=["uptime"]), quiet=True)[name]
        if isinstance(answer, Facts):
            return Done(f"{code(name)} responde.")
        raise Refusal(f"{code(name)} no hizo el trabajo: {plain(answer.reason)}")
    file = File(name="ping.txt", blob=f"{TEMPORARY}doctor/ping.txt")
    ctx.services.blobs.put(file.blob, PING_CONTENT)
    ctx.step.arm(ctx.chat.id, Notice(reply=Reply(text="El reloj funciona.")), ctx.now + 1)
    return Done("Recibí el mensaje. Aquí va un archivo, y en un segundo, un aviso.", files=[file])


def unavailable(ctx: Context) -> str | None:
    return "El diagnóstico muestra datos de la instalación; pídemelo en privado." if ctx.turn.message.group else None


ACTIONS: list[Action[Any]] = [
    Action(
        name="doctor.run",
        domain="system",
        summary="Revisa claves, webhooks, colas y runner, y dice cómo arreglar lo que falle",
        arguments=Arguments,
        risk=Risk.READ,
        run=doctor,
        slash=["/doctor"],
        examples=[
            "hazte un diagnóstico",
            "hacete un chequeo",
            "haz un autodiagnóstico",
            "corre el doctor",
            "revisa tu configuración",
            "revisá tus credenciales",
            "checa tu instalación",
            "diagnóstico de Houdi",
        ],
        counterexamples=["recuérdame ir al doctor", "revisa la configuración de nginx", "haz un diagnóstico del disco"],
        hear=matching(
            r"(?:hazte|hacete) un (?:diagnostico|chequeo)|(?:haz|hace) un autodiagnostico|(?:corre|ejecuta) el doctor",
            r"(?:revisa|checa|chequea) tus? (?:configuracion|credenciales|instalacion)|diagnostico de houdi",
        ),
        tool="houdi_doctor",
        role=Role.ADMIN,
        needs=unavailable,
        working="Revisando la instalación",
    ),
    Action(
        name="doctor.ping",
        domain="system",
        summary="Prueba la cola, los archivos y el reloj; con un equipo, su runner",
        arguments=Ping,
        risk=Risk.READ,
        run=ping,
        slash=["/doctor ping [equipo:host]"],
        role=Role.ADMIN,
    ),
]
