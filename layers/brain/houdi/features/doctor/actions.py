"""`/doctor`."""

from typing import Any

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.actions.finding import report
from houdi.chats.risk import Risk
from houdi.features.doctor.examination import examine
from houdi.roster.people import Role
from houdi.spanish.hearing import matching


def doctor(ctx: Context, args: Arguments) -> Done:

    return Done(report(examine(ctx.services)), content="output")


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
    )
]
