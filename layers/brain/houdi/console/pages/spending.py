"""Spending: what the models have cost, and the daily cap."""

from collections import Counter, defaultdict
from datetime import timedelta

from fastapi import APIRouter, Response

from houdi.base.totals import today
from houdi.console import acting, rendering
from houdi.console.visit import Admin
from houdi.features.admin.spending import PURPOSES
from houdi.models.budget import USAGE, WARNING_PERCENT, daily_cap
from houdi.models.prices import in_dollars

router = APIRouter(prefix="/console/spending")
_DAYS = 30


@router.get("")
def page(visit: Admin) -> Response:
    counted, reset = USAGE.since_reset(visit.services, visit.records)
    days = {today(visit.services) - timedelta(back): Counter[str]() for back in reversed(range(_DAYS))}
    models, purposes = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    for day, total in days.items():
        for name, amount in counted.get(day.isoformat(), Counter()).items():
            if "|" in name:
                field, purpose, model = name.split("|", 2)
                for line in (total, models[model], purposes[PURPOSES.get(purpose, purpose).capitalize()]):
                    line[field] += amount
    return rendering.render(
        visit,
        "spending",
        spent=USAGE.of_today(visit.services)["spent"],
        cap=daily_cap(visit.services, visit.records),
        warning=WARNING_PERCENT,
        days=days,
        total=sum(days.values(), Counter[str]()),
        highest=max(total["cost"] for total in days.values()),
        models=_dearest_first(models),
        purposes=_dearest_first(purposes),
        reset=reset,
        dollars=in_dollars,
        day_in_words=rendering.day_in_words,
    )


@router.post("")
def set_cap(visit: Admin) -> Response:
    return acting.act(visit, acting.asking(visit, "budget.set", visit.fields("dollars")), router.prefix, page)


def _dearest_first(lines: dict[str, Counter[str]]) -> list[tuple[str, Counter[str]]]:
    return sorted(lines.items(), key=lambda line: line[1]["cost"], reverse=True)
