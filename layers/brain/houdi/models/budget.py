"""The daily cap. A call first reserves the most that it could cost, and afterwards settles for what it did.

One item a day holds it all: `held` (spent or reserved), `spent`, and the usage as `FIELD|PURPOSE|MODEL`. The ceiling is
checked by the store in the same write that reserves, so no number of concurrent calls can pass it.
"""

from dataclasses import dataclass
from datetime import date

from pydantic import Field

from houdi.base.logs import log
from houdi.base.markdown import code
from houdi.base.services import Services
from houdi.base.totals import DailyTotals, today
from houdi.base.transaction import Transaction
from houdi.models.errors import ModelError
from houdi.models.messages import Usage
from houdi.models.prices import DOLLAR, Price, in_dollars
from houdi_common.limits import models as limits
from houdi_common.ports import Conflict, Key, Unavailable
from houdi_common.records import Record
from houdi_common.settings import Section

USAGE = DailyTotals("usage#1", limits.USAGE_DAYS)
CAP = Key("budget")
WARNING_PERCENT = 80


class BudgetSettings(Section):
    """Gasto"""

    houdi_daily_budget_usd: float = Field(
        5, ge=0, le=1_000_000, description="Tope diario de gasto en modelos, en dólares. Con 0, solo los gratuitos."
    )


class Cap(Record):
    """Set with `/budget`, in place of the setting."""

    dollars: float


def daily_cap(services: Services, records: Transaction) -> int:
    chosen = records.read(Cap, CAP)
    return round((chosen.dollars if chosen else services.settings(BudgetSettings).houdi_daily_budget_usd) * DOLLAR)


@dataclass(frozen=True)
class Spending:
    day: date
    spent: int
    cap: int

    @property
    def is_high(self) -> bool:
        return self.spent > 0 and self.spent * 100 >= self.cap * WARNING_PERCENT

    def __str__(self) -> str:
        share = f" ({self.spent * 100 // self.cap} %)" if self.cap else ""
        return f"{in_dollars(self.spent)} de {in_dollars(self.cap)}{share}"


class Reservation:
    """Raises `ModelError` if there is no room. If its process dies, the amount stays held until the day ends."""

    def __init__(self, services: Services, cap: int, model: str, purpose: str, price: Price, most: Usage) -> None:
        self._services, self._cap, self._price = services, cap, price
        self._line = f"{purpose}|{model}"
        self._day, self._amount = today(services), price.at_most(most)
        try:
            if self._amount:
                USAGE.add(services, self._day, {"held": self._amount}, ("held", cap))
        except Conflict:
            raise ModelError("budget", self._no_room(model)) from None

    def release(self) -> None:
        """For a call that the provider turned down, and so did not charge."""
        if self._amount:
            self._add({"held": -self._amount})

    def settle(self, usage: Usage) -> Spending:
        cost = self._price.cost(usage)
        line = {
            "calls": 1,
            "input": usage.input_tokens,
            "cached": usage.cached_tokens,
            "output": usage.output_tokens,
            "seconds": round(usage.audio_seconds),
            **({"cost": cost} if self._price.tiers else {"unpriced": 1}),
        }
        amounts = {f"{field}|{self._line}": amount for field, amount in line.items() if amount}
        counters = self._add({"held": cost - self._amount, "spent": cost, **amounts})
        return Spending(self._day, counters.get("spent", 0), self._cap)

    def _add(self, amounts: dict[str, int]) -> dict[str, int]:
        try:
            return USAGE.add(self._services, self._day, amounts)
        except (Conflict, Unavailable):
            # An answer that is paid for is worth more than its record, and the reservation still covers it.
            log.warning("a reservation could not be settled")
            return {}

    def _no_room(self, model: str) -> str:
        spending = Spending(self._day, USAGE.of_today(self._services)["spent"], self._cap)
        still = "Los comandos y todo lo que no necesita modelo siguen funcionando."
        if spending.spent + self._amount <= self._cap:
            return (
                "Lo que queda del presupuesto diario está reservado para otras llamadas al modelo. "
                f"Prueba de nuevo en un momento, o revisa el tope con /budget. {still}"
            )
        text = (
            f"No queda presupuesto diario para llamar al modelo: van {spending}, y esta llamada podría costar hasta "
            f"{in_dollars(self._amount)}. Se renueva a medianoche; para subir el tope, `/budget DÓLARES`. {still}"
        )
        if not self._price.tiers:
            text += (
                f"\n\nNo conozco el precio de {code(model)}, así que lo cuento como un modelo caro. "
                f"Si es gratuito, dímelo con {code(f'/usage price {model} 0 0')}."
            )
        return text
