"""`/checkup`, and the questions that one of its topics answers."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import Field

from houdi.actions.action import A, Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.risk import Risk
from houdi.features.checkup import certificates, containers, disks, logs, phrases, ports, pressure, services, upkeep
from houdi.features.checkup.looking import CannotTell, Seen, gather, prepared
from houdi.features.checkup.report import Checkup, Finding, Verdict, keep, worst_first
from houdi.roster.people import Role


@dataclass(frozen=True)
class Topic:
    title: str
    script: str
    judge: Callable[[Seen], Iterable[Verdict]]

    def findings(self, seen: Seen) -> list[Finding]:
        try:
            verdicts = list(self.judge(seen))
        except CannotTell as why:
            verdicts = [("unknown", f"{plain(str(why))}.")]
        except ValueError:
            verdicts = [("unknown", "no entendí lo que respondió el equipo.")]
        return [Finding(level=level, topic=self.title, text=text) for level, text in verdicts]


TOPICS = [
    Topic("Discos", disks.SCRIPT, disks.judge),
    Topic("Memoria", pressure.MEMORY, pressure.judge_memory),
    Topic("Carga", pressure.LOAD, pressure.judge_load),
    Topic("Servicios", services.SCRIPT, services.judge),
    Topic("Contenedores", containers.SCRIPT, containers.judge),
    Topic("Puertos", ports.SCRIPT, ports.judge),
    Topic("Certificados", certificates.SCRIPT, certificates.judge),
    Topic("Reloj", upkeep.CLOCK, upkeep.judge_clock),
    Topic("Reinicio", upkeep.REBOOT, upkeep.judge_reboot),
    Topic("Errores recientes", logs.ERRORS, logs.judge_errors),
    Topic("Actualizaciones", upkeep.UPDATES, upkeep.judge_updates),
]
"""Among findings of one level, this is their order."""


def check_up(ctx: Context, args: Arguments) -> Done:
    seen = gather(ctx, "revisar el equipo", [topic.script for topic in TOPICS])
    findings = [found for topic, output in zip(TOPICS, seen, strict=True) for found in topic.findings(output)]
    checkup = Checkup(at=ctx.now, findings=worst_first(findings))
    keep(ctx.step, ctx.host.name, checkup)
    return Done(checkup.text, content="output", brief=checkup.headline, audit=checkup.headline)


def _answer(ctx: Context, what: str, script: str, say: Callable[[Seen], str]) -> Done:
    (seen,) = gather(ctx, f"ver {what}", [script])
    try:
        return Done(say(seen), content="output")
    except CannotTell as why:
        return Done(f"No pude ver {what}: {plain(str(why))}.", content="output", failed=True)


def services_down(ctx: Context, args: Arguments) -> Done:
    def say(seen: Seen) -> str:
        down = [text for level, text in services.judge(seen) if level != "ok"]
        return "\n- ".join(["Servicios con problemas:", *down]) if down else "No hay servicios caídos."

    return _answer(ctx, "los servicios", services.SCRIPT, say)


class Logs(Arguments):
    name: str = Field(logs.SYSTEM, max_length=300)


def last_lines(ctx: Context, args: Logs) -> Done:
    if not re.fullmatch(r"\w[\w@.:-]*|/[^\x00-\x1f]+", args.name):
        raise Refusal(f"{code(args.name)} no es el nombre de un servicio ni de un contenedor, ni una ruta completa.")
    return _answer(ctx, "esos logs", logs.tail_script(args.name), partial(logs.tail, name=args.name))


class Port(Arguments):
    port: int | None = Field(None, ge=1, le=65_535)


def who_listens(ctx: Context, args: Port) -> Done:
    return _answer(ctx, "los puertos", ports.SCRIPT, partial(ports.listing, port=args.port))


class Folder(Arguments):
    path: str = Field("", max_length=1_000)


def what_fills(ctx: Context, args: Folder) -> Done:
    if args.path and not args.path.startswith("/"):
        raise Refusal(f"Dame la ruta completa, como `/var/log`: {code(args.path)} no empieza con `/`.")
    return _answer(ctx, "qué ocupa el disco", disks.usage_script(args.path), disks.usage)


def list_containers(ctx: Context, args: Arguments) -> Done:
    return _answer(ctx, "los contenedores", containers.SCRIPT, containers.listing)


def _looking(name: str, summary: str, arguments: type[A], run: Callable[[Context, A], Done], **more: Any) -> Action[A]:
    return Action(
        name=f"checkup.{name}",
        domain="shell",
        summary=summary,
        arguments=arguments,
        risk=Risk.INSPECT,
        run=run,
        prepare=partial(prepared, summary=summary),
        role=Role.ADMIN,
        on_host=True,
        working="Revisando el equipo",
        **more,
    )


ACTIONS: list[Action[Any]] = [
    _looking(
        "run",
        "Revisa todo el equipo y muestra primero lo peor",
        Arguments,
        check_up,
        slash=["/checkup"],
        tool="check_up",
        description="Revisa el equipo: discos, memoria, carga, servicios, contenedores, puertos, certificados, "
        "actualizaciones, reloj y errores recientes.",
        hear=phrases.CHECKUP,
        about_a_host=True,
        examples=[
            "hazle un chequeo al servidor",
            "hacé un chequeo general del server",
            "échale una revisada al servidor",
            "pégale una revisada a la máquina",
            "revisa todo el servidor",
            "revisión completa del equipo",
            "checa el servidor a fondo",
            "haz un checkup",
        ],
        counterexamples=["recuérdame el chequeo médico", "haz una revisión del contrato"],
    ),
    _looking(
        "services",
        "Muestra los servicios caídos",
        Arguments,
        services_down,
        slash=["/checkup services"],
        hear=phrases.SERVICES,
        examples=[
            "¿qué servicios están caídos?",
            "¿hay algún servicio caído?",
            "fijate qué servicios se cayeron",
            "¿qué servicios no andan?",
            "¿cachái qué servicios están abajo?",
            "checa qué servicios tronaron",
            "¿qué servicios no jalan?",
            "muéstrame los servicios fallidos del servidor",
        ],
        counterexamples=["levanta los servicios caídos", "¿qué servicios de Google están caídos?"],
    ),
    _looking(
        "logs",
        "Muestra las últimas líneas del log de un servicio, un contenedor o un archivo",
        Logs,
        last_lines,
        slash=["/checkup logs [nombre:name]"],
        hear=phrases.logs,
        examples=[
            "logs de nginx",
            "muéstrame los logs del contenedor web",
            "pasame los últimos logs de postgres",
            "tirame el log del nginx",
            "checa los logs de apache",
            "¿qué dicen los logs de docker?",
            "enséñame la bitácora del servicio cron",
            "ver los logs del sistema",
        ],
        counterexamples=["borra los logs de nginx", "logs de ayer", "busca errores en los logs de nginx"],
    ),
    _looking(
        "ports",
        "Muestra quién usa un puerto, o todos los que escuchan",
        Port,
        who_listens,
        slash=["/checkup ports [puerto:port]"],
        hear=phrases.PORTS,
        examples=[
            "¿quién usa el puerto 80?",
            "¿qué escucha en el 443?",
            "fijate quién tiene tomado el puerto 8080",
            "¿quién está ocupando el puerto 3000?",
            "checa qué proceso usa el puerto 5432",
            "¿qué hay corriendo en el puerto 8000?",
            "¿está libre el puerto 22?",
            "¿qué puertos están abiertos?",
        ],
        counterexamples=["mata lo que usa el puerto 80", "abre el puerto 443", "¿quién usa el puerto de Valparaíso?"],
    ),
    _looking(
        "disk",
        "Muestra qué ocupa el disco",
        Folder,
        what_fills,
        slash=["/checkup disk [ruta:path...]"],
        hear=phrases.SPACE,
        examples=[
            "¿qué ocupa el disco?",
            "¿qué está llenando el disco?",
            "fijate qué me está comiendo el disco",
            "¿qué ocupa tanto lugar en el disco?",
            "¿qué se está chupando el espacio del servidor?",
            "checa qué se está acabando el disco duro",
            "¿qué carpetas ocupan más espacio en el disco?",
            "¿en qué se me fue el espacio del disco?",
        ],
        counterexamples=["¿qué ocupa más espacio en mi workspace?", "borra lo que ocupa el disco"],
    ),
    _looking(
        "containers",
        "Muestra los contenedores y su estado",
        Arguments,
        list_containers,
        slash=["/checkup containers"],
        hear=phrases.CONTAINERS,
        examples=[
            "¿qué contenedores hay?",
            "¿qué contenedores están corriendo?",
            "mostrame los containers que están andando",
            "¿cómo andan los contenedores?",
            "¿qué contenedores tengo arriba?",
            "checa qué contenedores están jalando",
            "lista los contenedores de docker",
            "¿qué hay corriendo en docker?",
        ],
        counterexamples=["reinicia los contenedores", "¿qué contenedores hay para reciclar vidrio?"],
    ),
]
