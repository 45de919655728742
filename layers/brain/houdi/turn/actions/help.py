"""What Houdi says about its own abilities. All of it is derived from the declarations."""

from typing import Any

from houdi.actions import tools
from houdi.actions.action import Action, Arguments, Done
from houdi.actions.catalog import catalog_of
from houdi.actions.context import Context
from houdi.actions.slash import syntax
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.risk import Risk
from houdi.policy.gate import usable_tools
from houdi.roster.people import Role
from houdi.spanish.hearing import matching
from houdi.turn import tips
from houdi_common import __version__
from houdi_common.text import fold, shorten

_EVERYTHING = ("comandos", "todo", "todos", "all")


def _visible(ctx: Context) -> dict[str, list[Action[Any]]]:
    actions = [
        action
        for action in catalog_of(ctx.services).actions.values()
        if action.slash and ctx.person.role >= action.role
    ]
    return {
        domain: own
        for domain in catalog_of(ctx.services).domains
        if (own := [action for action in actions if action.domain == domain])
    }


def _title(ctx: Context, domain: str) -> str:
    return catalog_of(ctx.services).domains[domain].title


def _commands(actions: list[Action[Any]]) -> str:
    return " ".join(dict.fromkeys(f"/{syntax(source).words[0]}" for action in actions for source in action.slash))


class Greeting(Arguments):
    payload: str = ""
    """Telegram appends one when a chat is opened from a link."""


def start(ctx: Context, args: Greeting) -> Done:
    if ctx.person.role is Role.GUEST:
        return Done(
            "Hola, soy Houdi. Puedes conversar conmigo y pedirme recordatorios, por ejemplo: "
            "«recuérdame mañana a las 9 llamar al banco».\n\nCon /help ves más ejemplos."
        )
    if not tips.has_model(ctx):
        return Done(f"Hola, soy Houdi. {tips.without_a_model(ctx)}")
    return Done(
        "Hola, soy Houdi. Dime qué necesitas con tus palabras, por ejemplo: «¿qué ocupa más espacio en mi workspace?». "
        "Te explico el plan, lo ejecuto en tu equipo y te pido aprobación antes de cambiar algo.\n\n"
        "Con /help ves más ejemplos."
    )


class Topic(Arguments):
    topic: str = ""


def help_(ctx: Context, args: Topic) -> Done:
    visible, topic = _visible(ctx), fold(args.topic).removeprefix("/")
    if not topic:
        return Done(_first_screen(ctx))
    if topic in _EVERYTHING:
        sections = [f"**{_title(ctx, domain)}**\n{_commands(actions)}" for domain, actions in visible.items()]
        return Done("\n\n".join([*sections, "Cómo se usa uno: `/help task`."]))
    found = _about(ctx, topic, [action for actions in visible.values() for action in actions])
    if not found:
        raise Refusal(f"No tengo ayuda sobre «{plain(shorten(args.topic, 40))}». Los temas están en /help.")
    return Done("\n".join(map(_explained, found)))


def _first_screen(ctx: Context) -> str:
    control = "/stop detiene lo que esté haciendo, y /new empieza de cero."
    more = "Más de un tema: `/help recordatorios`. Todos los comandos: `/help comandos`."
    model = [] if tips.has_model(ctx) else ["Para conversar me falta un modelo: se agrega con `houdi onboard`."]
    return "\n\n".join(["Escríbeme con tus palabras. Por ejemplo:", tips.by_topic(ctx), f"{control}\n{more}", *model])


def _about(ctx: Context, topic: str, actions: list[Action[Any]]) -> list[Action[Any]]:
    """Those of a command; or else of a tip's topic; or else of a domain."""
    features = (f for f in catalog_of(ctx.services).features if any(fold(tip.topic) == topic for tip in f.tips))
    tipped = [action for feature in features for action in feature.actions]
    return (
        [action for action in actions if any(syntax(source).words[0] == topic for source in action.slash)]
        or [action for action in actions if action in tipped]
        or [action for action in actions if topic == action.domain or topic in fold(_title(ctx, action.domain))]
    )


def _explained(action: Action[Any]) -> str:
    example = f" Por ejemplo: «{plain(action.examples[0])}»." if action.examples else ""
    return f"- {code(syntax(action.slash[0]).shown)}: {plain(action.summary)}.{example}"


def domains(ctx: Context, args: Arguments) -> Done:
    rows = (f"- **{_title(ctx, domain)}** ({code(domain)}): {_commands(own)}" for domain, own in _visible(ctx).items())
    return Done("**Dominios**\n" + "\n".join(rows))


def version(ctx: Context, args: Arguments) -> Done:
    return Done(f"Houdi {__version__}")


class MoreTools(Arguments):
    domain: str


def more_tools(ctx: Context, args: MoreTools) -> Done:
    own = [action for action in usable_tools(ctx) if action.domain == args.domain]
    if not own:
        reasons = (
            action.needs(ctx)
            for action in catalog_of(ctx.services).actions.values()
            if action.needs and action.domain == args.domain
        )
        raise Refusal(next(filter(None, reasons), "No hay herramientas de ese dominio en este chat."))
    return Done("\n".join(f"- {tools.explained(tools.offered(ctx, action))}" for action in own))


ACTIONS: list[Action[Any]] = [
    Action(
        name="help.start",
        domain="system",
        summary="Saluda y explica cómo empezar",
        arguments=Greeting,
        risk=Risk.READ,
        run=start,
        slash=["/start", "/start <código:payload>"],
        role=Role.GUEST,
    ),
    Action(
        name="help.show",
        domain="system",
        summary="Muestra qué puedes pedirme, o explica un tema o un comando",
        arguments=Topic,
        risk=Risk.READ,
        run=help_,
        slash=["/help [comando:topic]", "/ayuda [comando:topic]"],
        examples=[
            "¿qué puedes hacer?",
            "ayuda",
            "¿qué comandos hay?",
            "¿qué sabés hacer?",
            "¿en qué me puedes ayudar?",
            "mostrame los comandos",
            "¿qué cosas podís hacer?",
            "¿cuáles son tus funciones?",
        ],
        counterexamples=["ayuda con mi tesis", "¿qué puedes hacer con un PDF?", "¿qué comandos hay para ver el disco?"],
        tool="houdi_help",
        hear=matching(
            r"(?:ver la |muestrame la |mostrame la |necesito )?ayuda|help|menu|como (?:te uso|se te usa)",
            r"(?:que|que cosas|que mas|que tanto) (?:puedes|podes|podis?|sabes|sabis?) hacer(?: tu| vos| por mi)?",
            r"(?:en|con) que (?:me )?(?:puedes|podes|podis?) ayudar(?:me)?",
            r"(?:que|cuales) (?:comandos|funciones) (?:hay|tienes|tenes|tenis|puedo usar)(?: disponibles)?",
            r"(?:(?:muestrame|mostrame|dame|lista|ver|cuales son) )?(?:(?:la )?lista de |los |tus )?"
            r"(?:comandos|(?<=tus )funciones)(?: disponibles)?",
        ),
        role=Role.GUEST,
    ),
    Action(
        name="help.domains",
        domain="system",
        summary="Muestra las áreas en que puedo ayudar",
        arguments=Arguments,
        risk=Risk.READ,
        run=domains,
        slash=["/domains"],
        role=Role.GUEST,
    ),
    Action(
        name="help.version",
        domain="system",
        summary="Muestra la versión",
        arguments=Arguments,
        risk=Risk.READ,
        run=version,
        slash=["/version"],
        examples=[
            "¿qué versión de houdi eres?",
            "¿qué versión sos?",
            "¿cuál es tu versión?",
            "dime tu versión",
            "versión del bot",
            "¿qué versión tenés?",
            "¿en qué versión estás?",
            "decime la versión de houdi",
        ],
        counterexamples=["¿qué versión de python tengo?", "actualízate a la última versión"],
        hear=matching(
            r"(?:en )?que version(?: de houdi| del bot)? (?:eres|sos|eri|tienes|tenes|estas|corres|es esta)",
            r"(?:(?:cual es|dime|decime|dame) )?(?:tu version|(?:la )?version (?:de houdi|del bot|del agente))",
        ),
        role=Role.GUEST,
    ),
    Action(
        name="help.tools",
        domain="system",
        summary="Explica las herramientas de un dominio",
        arguments=MoreTools,
        risk=Risk.READ,
        run=more_tools,
        tool="more_tools",
        role=Role.GUEST,
        working="Pensando",
    ),
]
