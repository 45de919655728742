"""`/eco`, `/budget` and `/usage`: what the models cost, and how to spend less."""

import re
from collections import Counter, defaultdict
from datetime import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from houdi.actions.action import Action, Arguments, Done
from houdi.actions.context import Context
from houdi.actions.switch import Switch, hearing_mode, reading_when_status
from houdi.base.markdown import code, plain
from houdi.base.totals import today
from houdi.chats.risk import Risk
from houdi.models.budget import CAP, USAGE, WARNING_PERCENT, Cap, Spending, daily_cap
from houdi.models.prices import STAND_IN, Price, Rates, chosen_key, in_dollars
from houdi.models.providers import ModelSettings
from houdi.roster.people import Role
from houdi.spanish.hearing import Utterance, matching
from houdi.turn.eco import Eco, EcoSettings, is_eco
from houdi_common.limits.models import USAGE_DAYS
from houdi_common.ports import Json

PURPOSES = {"chat": "conversación", "summary": "resúmenes", "embedding": "embeddings", "audio": "audios"}


def _amount(given: object) -> object:
    """As people write money: `2,5`, `$10`, `US$ 3`, `10 dólares`."""
    if not isinstance(given, str):
        return given
    number = re.sub(r"(?i)u\$s|us\$|usd|\$|d[oó]lar(es)?|\s", "", given)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]000", number):
        raise ValueError("escríbelo sin separador de miles")
    return number.replace(",", ".")


Dollars = Annotated[float, Field(ge=0, le=1_000_000), BeforeValidator(_amount)]


def _number(value: float) -> str:
    return f"{value:,.6f}".rstrip("0").removesuffix(".").translate(str.maketrans(",.", ".,"))


def eco(ctx: Context, args: Switch) -> Done:
    if args.state != "status":
        ctx.chat.keep(Eco(on=args.state == "on"))
    normal = ctx.settings(ModelSettings).openai_max_output_tokens
    if is_eco(ctx.settings, ctx.chat):
        tokens = min(ctx.settings(EcoSettings).openai_eco_max_output_tokens, normal)
        return Done(f"Modo ECO activado en este chat: respuestas breves, con un tope de {tokens} tokens.")
    return Done(f"Modo ECO desactivado en este chat: el tope de cada respuesta es de {normal} tokens.")


def _hear_eco(utterance: Utterance) -> Json | None:
    asks = utterance.match(r"(?:esta activ(?:ad)?o el|estado del) modo eco") is not None
    return {"state": "status"} if asks else hearing_mode("eco|ahorro")(utterance)


def budget(ctx: Context, args: Arguments) -> Done:
    counters, cap = USAGE.of_today(ctx.services), daily_cap(ctx.services, ctx.step)
    rows = [
        f"Gastado hoy: {Spending(today(ctx.services), counters['spent'], cap)}",
        f"Disponible: {in_dollars(max(cap - counters['held'], 0))}",
    ]
    if (reserved := counters["held"] - counters["spent"]) > 0:
        rows.append(f"Reservado para llamadas sin terminar: {in_dollars(reserved)}")
    if any(name.startswith("unpriced|") for name in counters):
        rows.append("Incluye modelos de precio desconocido, contados como caros: revísalos con /usage")
    back = ", y `/budget reset` vuelve al de `HOUDI_DAILY_BUDGET_USD`" if ctx.step.read(Cap, CAP) else ""
    return Done(
        "**Presupuesto diario**\n"
        + "\n".join(f"- {row}" for row in rows)
        + f"\n\nTe aviso al {WARNING_PERCENT} %. Se renueva a medianoche. `/budget DÓLARES` cambia el tope{back}."
    )


class NewCap(Arguments):
    dollars: Dollars


def set_budget(ctx: Context, args: NewCap) -> Done:
    ctx.step.put(CAP, Cap(dollars=args.dollars))
    return _new_cap(ctx)


def reset_budget(ctx: Context, args: Arguments) -> Done:
    ctx.step.delete(CAP)
    return _new_cap(ctx)


def _new_cap(ctx: Context) -> Done:
    cap, spent = daily_cap(ctx.services, ctx.step), USAGE.of_today(ctx.services)["spent"]
    return Done(f"El tope diario es ahora de {in_dollars(cap)}. Gastado hoy: {in_dollars(spent)}.")


class Top(Arguments):
    top: Annotated[int, Field(ge=1, le=30), BeforeValidator(lambda n: re.sub(r"(?i)^top\s*", "", str(n)))] = 5


def usage(ctx: Context, args: Top) -> Done:
    days, reset = USAGE.since_reset(ctx.services, ctx.step)
    groups: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    total: Counter[str] = Counter()
    for day, counters in days.items():
        for name, amount in counters.items():
            if "|" in name:
                field, purpose, model = name.split("|", 2)
                for line in (total, groups["model"][model], groups["purpose"][purpose], groups["day"][day]):
                    line[field] += amount
    since = f"desde el {datetime.fromtimestamp(reset.at, ctx.zone):%d/%m/%Y %H:%M}" if reset else ""
    spending = Spending(today(ctx.services), USAGE.of_today(ctx.services)["spent"], daily_cap(ctx.services, ctx.step))
    closing = f"Presupuesto de hoy: {spending}."
    if not total:
        return Done(f"No hay llamadas al modelo {since or 'registradas'}.\n\n{closing}")

    def section(title: str, rows: list[tuple[str, Counter[str]]]) -> str:
        more = [f"- y {len(rows) - args.top} más"] if len(rows) > args.top else []
        return "\n".join([f"**{title}**", *(f"- {name}: {_line(line)}" for name, line in rows[: args.top]), *more])

    def dearest(group: str) -> list[tuple[str, Counter[str]]]:
        return sorted(groups[group].items(), key=lambda row: (-row[1]["cost"], -row[1]["input"], row[0]))

    parts = [
        f"**Uso de modelos** {since or f'en los últimos {USAGE_DAYS} días'}\n\n{_line(total)}",
        section("Por modelo", [(code(model), line) for model, line in dearest("model")]),
        section("Por día", [("/".join(day.split("-")[::-1]), line) for day, line in reversed(groups["day"].items())]),
        section("Por propósito", [(plain(PURPOSES.get(name, name)), line) for name, line in dearest("purpose")]),
        closing,
    ]
    if total["unpriced"]:
        parts.append(
            f"Para el tope, un precio desconocido cuenta como US$ {_number(STAND_IN.input)} de entrada y "
            f"US$ {_number(STAND_IN.output)} de salida por millón de tokens. Fija el real con "
            "`/usage price MODELO ENTRADA SALIDA`; si el modelo es gratuito, con `0 0`."
        )
    return Done("\n\n".join(parts))


def _line(line: Counter[str]) -> str:
    parts = [f"{_number(line['calls'])} llamada{'' if line['calls'] == 1 else 's'}"]
    if line["input"] or line["output"]:
        entered = f"{_number(line['input'])} tokens de entrada ({_number(line['cached'])} en caché)"
        parts.append(f"{entered} y {_number(line['output'])} de salida")
    if line["seconds"]:
        parts.append(f"{_number(line['seconds'])} s de audio")
    if line["unpriced"] == line["calls"]:
        parts.append("costo desconocido")
    else:
        parts.append(
            in_dollars(line["cost"]) + (f", más {line['unpriced']} de costo desconocido" * bool(line["unpriced"]))
        )
    return " · ".join(parts)


def reset_usage(ctx: Context, args: Arguments) -> Done:
    USAGE.reset(ctx.services, ctx.step)
    return Done("Reinicié los contadores de uso. Lo gastado hoy sigue contando para el presupuesto: /budget.")


class Named(Arguments):
    model: str = Field(min_length=1, max_length=120)


class NewPrice(Named):
    input: Dollars
    output: Dollars
    cached: Dollars | None = None
    minute: Dollars = 0


def set_price(ctx: Context, args: NewPrice) -> Done:
    cached = args.input if args.cached is None else args.cached
    rates = Rates(input=args.input, cached=cached, cache_write=args.input, output=args.output, minute=args.minute)
    ctx.step.put(chosen_key(args.model), Price(tiers=[rates]))
    audio = f", y US$ {_number(args.minute)} por minuto de audio" if args.minute else ""
    return Done(
        f"Desde ahora, {code(args.model)} cuesta US$ {_number(args.input)} de entrada (US$ {_number(cached)} en caché) "
        f"y US$ {_number(args.output)} de salida por millón de tokens{audio}."
    )


def reset_price(ctx: Context, args: Named) -> Done:
    if ctx.step.read(Price, chosen_key(args.model)) is None:
        return Done(f"{code(args.model)} no tenía un precio fijado.")
    ctx.step.delete(chosen_key(args.model))
    return Done(f"Quité el precio fijado de {code(args.model)}.")


ACTIONS: list[Action[Any]] = [
    Action(
        name="eco.switch",
        domain="system",
        summary="Acorta las respuestas de este chat para gastar menos",
        arguments=Switch,
        risk=Risk.SETTING,
        run=eco,
        prepare=reading_when_status,
        slash=["/eco [on|off|status:state]"],
        hear=_hear_eco,
        examples=[
            "activa el modo eco",
            "activá el modo eco",
            "prende el modo ahorro",
            "poné modo eco",
            "desactiva el modo eco",
            "apagá el modo eco",
            "quita el modo ahorro",
            "¿está activo el modo eco?",
        ],
        counterexamples=["activa el modo eco del aire acondicionado", "¿qué es el modo eco de un auto?"],
    ),
    Action(
        name="budget.show",
        domain="system",
        summary="Muestra el gasto de hoy en modelos y su tope",
        arguments=Arguments,
        risk=Risk.READ,
        run=budget,
        slash=["/budget", "/budget status"],
        hear=matching(
            r"cuanto presupuesto (?:te queda(?: (?:para )?hoy)?|queda (?:para )?hoy)",
            r"cuanto (?:te )?queda del? presupuesto (?:diario|de ia)",
            r"cual es (?:tu|el) (?:presupuesto|tope) diario(?: de ia)?",
            r"(?:cuanto|cuanta (?:plata|lana|guita)) (?:gastaste|has gastado|(?:llevo|llevas|llevai|llevamos|va|vamos) "
            r"gasta(?:do|da|ndo)|me (?:estas|estai) costando)(?: hoy)?(?: en (?:ia|modelos|tokens))?(?: hoy)?",
            r"cuanto (?:gaste|gastamos|(?:he|hemos) gastado)(?: hoy)? en (?:ia|modelos|tokens)(?: hoy)?",
        ),
        examples=[
            "¿cuánto presupuesto te queda?",
            "¿cuánto presupuesto queda para hoy?",
            "¿cuánto queda del presupuesto diario?",
            "¿cuál es tu presupuesto diario?",
            "¿cuál es el tope diario de IA?",
            "¿cuánto gastaste hoy?",
            "¿cuánto has gastado?",
            "¿cuánto llevás gastado hoy?",
            "¿cuánto llevamos gastado en IA?",
        ],
        counterexamples=["armame un presupuesto para el viaje", "¿cuánto gasté hoy en el súper?"],
        tool="houdi_budget",
    ),
    Action(
        name="budget.reset",
        domain="system",
        summary="Vuelve al tope diario de la configuración",
        arguments=Arguments,
        risk=Risk.SETTING,
        run=reset_budget,
        slash=["/budget reset"],
        role=Role.ADMIN,
    ),
    Action(
        name="budget.set",
        domain="system",
        summary="Cambia el tope diario de gasto en modelos",
        arguments=NewCap,
        risk=Risk.SETTING,
        run=set_budget,
        slash=["/budget <dólares:dollars...>", "/budget set <dólares:dollars...>"],
        role=Role.ADMIN,
    ),
    Action(
        name="usage.show",
        domain="system",
        summary="Muestra tokens y costo por modelo, día y propósito",
        arguments=Top,
        risk=Risk.READ,
        run=usage,
        slash=["/usage [topN:top...]"],
        hear=matching(
            r"cuantos tokens (?:usaste|gastaste|has (?:usado|gastado)|llevamos|llevas|van)",
            r"(?:(?:muestrame|mostrame|dame|ver) )?(?:el )?(?:uso|consumo|gasto) de (?:tokens|ia|modelos)",
        ),
        examples=[
            "¿cuántos tokens usaste?",
            "¿cuántos tokens llevamos?",
            "¿cuántos tokens has gastado?",
            "muéstrame el uso de tokens",
            "mostrame el consumo de IA",
            "dame el gasto de modelos",
            "consumo de tokens",
            "ver el uso de IA",
        ],
        counterexamples=["¿qué es un token?", "muéstrame el uso de disco", "el uso de IA en medicina"],
        tool="houdi_usage",
    ),
    Action(
        name="usage.reset",
        domain="system",
        summary="Reinicia los contadores de uso, sin tocar el presupuesto",
        arguments=Arguments,
        risk=Risk.SETTING,
        run=reset_usage,
        slash=["/usage reset"],
        role=Role.ADMIN,
    ),
    Action(
        name="usage.price",
        domain="system",
        summary="Fija el precio de un modelo, en dólares por millón de tokens",
        arguments=NewPrice,
        risk=Risk.SETTING,
        run=set_price,
        slash=["/usage price <modelo:model> <entrada:input> <salida:output> [caché:cached] [minute=0.006]"],
        role=Role.ADMIN,
    ),
    Action(
        name="usage.unprice",
        domain="system",
        summary="Quita el precio fijado de un modelo",
        arguments=Named,
        risk=Risk.SETTING,
        run=reset_price,
        slash=["/usage price reset <modelo:model>"],
        role=Role.ADMIN,
    ),
]
