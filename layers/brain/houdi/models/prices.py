"""What a model costs. Money is counted in whole billionths of a dollar, so that the store can add it exactly."""

import math
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from pydantic import Field

from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.models.messages import Usage
from houdi_common.ports import Key, Put
from houdi_common.records import Record
from houdi_common.settings import Settings

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice

DOLLAR = 10**9
_DAY = 86_400


class Rates(Record):
    """Dollars per million tokens, and per minute of audio."""

    above: int = 0
    """They apply to prompts of more than this many tokens."""
    input: float
    cached: float
    cache_write: float
    output: float
    minute: float = 0


class Price(Record):
    tiers: list[Rates] = Field(default_factory=list)
    """In ascending order; none if the price is unknown."""

    def cost(self, usage: Usage) -> int:
        tiers = self.tiers or [STAND_IN]
        rates = next((rates for rates in reversed(tiers) if usage.input_tokens > rates.above), tiers[0])
        fresh = max(usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens, 0)
        per_million = (
            fresh * rates.input
            + usage.cached_tokens * rates.cached
            + usage.cache_write_tokens * rates.cache_write
            + usage.output_tokens * rates.output
        )
        return round((per_million / 1e6 + usage.audio_seconds / 60 * rates.minute) * DOLLAR)

    def at_most(self, usage: Usage) -> int:
        """The cost at the dearest way of counting that input."""
        tokens, output, seconds = usage.input_tokens, usage.output_tokens, usage.audio_seconds
        ways = ((0, 0), (tokens, 0), (0, tokens))
        return max(self.cost(Usage(tokens, cached, written, output, seconds)) for cached, written in ways)


STAND_IN = Rates(input=3, cached=3, cache_write=3, output=15, minute=0.01)
"""What an unknown price counts as against the cap: more than any model that Houdi suggests."""


def chosen_key(model: str) -> Key:
    return Key("prices", f"set#{model.lower()}")


def price_keys(model: str) -> list[Key]:
    return [chosen_key(model), Key("prices", f"listed#{model.lower()}")]


def price_of(services: Services, records: Transaction, model: str) -> Price:
    """The one that was set, or else the catalogue's, which is kept for the day because it is slow to load."""
    chosen, listed = price_keys(model)
    records.fetch([chosen, listed])
    price = records.read(Price, chosen) or records.read(Price, listed)
    if price is None:
        midnight = services.clock() // _DAY * _DAY
        price = _from_catalogue(services.settings, model, midnight + _DAY / 2)
        services.store.commit([Put(listed, price.pack(), expires_at=midnight + _DAY)])
    return price


def in_dollars(amount: int) -> str:
    """Three significant digits below a dollar, which is enough to show one cheap call."""
    decimals = 2 if amount >= DOLLAR or amount <= 0 else 11 - math.floor(math.log10(amount))
    whole, _, fraction = f"{amount / DOLLAR:.{decimals}f}".partition(".")
    return f"US$ {whole},{fraction.rstrip('0').ljust(2, '0')}"


def _from_catalogue(settings: Settings, model: str, at: float) -> Price:
    """From the data inside `genai-prices`: by the server's address if it is a known one, then by the name alone."""
    import genai_prices

    moment, nothing = datetime.fromtimestamp(at, UTC), genai_prices.Usage()
    bare = model.rpartition("/")[2]
    server = settings.variables.get("OPENAI_BASE_URL")
    for name, url in ((model, server), (model, None), (bare, None), (bare, "https://api.openai.com/v1")):
        try:
            found = genai_prices.calc_price(nothing, name, provider_api_url=url, genai_request_timestamp=moment)
        except LookupError:
            continue
        return _translated(found.model_price)
    return Price()


def _translated(listed: "ModelPrice") -> Price:
    fields = {name: value for name, value in vars(listed).items() if value is not None}

    def rate(name: str, above: int, default: float = 0) -> float:
        value = fields.get(name, default)
        if hasattr(value, "tiers"):
            value = next((tier.price for tier in reversed(value.tiers) if above >= tier.start), value.base)
        return float(value)

    starts = {0, *(tier.start for value in fields.values() for tier in getattr(value, "tiers", ()))}
    return Price(
        tiers=[
            Rates(
                above=above,
                input=rate("input_mtok", above),
                cached=rate("cache_read_mtok", above, rate("input_mtok", above)),
                cache_write=rate("cache_write_mtok", above, rate("input_mtok", above)),
                output=rate("output_mtok", above),
                minute=rate("input_audio_hours", above, rate("audio_hours", above)) / 60,
            )
            for above in sorted(starts)
        ]
    )
