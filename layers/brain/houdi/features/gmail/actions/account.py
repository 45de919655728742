"""Whether Gmail is connected, and to which account."""

from typing import Any

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code
from houdi.chats.risk import Risk
from houdi.features.gmail.actions.declaring import FOR_ADMINS, ON_THE_ACCOUNT
from houdi.features.gmail.availability import unavailable
from houdi.features.gmail.conversation import gmail_of
from houdi.features.gmail.phrases.words import ONE, SHOW
from houdi.features.gmail.settings import GmailSettings
from houdi.spanish.hearing import matching


def status(ctx: Context, args: Arguments) -> Done:
    if reason := unavailable(ctx):
        return Done(reason)
    gmail, expected = gmail_of(ctx), ctx.settings(GmailSettings).gmail_account_email
    try:
        gmail.access.check()
        address = gmail.get("profile")["emailAddress"]
    except Refusal as refusal:
        return Done(f"Gmail está configurado, pero no puedo usarlo. {refusal}")
    differs = expected and expected.lower() != address.lower()
    note = f" Ojo: `GMAIL_ACCOUNT_EMAIL` dice {code(expected or '')}." if differs else ""
    return Done(f"Gmail está conectado a {code(address)}.{note}")


def profile(ctx: Context, args: Arguments) -> Done:
    found = gmail_of(ctx).get("profile")
    return Done(
        f"Cuenta de Gmail: {code(found['emailAddress'])}\n\n"
        f"- Mensajes: {found.get('messagesTotal', 0)}\n- Conversaciones: {found.get('threadsTotal', 0)}"
    )


_ACCOUNT = rf"(?:(?:mi|el|la) )?(?:(?:cuenta|conexion) (?:de |con )?)?{ONE}"

ACTIONS: list[Action[Any]] = [
    Action(
        **FOR_ADMINS,
        name="gmail.status",
        summary="Dice si Gmail está conectado",
        arguments=Arguments,
        risk=Risk.READ,
        run=status,
        slash=["/gmail status", "/gmail"],
        tool="gmail_status",
        hear=matching(
            rf"(?:{SHOW} |cual es )?(?:el )?estado del? {_ACCOUNT}",
            rf"(?:esta|sigue|tengo|tenes|tienes) (?:conectad|configurad|activ|activad)[oa] {_ACCOUNT}",
            rf"{_ACCOUNT} (?:esta|sigue) (?:conectad[oa]|configurad[oa]|funcionando|andando)",
            r"(?:anda|funciona|jala) (?:el |mi )?gmail",
        ),
        examples=[
            "decime el estado de gmail",
            "estado de gmail",
            "¿está conectado gmail?",
            "¿gmail está funcionando?",
            "¿cuál es el estado de la cuenta de correo?",
            "¿anda el gmail?",
            "revisa el estado de la conexión con gmail",
            "¿tienes configurado mi correo?",
        ],
        counterexamples=["¿qué es gmail?", "¿cómo creo una cuenta de gmail?"],
    ),
    Action(
        **ON_THE_ACCOUNT,
        name="gmail.profile",
        summary="Muestra la cuenta de Gmail conectada",
        arguments=Arguments,
        risk=Risk.READ,
        run=profile,
        slash=["/gmail profile"],
        tool="gmail_profile",
        hear=matching(
            rf"(?:{SHOW} )?(?:el |mi |los )?(?:perfil|datos) de {_ACCOUNT}(?: conectad[oa])?",
            rf"(?:que|cual) cuenta de {ONE} (?:esta conectada|(?:tengo|tienes|tenes) conectada|usas|estas usando)",
        ),
        examples=[
            "mostrame el perfil de la cuenta gmail conectada",
            "perfil de gmail",
            "muéstrame mi perfil de gmail",
            "¿qué cuenta de gmail está conectada?",
            "¿qué cuenta de correo estás usando?",
            "dame los datos de la cuenta de gmail",
            "enséñame el perfil de mi cuenta de correo",
            "¿cuál cuenta de mail tenés conectada?",
        ],
        counterexamples=["¿cómo cambio mi foto de perfil de gmail?"],
    ),
]
