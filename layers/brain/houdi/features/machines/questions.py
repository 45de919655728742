"""Common questions about the machine, answered with no model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.chats.risk import Risk
from houdi.features.machines import readings
from houdi.spanish.hearing import matching
from houdi_common.work.facts import Facts, ReadFacts, Topic


@dataclass(frozen=True)
class MachineQuestion:
    topics: list[Topic]
    say: Callable[[Facts], str | None]

    def answer(self, ctx: Context, args: Arguments) -> Done:
        text = self.say(ctx.on_host(ReadFacts(topics=self.topics))) or "No pude leer ese dato del equipo."
        return Done(text, content="output", brief=readings.in_brief(text))


def _question(name: str, summary: str, question: MachineQuestion, **declared: Any) -> Action[Arguments]:
    return Action(
        name=f"machine.{name}",
        domain="shell",
        summary=summary,
        arguments=Arguments,
        risk=Risk.INSPECT,
        run=question.answer,
        prepare=lambda ctx, args: Prepared(args, f"{summary}."),
        on_host=True,
        working="Consultando el equipo",
        **declared,
    )


_MACHINE = (
    r"(?:(?:el|la|mi|este|esta) )?(?:servidor|server|maquina|equipo|compu|computador|computadora|ordenador|pc|sistema"
    r"|host|vps|vm|raspberry|tarro|notebook|laptop)"
)
_THERE = rf"(?: (?:(?:en|de|a) |del |al )?{_MACHINE})?(?: (?:ahora|ahorita|ahora mismo|hoy|en este momento))?"
_SHOW = (
    r"(?:(?:muestra|muestrame|mostra|mostrame|ensename|dime|decime|dame|pasame|tirame|ver|revisa|revisame|checa"
    r"|checame|chequea|chequeame|mira|fijate|consulta|verifica|comprueba|lista|listame|cual es|cuales son) )?"
)
_HOW = r"(?:como|que tal) (?:esta|estan|estamos|anda|andan|andamos|va|vamos|viene|venimos)"
_LEFT = (
    r"(?: (?:libres?|disponibles?|usad[oa]|ocupad[oa]|en uso|en total|(?:me |le |nos )?(?:quedan?|sobra|va quedando)"
    r"|hay|tengo|tiene|tenemos|(?:se )?(?:esta|estoy|estamos) (?:usando|ocupando)|se usa|usa|esta)){0,3}"
)
_DISK = r"(?:(?:el|mi|los) )?(?:discos?(?: duro| rigido)?|almacenamiento|ssd)"
_IN_DISK = rf"(?: (?:en|de|del|al) {_DISK})?"
_RAM = r"(?:memoria ram|memoria|ram)"
_CPU = r"(?:(?:el|la) )?(?:cpu|procesador)"
_USE = r"(?:(?:el )?(?:porcentaje de )?(?:uso|estado|consumo) del? )"
_EATS = r"(?:(?:me |se )?(?:estan? )?(?:consum|us|gast|ocup|com|chup)(?:e|en|a|an|iendo|ando))"
_WHO = r"(?:(?:que|cual|cuales) (?:procesos?|programas?)(?: (?:es|son) l?[eo][ls] que)?|que(?: es lo que)?|quien)"


def _heaviest(what: str) -> str:
    return rf"{_SHOW}(?:{_WHO}|(?:los )?procesos que) (?:{_EATS} (?:mas|tanta|toda la|la|el) {what}|mas {what} {_EATS})"


ACTIONS: list[Action[Any]] = [
    _question(
        "disk",
        "Muestra cuánto disco queda",
        MachineQuestion(["disks"], readings.disks),
        slash=["/machine disk"],
        hear=matching(
            rf"{_SHOW}(?:cuantos?|que tanto) (?:espacio|disco|almacenamiento|lugar|gigas){_IN_DISK}{_LEFT}{_IN_DISK}"
            rf"{_LEFT}{_THERE}",
            rf"{_SHOW}(?:el )?espacio(?:(?: libre| disponible| usado){_IN_DISK}| (?:en|de|del) {_DISK}){_LEFT}{_THERE}",
            rf"{_SHOW}(?:{_USE}|{_HOW} (?:de )?)?(?:{_DISK}|(?<=de )espacio{_IN_DISK}){_LEFT}{_THERE}",
            rf"{_SHOW}(?:si )?(?:(?:me )?qued[ao]|hay|tengo) (?:espacio|lugar) (?:libre )?en (?:{_DISK}{_THERE}"
            rf"|{_MACHINE})",
            rf"{_SHOW}(?:si )?(?:(?:esta (?:muy )?lleno|que tan lleno esta) {_DISK}|{_DISK} esta lleno){_THERE}",
        ),
        examples=[
            "¿cuánto disco queda?",
            "dime cuánto espacio libre hay en el disco",
            "¿cuánto lugar me queda en la compu?",
            "¿cómo andamos de disco?",
            "checa el espacio en disco",
            "¿está lleno el disco del servidor?",
            "uso de disco",
            "¿qué tanto espacio le queda al server?",
        ],
        counterexamples=["¿qué ocupa más espacio en mi workspace?", "pon el disco", "libera espacio en el disco"],
    ),
    _question(
        "memory",
        "Muestra cuánta memoria RAM queda",
        MachineQuestion(["memory"], readings.memory),
        slash=["/machine ram"],
        hear=matching(
            rf"{_SHOW}(?:cuanta|cuanto de|que tanta) {_RAM}{_LEFT}{_THERE}",
            rf"{_SHOW}que tan (?:llena|ocupada) esta la (?:memoria )?ram{_THERE}",
            rf"{_SHOW}(?:(?:el )?(?:uso|consumo) de |{_HOW} (?:de )?)(?:la )?{_RAM}{_THERE}",
            rf"{_SHOW}{_USE}?(?:la )?(?:(?:memoria )?ram|memoria(?= libre| disponible| usada| del? {_MACHINE}))"
            rf"{_LEFT}{_THERE}",
        ),
        examples=[
            "¿cuánta memoria libre hay?",
            "¿cuánta RAM le queda al servidor?",
            "¿cómo anda la ram?",
            "uso de memoria",
            "mostrame la memoria del equipo",
            "checa la memoria ram",
            "¿cuánta memoria está usando el compu?",
            "memoria disponible",
        ],
        counterexamples=["muéstrame tu memoria", "busca en memoria el presupuesto", "¿cuánta memoria usa nginx?"],
    ),
    _question(
        "load",
        "Muestra la carga de la CPU",
        MachineQuestion(["load"], readings.load),
        slash=["/machine cpu"],
        hear=matching(
            rf"{_SHOW}(?:{_HOW} (?:de )?)?(?:{_USE}?{_CPU}|(?:el )?load(?: average)?"
            rf"|(?:la )?carga(?: promedio| actual)?(?: del? {_CPU})?){_THERE}",
            rf"{_SHOW}(?:cuant[oa]|que|que tanta) (?:carga|(?:de )?cpu(?= )){_LEFT}{_THERE}",
            rf"(?:esta (?:muy )?(?:cargad|saturad|exigid)[oa]|que tan cargad[oa] esta) (?:{_MACHINE}|{_CPU})",
        ),
        examples=[
            "¿cómo está la carga del servidor?",
            "uso de CPU",
            "¿cuánta cpu está usando la máquina?",
            "decime la carga del sistema",
            "¿está muy cargado el server?",
            "checa el procesador",
            "load average",
            "¿qué carga tiene el equipo?",
        ],
        counterexamples=["carga el archivo", "¿cuánta carga le queda al celular?", "¿por qué está tan alta la carga?"],
    ),
    _question(
        "uptime",
        "Muestra cuánto lleva encendido el equipo",
        MachineQuestion(["uptime"], readings.time_up),
        slash=["/machine uptime"],
        hear=matching(
            rf"{_SHOW}(?:el |cuanto )?(?:uptime|tiempo de actividad)(?: tiene| lleva)?{_THERE}",
            rf"{_SHOW}(?:(?:desde )?hace cuanto|desde cuando|cuantos?)(?: tiempo| dias| rato)?(?: hace)?(?: que)?"
            rf"(?: {_MACHINE})? (?:(?:esta|lleva|tiene)(?: {_MACHINE})? (?:(?:prendid|encendid|activ|levantad)[oa]"
            r"|arriba"
            rf"|andando|corriendo|funcionando|sin reiniciar(?:se)?)|no se reinicia){_THERE}",
            rf"cuando (?:se reinicio|arranco|fue el ultimo reinicio del?) {_MACHINE}(?: por ultima vez)?",
        ),
        examples=[
            "¿hace cuánto está prendido el servidor?",
            "¿cuánto tiempo lleva encendida la máquina?",
            "uptime",
            "¿desde cuándo está arriba el server?",
            "dime el uptime del equipo",
            "¿cuánto lleva prendido el compu?",
            "¿hace cuánto que no se reinicia la compu?",
            "¿cuándo se reinició el servidor por última vez?",
        ],
        counterexamples=["¿hace cuánto está prendido el horno?", "reinicia el servidor"],
    ),
    _question(
        "processes",
        "Muestra los procesos que más CPU usan",
        MachineQuestion(["processes"], partial(readings.processes, "CPU")),
        slash=["/machine ps"],
        hear=matching(
            rf"{_SHOW}(?:que |cuantos |los |(?:la )?lista de |(?:el )?top de )?procesos(?: (?:que )?(?:hay|estan"
            r"|tengo))?"
            rf"(?: (?:corriendo|activos|abiertos|andando|corren|en ejecucion|ejecutandose|mas pesados))?{_THERE}",
            rf"{_heaviest('(?:cpu|procesador|recursos)')}{_THERE}",
            rf"{_SHOW}(?:que procesos?|(?:los )?procesos que) (?:mas {_EATS}|{_EATS} mas){_THERE}",
        ),
        examples=[
            "¿qué procesos están corriendo?",
            "muéstrame los procesos",
            "¿qué proceso consume más CPU?",
            "¿quién se está comiendo la cpu?",
            "lista los procesos activos del servidor",
            "mostrame los procesos que más consumen",
            "¿cuántos procesos hay?",
            "checa los procesos más pesados",
        ],
        counterexamples=["mata el proceso 1234", "¿qué procesos tiene la fotosíntesis?"],
    ),
    _question(
        "hogs",
        "Muestra los procesos que más memoria usan",
        MachineQuestion(["processes"], partial(readings.processes, "memoria")),
        slash=["/machine ps ram"],
        hear=matching(rf"{_heaviest(_RAM)}{_THERE}"),
        examples=[
            "¿qué proceso consume más memoria?",
            "¿qué está usando tanta RAM?",
            "¿quién se come la memoria del servidor?",
            "mostrame los procesos que más memoria usan",
            "¿qué programa gasta más ram?",
            "¿qué ocupa más memoria en el compu?",
            "dime qué procesos usan más memoria",
            "checa qué está consumiendo más ram",
        ],
        counterexamples=["¿qué ocupa más espacio?", "mata el proceso que más memoria usa"],
    ),
    _question(
        "overview",
        "Resume cómo está el equipo: carga, memoria y disco",
        MachineQuestion(["uptime", "load", "memory", "disks"], readings.overview),
        slash=["/machine"],
        hear=matching(
            rf"{_SHOW}(?:{_HOW} |(?:el |los |un )?(?:estado|recursos|resumen) del? ){_MACHINE}(?: hoy| ahora)?"
        ),
        examples=[
            "¿cómo está el servidor?",
            "¿cómo anda la máquina?",
            "estado del servidor",
            "¿qué tal va el server?",
            "dame un resumen del equipo",
            "checa el estado de la computadora",
            "¿cómo está el compu?",
            "mostrame los recursos del sistema",
        ],
        counterexamples=["fijate por qué anda lento el servidor", "¿cómo está el equipo de fútbol?"],
    ),
]
