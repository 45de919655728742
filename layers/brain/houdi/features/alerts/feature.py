"""`/alerts`: the addresses that other monitors post to."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.actions.feature import Feature
from houdi.actions.slash import unquote
from houdi.base.errors import Refusal
from houdi.base.ids import short_id
from houdi.base.markdown import block, code
from houdi.channels import tokens
from houdi.channels.public_address import public_address
from houdi.chats.risk import Risk
from houdi.features.alerts import monitors
from houdi.features.alerts.monitors import Monitor, Removed, monitors_of
from houdi.features.alerts.payloads import Posted
from houdi.features.incidents.board import board_chat
from houdi.roster.people import Role
from houdi.spanish.hearing import matching
from houdi_common.limits import watches as limits

_KNOWN = r"(?P<name>alertmanager|prometheus|grafana|uptime[ -]?kuma|kuma)"


class Named(Arguments):
    name: Annotated[str, AfterValidator(unquote), Field(min_length=1, max_length=40)]


def _own(ctx: Context) -> list[Monitor]:
    every = sorted(ctx.step.query(Monitor, monitors_of(ctx.person.id)), key=lambda monitor: monitor.created)
    return [monitor for monitor in every if not ctx.turn.message.group or monitor.chat == ctx.chat.id]


def add(ctx: Context, args: Named) -> Done:
    """The address is said here, so that it reaches neither the history nor the model."""
    person, existing = ctx.person.id, _own(ctx)
    if twin := next((monitor for monitor in existing if monitor.is_named(args.name)), None):
        raise Refusal(
            f"Ya recibo alertas de {code(twin.name)}. Para cambiar su dirección, revócala: `/alerts del {twin.id}`."
        )
    if len(existing) >= limits.ALERT_SOURCES:
        raise Refusal(f"Ya tienes {len(existing)} monitores, que es el máximo. Quita alguno con `/alerts del`.")
    id_, base = short_id(6), public_address(ctx.settings)
    key, secret = tokens.issue(ctx.step, tokens.Token(kind="alert", chat=board_chat(person), person=person, id=id_))
    monitor = Monitor(
        id=id_,
        name=args.name,
        person=person,
        sender=ctx.turn.message.sender,
        chat=ctx.chat_for_later,
        route=ctx.turn.message.route,
        token=key,
        created=ctx.now,
    )
    ctx.step.put(monitor.key, monitor)
    ctx.say(
        f"Listo. Pon esta dirección como webhook en {code(args.name)}:\n\n{block(f'{base.url}/webhook/alert/{secret}')}"
        "\n\nEntiendo Alertmanager, Grafana, Uptime Kuma y texto simple. Guárdala: no la vuelvo a mostrar. "
        f"Se revoca con `/alerts del {id_}`. {base.caveat}".strip()
    )
    return Done("", audit=id_)


def list_monitors(ctx: Context, args: Arguments) -> Done:
    if not (own := _own(ctx)):
        return Done("No recibo alertas de otros monitores. Con `/alerts add grafana` te doy una dirección para uno.")
    rows = (f"{number}. {code(each.name)}, a {code(each.chat)} ({code(each.id)})" for number, each in enumerate(own, 1))
    return Done("\n".join(["**Monitores que me envían alertas**", *rows]))


def delete(ctx: Context, args: Named) -> Done:
    numbered = enumerate(_own(ctx), 1)
    monitor = next((each for number, each in numbered if each.is_named(args.name) or args.name == str(number)), None)
    if monitor is None:
        raise Refusal(f"No recibo alertas de {code(args.name)}. Los ves con /alerts.")
    ctx.step.delete(monitor.key)
    ctx.step.delete(monitor.token)
    ctx.step.post(board_chat(monitor.person), Removed(person=monitor.person, monitor=monitor.id))
    return Done(f"Revoqué la dirección de {code(monitor.name)}: ya no recibo sus alertas.")


ACTIONS: list[Action[Any]] = [
    Action(
        name="alerts.add",
        domain="schedule",
        summary="Da una dirección a la que otro monitor envía sus alertas",
        arguments=Named,
        risk=Risk.CHANGE,
        run=add,
        slash=["/alerts add <nombre:name...>"],
        examples=["quiero recibir las alertas de grafana", "avísame de las alertas de uptime kuma"],
        hear=matching(rf"(?:(?:quiero )?recibir|recibe|recibi|conecta|avisame de) las alertas de {_KNOWN}"),
        role=Role.ADMIN,
        schedules=True,
    ),
    Action(
        name="alerts.list",
        domain="schedule",
        summary="Lista los monitores que te envían alertas",
        arguments=Arguments,
        risk=Risk.READ,
        run=list_monitors,
        slash=["/alerts", "/alerts list"],
    ),
    Action(
        name="alerts.delete",
        domain="schedule",
        summary="Revoca la dirección de un monitor",
        arguments=Named,
        risk=Risk.CONTROL,
        run=delete,
        slash=["/alerts del <nombre:name...>"],
    ),
]
FEATURE = Feature(name="alerts", actions=ACTIONS, events={Posted: monitors.posted, Removed: monitors.removed})
