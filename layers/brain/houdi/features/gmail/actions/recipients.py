"""Saved recipients. They need no Gmail account."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done, Prepared
from houdi.actions.context import Context
from houdi.actions.forgetting import Forgetting, Mention
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.chats.risk import Risk
from houdi.features.gmail import recipients
from houdi.features.gmail.actions.declaring import FOR_ADMINS
from houdi.features.gmail.addresses import Addressee
from houdi.features.gmail.conversation import RECIPIENT, show_list
from houdi.features.gmail.phrases.words import EMAIL, NAME, ONE, SHOW, mentioning
from houdi.spanish.hearing import Hear, matching


class Entry(Arguments):
    name: str = Field(max_length=300)
    email: str = Field(max_length=300)


class Typed(Arguments):
    who: str = Field(max_length=300, description="Nombre guardado, o su número en la última lista.")


class Edit(Typed):
    name: str = Field("", max_length=300, description="Nuevo nombre.")
    email: str = Field("", max_length=300, description="Nueva dirección.")


def show(ctx: Context, args: Arguments) -> Done:
    entries = _saved(ctx)
    if not entries:
        return Done("No tienes destinatarios guardados. Agrega uno así: «agrega destinatario Ana ana@empresa.com».")
    show_list(ctx, RECIPIENT, [each.name for each in entries])
    return Done("Tus destinatarios:\n" + "\n".join(f"{n}. {_shown(each)}" for n, each in enumerate(entries, 1)))


def prepare_add(ctx: Context, args: Entry) -> Prepared[Entry]:
    name, email = args.name, args.email
    if not email:  # The command's words: a name that needs no quotes, then the address.
        name, email = ["", *name.rsplit(maxsplit=1)][-2:]
    if not name or "@" not in args.name + email:
        raise Refusal("Necesito un nombre y una dirección. Por ejemplo: `/gmail recipients add Ana ana@empresa.com`.")
    new = recipients.entry(name, email)
    return Prepared(Entry(name=new.name, email=new.email), f"Guardar el destinatario {_shown(new)}.")


def add(ctx: Context, args: Entry) -> Done:
    old = recipients.add(ctx.step, ctx.person.id, args.name, args.email)
    before = f" Antes era {code(old.email)}." if old and old.email != args.email else ""
    return Done(f"Guardé a {_shown(Addressee(name=args.name, email=args.email))}.{before}")


def prepare_edit(ctx: Context, args: Edit) -> Prepared[Edit]:
    if not (args.name or args.email):
        raise Refusal('Dime qué cambiar: `name="Nuevo nombre"`, `email=nuevo@correo.com` o ambos.')
    old = _find(ctx, args.who)
    new = recipients.entry(args.name or old.name, args.email or old.email)
    return Prepared(Edit(who=old.name, name=new.name, email=new.email), f"Cambiar {_shown(old)} por {_shown(new)}.")


def edit(ctx: Context, args: Edit) -> Done:
    old, new = recipients.find(_saved(ctx), args.who), Addressee(name=args.name, email=args.email)
    others = [each for each in _saved(ctx) if each != old]
    if any(recipients.name_key(each.name) == recipients.name_key(new.name) for each in others):
        raise Refusal(f"Ya tienes otro destinatario llamado {plain(new.name)}.")
    recipients.keep(ctx.step, ctx.person.id, [*others, new])
    return Done(f"Actualicé a {_shown(new)}. Antes era {_shown(old)}.")


def prepare_delete(ctx: Context, args: Typed) -> Prepared[Typed]:
    old = _find(ctx, args.who)
    return Prepared(Typed(who=old.name), f"Eliminar el destinatario {_shown(old)}.")


def delete(ctx: Context, args: Typed) -> Done:
    old = recipients.find(_saved(ctx), args.who)
    recipients.keep(ctx.step, ctx.person.id, [each for each in _saved(ctx) if each != old])
    return Done(f"Eliminé a {_shown(old)}.")


def clear(ctx: Context, args: Arguments) -> Done:
    """It names them all, so that nothing is lost to a slip."""
    entries = _saved(ctx)
    if not entries:
        return Done("No tenías destinatarios guardados.")
    recipients.keep(ctx.step, ctx.person.id, [])
    return Done("Eliminé todos tus destinatarios. Eran:\n" + "\n".join(f"- {_shown(each)}" for each in entries))


def _saved(ctx: Context) -> list[Addressee]:
    return recipients.saved(ctx.step, ctx.person.id)


def _find(ctx: Context, who: str) -> Addressee:
    entries, who = _saved(ctx), unquote(who).removeprefix("#")
    if not who.isdecimal():
        try:
            return recipients.find(entries, who)
        except recipients.SeveralMatch as ambiguous:
            raise Refusal(f"{ambiguous}\n\nRepite el pedido con su nombre completo.") from None
    shown = listing.last(ctx)
    names = shown.items if shown and shown.kind == RECIPIENT else []
    names = names if int(who) <= len(names) else [each.name for each in entries]
    if not 1 <= int(who) <= len(names):
        raise Refusal(f"No hay un destinatario número {who}. Los ves con `/gmail recipients list`.")
    return recipients.find(entries, names[int(who) - 1])


def _shown(entry: Addressee) -> str:
    return f"{plain(entry.name)} ({code(entry.email)})"


def _cued(*patterns: str) -> Hear:
    return mentioning("destinatari|contacto|@")(matching(*patterns))


_ONE = rf"(?:destinatari[oa]|contacto)(?: de {ONE})?"
_ALL = rf"(?:destinatarios|contactos)(?: de {ONE})?(?: guardados)?"
_ADD = r"(?:agrega|anade|anadi|guarda|agenda|suma|registra|crea|anota|apunta)(?:r|me)?"
_EDIT = r"(?:actualiza|cambia|edita|modifica|corrige|corregi)(?:r|me|le)?"
_DELETE = r"(?:elimina|borra|quita|saca)(?:r|me)?"
_THE = r"(?:(?:el|la|al|a la|un|una|como) )?(?:nuev[oa] )?"
_ANY_NAME = r"[^@\n:,]{1,80}?"
_WITH = rf"[:,]? (?:(?:con|y) (?:el |su )?{ONE}:? )?(?P<email>{EMAIL})"


def mentions(ctx: Context, forgetting: Forgetting) -> Iterator[Mention]:
    saved = recipients.saved(ctx.step, forgetting.person) if forgetting.person else []
    if any(forgetting.matches(f"{each.name} {each.email}") for each in saved):
        yield Mention("tus destinatarios: `/gmail recipients list`")


ACTIONS: list[Action[Any]] = [
    Action(
        **FOR_ADMINS,
        name="gmail.recipients.list",
        summary="Lista los destinatarios guardados",
        arguments=Arguments,
        risk=Risk.READ,
        run=show,
        slash=["/gmail recipients list", "/gmail recipients"],
        tool="list_recipients",
        hear=_cued(
            rf"(?:{SHOW} |cuales son )?(?:la lista de |lista de )?(?:mis |los )?{_ALL}",
            rf"que {_ALL} (?:tengo|hay)(?: guardados| agendados)?",
            rf"(?:a )?quien(?:es)? (?:tengo|hay|estan?)(?: guardados?| agendados?)? (?:de|como|en(?: mis| los)?)"
            rf" {_ALL}",
        ),
        examples=[
            "mostrame los destinatarios",
            "lista mis destinatarios guardados",
            "¿qué destinatarios tengo?",
            "¿cuáles son mis contactos de correo?",
            "enséñame mis contactos",
            "ver destinatarios",
            "dame la lista de destinatarios",
            "¿qué contactos tengo guardados?",
        ],
    ),
    Action(
        **FOR_ADMINS,
        name="gmail.recipients.add",
        summary="Guarda un destinatario con su nombre",
        arguments=Entry,
        risk=Risk.SETTING,
        guarded=True,
        prepare=prepare_add,
        run=add,
        slash=["/gmail recipients add <nombre y dirección:name...> {email=}"],
        tool="add_recipient",
        hear=_cued(
            rf"{_ADD} {_THE}{_ONE}:? (?:a )?(?P<name>{_ANY_NAME}){_WITH}",
            rf"{_ADD} a (?P<name>{NAME}) (?:como {_ONE}|(?:a|en) (?:mis |los )?{_ALL}){_WITH}",
            rf"{_ADD} a (?P<name>{NAME}){_WITH} (?:como {_ONE}|(?:a|en) (?:mis |los )?{_ALL})",
            rf"{_ADD} el {ONE} de (?P<name>{NAME})[:,]? (?:es )?(?P<email>{EMAIL})",
        ),
        examples=[
            "agrega destinatario Ana ana@empresa.com",
            "agregá el contacto Juan Pérez juan@ejemplo.com.ar",
            "añade a Marta a mis contactos con el correo marta@ejemplo.es",
            "guarda el correo de Luis: luis@ejemplo.mx",
            "agenda a Camila como contacto camila@ejemplo.cl",
            "guardame el mail de Sofi sofi@ejemplo.com",
            "agregar nuevo destinatario Contador contador@ejemplo.com",
            "registra a Pedro pedro@ejemplo.com como destinatario",
        ],
    ),
    Action(
        **FOR_ADMINS,
        name="gmail.recipients.edit",
        summary="Cambia el nombre o la dirección de un destinatario",
        arguments=Edit,
        risk=Risk.SETTING,
        guarded=True,
        prepare=prepare_edit,
        run=edit,
        slash=["/gmail recipients edit <nombre|n:who...> [name=Nombre] [email=nuevo@x.com]"],
        tool="edit_recipient",
        hear=_cued(
            rf"{_EDIT} {_THE}{_ONE} (?P<who>{_ANY_NAME})(?: a| por| con)?{_WITH}",
            rf"{_EDIT} el {ONE} (?:de|a) (?P<who>{NAME})(?: a| por|:)? (?P<email>{EMAIL})",
            rf"renombrar? {_THE}{_ONE} (?P<who>{NAME}) (?:a|como) (?P<name>{NAME})",
        ),
        examples=[
            "actualiza destinatario Ana ana.nueva@empresa.com",
            "cambiá el mail de Juan a juan@nuevo.com",
            "corrige el correo de Marta: marta@ejemplo.es",
            "edita el contacto Luis con el correo luis@ejemplo.mx",
            "renombra el destinatario Ana a Ana Pérez",
            "modifica destinatario 2 pedro@ejemplo.cl",
        ],
    ),
    Action(
        **FOR_ADMINS,
        name="gmail.recipients.delete",
        summary="Elimina un destinatario",
        arguments=Typed,
        risk=Risk.SETTING,
        guarded=True,
        prepare=prepare_delete,
        run=delete,
        slash=["/gmail recipients del <nombre|n:who...>", "/gmail recipients delete <nombre|n:who...>"],
        tool="delete_recipient",
        hear=_cued(
            rf"{_DELETE} {_THE}{_ONE} (?:de )?(?P<who>{NAME}|\d{{1,3}}|{EMAIL})",
            rf"{_DELETE} a (?P<who>{NAME}) de (?:mis|los) {_ALL}",
        ),
        examples=[
            "elimina destinatario Ana",
            "borrá el contacto Juan Pérez",
            "quita a Marta de mis contactos",
            "sacá a Luis de los destinatarios",
            "eliminar el destinatario 2",
            "bórrame el contacto de Pedro",
        ],
        counterexamples=["¿cómo elimino un contacto del teléfono?"],
    ),
    Action(
        **FOR_ADMINS,
        name="gmail.recipients.clear",
        summary="Elimina todos los destinatarios",
        arguments=Arguments,
        risk=Risk.SETTING,
        guarded=True,
        run=clear,
        slash=["/gmail recipients clear"],
        tool="clear_recipients",
        hear=matching(rf"{_DELETE} todos (?:mis|los) destinatarios(?: guardados)?"),
        examples=["borrá todos los destinatarios", "elimina todos mis destinatarios guardados"],
    ),
]
