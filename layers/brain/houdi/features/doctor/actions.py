"""`/doctor`."""

from houdi.actions.action import Action, Arguments, Done, Risk
from houdi.actions.catalog import declare
from houdi.actions.context import Context
from houdi.roster.people import Role
from houdi.spanish.hearing import matching


def doctor(ctx: Context, args: Arguments) -> Done:
    from houdi.actions.finding import report
    from houdi.features.doctor.examination import examine

    return Done(report(examine(ctx.services)), content="output")


def unavailable(ctx: Context) -> str | None:
    return "El diagnóstico muestra datos de la instalación; pídemelo en privado." if ctx.turn.message.group else None


declare(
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
)
