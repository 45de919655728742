"""Choosing the chat's model."""

from typing import Any

from pydantic import Field

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.markdown import code
from houdi.chats.risk import Risk
from houdi.models.gateway import configured_provider
from houdi.models.providers import NO_MODEL, PROVIDERS, default_model, provider_of
from houdi.roster.people import Role
from houdi.spanish.hearing import matching


def model_in_words(ctx: Context) -> str:
    model = ctx.chat.model or default_model(ctx.settings)
    if model is None:
        return "ninguno configurado"
    provider = provider_of(ctx.settings, model)
    return code(model) + (f" ({provider.title})" if provider else "")


def show(ctx: Context, args: Arguments) -> Done:
    default = default_model(ctx.settings)
    if not (ctx.chat.model or default):
        return Done(NO_MODEL)
    overridden = f" El predeterminado es {code(default)}." if ctx.chat.model and default else ""
    return Done(f"Modelo de este chat: {model_in_words(ctx)}.{overridden}\n\n{suggestions(ctx, args).text}")


def suggestions(ctx: Context, args: Arguments) -> Done:
    rows = (
        f"- {provider.title}: {', '.join(map(code, provider.suggested))}"
        + ("" if provider.is_configured(ctx.settings) else f" (falta {code(provider.key_variable)})")
        for provider in PROVIDERS
    )
    return Done("Sugeridos, de menor a mayor costo:\n" + "\n".join(rows) + "\n\nPara cambiarlo: `/model set NOMBRE`.")


class Choice(Arguments):
    model: str = Field(max_length=120)


def choose(ctx: Context, args: Choice) -> Done:
    configured_provider(ctx.settings, args.model)
    ctx.chat.model = args.model
    return Done(f"Este chat usa ahora {model_in_words(ctx)}.")


def reset(ctx: Context, args: Arguments) -> Done:
    ctx.chat.model = None
    return Done(f"Este chat vuelve al modelo predeterminado: {model_in_words(ctx)}.")


ACTIONS: list[Action[Any]] = [
    Action(
        name="model.show",
        domain="system",
        summary="Muestra el modelo de este chat",
        arguments=Arguments,
        risk=Risk.READ,
        run=show,
        slash=["/model", "/model show", "/mode", "/mode show"],
        examples=[
            "¿qué modelo estás usando?",
            "¿con qué modelo de IA trabajás?",
            "¿qué modelo eres?",
            "¿qué IA usas?",
            "¿cuál es el modelo actual?",
            "decime qué modelo usás",
            "¿qué modelo estái ocupando?",
            "muéstrame el modelo de este chat",
        ],
        counterexamples=["¿qué modelo de auto me conviene?", "¿qué modelo de CPU tiene el servidor?"],
        hear=matching(
            r"(?:con )?(?:que|cual) (?:modelo(?: de ia| de lenguaje)?|ia|llm) (?:usas|ocupas|eres|sos|trabajas"
            r"|esta activo|(?:estas|estai|estamos) (?:usando|ocupando|trabajando))(?: ahora)?",
            r"(?:(?:cual es|dime|decime|muestrame|mostrame) )?(?:tu modelo|(?:el )?modelo (?:actual|activo"
            r"|de este chat))",
        ),
    ),
    Action(
        name="model.list",
        domain="system",
        summary="Sugiere modelos",
        arguments=Arguments,
        risk=Risk.READ,
        run=suggestions,
        slash=["/model list", "/mode list"],
        examples=[
            "¿qué modelos hay disponibles?",
            "lista los modelos",
            "mostrame los modelos disponibles",
            "¿qué modelos de IA puedo usar?",
        ],
        counterexamples=["¿qué modelos de iPhone hay?"],
        hear=matching(
            r"(?:que|cuales) modelos(?: de ia)? (?:hay|tienes|tenes|puedo (?:usar|elegir))(?: disponibles)?",
            r"(?:lista|listame|muestrame|mostrame) (?:de |los )?modelos(?: de ia)?(?: disponibles)?",
        ),
    ),
    Action(
        name="model.set",
        domain="system",
        summary="Cambia el modelo de este chat",
        arguments=Choice,
        risk=Risk.SETTING,
        run=choose,
        slash=["/model set <modelo:model>", "/mode set <modelo:model>"],
        examples=[
            "cambia el modelo a gpt-4o-mini",
            "usá el modelo claude-haiku-4-5",
            "cámbiate a gemini-2.5-flash",
            "pon el modelo gpt-4o",
        ],
        counterexamples=["cambia el modelo a uno más barato", "usa el modelo de contrato"],
        hear=matching(
            r"(?:usa|ocupa|pon|pone|cambia|cambiate|pasate) (?:(?:el|al|de) modelo )?(?:a |por )?"
            r"(?P<model>(?:gpt|claude|gemini)-[\w.-]+)"
        ),
        role=Role.ADMIN,
    ),
    Action(
        name="model.reset",
        domain="system",
        summary="Vuelve al modelo predeterminado",
        arguments=Arguments,
        risk=Risk.SETTING,
        run=reset,
        slash=["/model reset", "/mode reset"],
        examples=[
            "vuelve al modelo predeterminado",
            "volvé al modelo por defecto",
            "restablece el modelo",
            "usa el modelo de siempre",
        ],
        hear=matching(
            r"(?:vuelve al|volve al|regresa al|usa el) modelo (?:predeterminado|por defecto|original|de siempre)",
            r"(?:restablece|resetea) el modelo",
        ),
        role=Role.ADMIN,
    ),
]
