"""Who has access: `/pair`, `/link` and `/users`."""

from collections import defaultdict
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from houdi.actions import listing
from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.base.errors import Refusal
from houdi.base.markdown import code, plain
from houdi.channels import invitations
from houdi.channels.invitations import ROLE_NAMES, Invitation
from houdi.chats.risk import Risk
from houdi.roster import accounts, people
from houdi.roster.people import ADMISSIONS, OWNER, Admission, Person, Role, admission_key
from houdi.spanish.hearing import matching
from houdi_common.limits import channels as limits
from houdi_common.text import duration_in_words, fold, shorten

_LIFE = f"Sirve una vez y vence en {duration_in_words(limits.CODE_SECONDS)}."
_ALLOWLISTS = {
    "telegram": "TELEGRAM_ALLOWED_USER_IDS",
    "whatsapp": "WHATSAPP_ALLOWED_FROM",
    "slack": "SLACK_ALLOWED_USER_IDS",
}


class Pair(Arguments):
    role: Annotated[Literal["miembro", "invitado", "member", "guest"], BeforeValidator(fold)] = "miembro"


class Code(Arguments):
    code: str = ""


class Which(Arguments):
    which: str


def pair(ctx: Context, args: Pair) -> Done:
    role = Role.MEMBER if args.role in ("miembro", "member") else Role.GUEST
    secret = _issue(ctx, role)
    rights = {
        Role.MEMBER: "Podrá usar el workspace y comandos confinados, pero no el perfil admin, Gmail ni los ajustes.",
        Role.GUEST: "Podrá conversar y tener sus propios recordatorios.",
    }[role]
    return Done(
        f"Código para entrar como {ROLE_NAMES[role]}: {code(secret)}\n\n"
        f"Esa persona debe escribirme {code(f'/pair {secret}')} por privado (en Slack, sin la barra). {_LIFE} {rights}"
    )


def link(ctx: Context, args: Code) -> Done:
    if args.code:
        if not invitations.count_try(ctx.services, ctx.turn.message.sender.account):
            raise Refusal(invitations.TOO_MANY_TRIES)
        return Done(invitations.redeem(ctx.step, ctx.turn.message.sender, args.code))
    secret = _issue(ctx, None)
    return Done(
        f"Escríbeme {code(f'/link {secret}')} desde tu otra cuenta (en Slack, sin la barra). {_LIFE}\n\n"
        "No lo compartas: quien lo use pasa a ser tú, con tu memoria y tus permisos."
    )


def _issue(ctx: Context, role: Role | None) -> str:
    if ctx.turn.message.group:
        raise Refusal("Pídemelo por privado: aquí cualquiera podría usar el código.")
    return invitations.issue(ctx.step, ctx.person, Invitation(role=role, by=ctx.turn.message.sender, chat=ctx.chat.id))


def unlink(ctx: Context, args: Which) -> Done:
    account = _account(args.which)
    admission = ctx.step.read(Admission, admission_key(account))
    theirs = people.everyone(ctx.settings, ctx.step).get(account)
    if not (admission and admission.joined_to and theirs and theirs.id == ctx.person.id):
        raise Refusal(f"{code(shorten(account, 80))} no es una cuenta que hayas vinculado con /link.")
    ctx.step.delete(admission_key(account))
    return Done(f"Desvinculé {code(account)}.")


def list_users(ctx: Context, args: Arguments) -> Done:
    names = {admission.account: admission.name for admission in ctx.step.query(Admission, ADMISSIONS)}
    grouped = _by_person(ctx)
    listing.show(ctx, "person", list(grouped))
    rows = []
    for number, (id_, theirs) in enumerate(grouped.items(), 1):
        role = "dueño" if id_ == OWNER else ROLE_NAMES[max(person.role for person in theirs.values())]
        name = next((f"{plain(names[account])}, " for account in theirs if names.get(account)), "")
        rows.append(f"{number}. {name}{role}: {', '.join(map(code, theirs)) or 'solo la terminal'}")
    lists = ctx.settings(people.PeopleSettings).allowlists
    open_to_all = [accounts.CHANNEL_NAMES[channel] for channel, ids in lists.items() if people.ANYONE in ids]
    note = f"\n\nAdemás, cualquiera entra como invitado por {' y '.join(open_to_all)}." if open_to_all else ""
    advice = "Invita a alguien con /pair, y quita un acceso con `/users revoke NÚMERO`."
    return Done("**Personas con acceso**\n" + "\n".join(rows) + f"{note}\n\n{advice}")


def revoke(ctx: Context, args: Which) -> Done:
    """By number or by any account, it takes the whole person's access; of the owner, only that account's."""
    grouped = _by_person(ctx)
    id_ = listing.pick(ctx, "person", args.which) if len(args.which) <= 2 else None
    account = "" if id_ else _account(args.which)
    id_ = id_ or next((person for person, theirs in grouped.items() if account in theirs), None)
    if id_ is None or id_ not in grouped:
        raise Refusal(f"No encuentro a {code(shorten(args.which, 80))}. Mira la lista con /users.")
    if id_ == OWNER and account in ("", people.owner_account(ctx.settings)):
        raise Refusal("Al dueño no se le puede quitar el acceso.")
    chosen = [account] if id_ == OWNER else list(grouped[id_])
    if named := next((a for a in chosen if a in people.named_accounts(ctx.settings)), None):
        setting = _ALLOWLISTS[named.partition(":")[0]]
        raise Refusal(f"{code(named)} tiene acceso por la configuración: quítalo de {code(setting)}.")
    for revoked in chosen:
        ctx.step.delete(admission_key(revoked))
    lists = ctx.settings(people.PeopleSettings).allowlists
    stays = any(people.ANYONE in lists.get(revoked.partition(":")[0], ()) for revoked in chosen)
    note = " Sigue pudiendo entrar como invitado, porque la lista de permitidos tiene `*`." if stays else ""
    return Done(f"Quité el acceso a {', '.join(map(code, chosen))}.{note}")


def _by_person(ctx: Context) -> dict[str, dict[str, Person]]:
    grouped: dict[str, dict[str, Person]] = defaultdict(dict, {OWNER: {}})
    for account, person in people.everyone(ctx.settings, ctx.step).items():
        if account != people.TERMINAL_ACCOUNT:
            grouped[person.id][account] = person
    return dict(grouped)


def _account(typed: str) -> str:
    with suppress(ValueError):
        return accounts.account(typed)
    return typed


ACTIONS: list[Action[Any]] = [
    Action(
        name="people.pair",
        domain="system",
        summary="Crea un código para que otra persona entre, como miembro o como invitado",
        arguments=Pair,
        risk=Risk.SETTING,
        run=pair,
        slash=["/pair [miembro|invitado:role]"],
        role=Role.ADMIN,
        in_view=False,
    ),
    Action(
        name="people.link",
        domain="system",
        summary="Une tus cuentas de distintos canales en una sola persona",
        arguments=Code,
        risk=Risk.SETTING,
        run=link,
        slash=["/link [código:code]"],
        role=Role.GUEST,
        private=True,
    ),
    Action(
        name="people.unlink",
        domain="system",
        summary="Separa una cuenta que vinculaste",
        arguments=Which,
        risk=Risk.CONTROL,
        run=unlink,
        slash=["/link remove <cuenta:which...>"],
        role=Role.GUEST,
    ),
    Action(
        name="people.list",
        domain="system",
        summary="Muestra quién tiene acceso",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_users,
        slash=["/users", "/users list"],
        examples=[
            "¿quién tiene acceso?",
            "¿quiénes tienen acceso a Houdi?",
            "¿quién más puede usarte?",
            "¿quiénes te pueden usar?",
            "mostrame los usuarios autorizados",
            "muéstrame las personas con acceso",
            "lista los usuarios de Houdi",
            "dime quién tiene acceso al bot",
        ],
        counterexamples=["¿quién tiene acceso a esta carpeta?", "lista los usuarios del servidor"],
        hear=matching(
            r"(?:(?:dime|decime) )?quien(?:es)? (?:mas )?"
            r"(?:tienen? acceso(?: a houdi| al bot)?|pueden? usarte|te pueden? usar)",
            r"(?:mostrame|muestrame|lista) (?:los usuarios (?:autorizados|de houdi)|las personas con acceso)",
        ),
        role=Role.ADMIN,
    ),
    Action(
        name="people.revoke",
        domain="system",
        summary="Le quita el acceso a alguien",
        arguments=Which,
        risk=Risk.CONTROL,
        run=revoke,
        slash=["/users revoke <número|cuenta:which...>", "/users remove <número|cuenta:which...>"],
        role=Role.ADMIN,
    ),
]
