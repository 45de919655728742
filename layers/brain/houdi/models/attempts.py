"""Calling one model: reserve, call, settle, and try again. This is the one retry layer: the SDKs' own are off."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from houdi.base.logs import fault, log
from houdi.base.metrics import meter
from houdi.base.services import Services
from houdi.base.transaction import Transaction
from houdi.models.budget import CAP, Reservation, Spending, daily_cap
from houdi.models.deadline import IsStopped, OnText, pause_for, within
from houdi.models.errors import ModelError, unreachable, unreadable
from houdi.models.messages import Usage
from houdi.models.prices import price_keys, price_of
from houdi.models.providers import ModelSettings, Provider
from houdi_common.limits import models as limits

T = TypeVar("T")


@dataclass
class Attempts:
    services: Services
    records: Transaction
    provider: Provider
    model: str
    purpose: str
    deadline: float
    """By `time.monotonic`."""
    is_stopped: IsStopped = lambda: False
    spending: Spending | None = None
    """The day's, after the last call."""

    def once(self, most: Usage, call: Callable[[OnText], tuple[T, Usage]], on_text: OnText | None = None) -> T:
        """`most` is the most that the call can use."""
        services, measures = self.services, meter(self.services)
        self.records.fetch([CAP, *price_keys(self.model)])
        price = price_of(services, self.records, self.model)
        cap = daily_cap(services, self.records)
        started = time.monotonic()
        seconds = min(services.settings(ModelSettings).houdi_model_timeout_seconds, self.deadline - started)
        if seconds <= 0:
            raise unreachable(self.provider, timed_out=True)
        reservation = Reservation(services, cap, self.model, self.purpose, price, most)
        has_written = False

        def show(text: str) -> None:
            nonlocal has_written, on_text
            has_written = True
            try:
                if on_text:
                    on_text(text)
            except Exception as error:
                log.warning("a draft could not be shown: %s", fault(error))
                on_text = None

        try:
            result, usage = self._translating(lambda: within(seconds, call, show, self.is_stopped))
        except ModelError as error:
            log.warning("%s gave no answer: %s", self.provider.name, error.cause)
            measures.count(f"model.error.{error.cause}")
            if has_written or error.cause in ("timeout", "stopped"):
                reservation.settle(most)  # The provider may have charged for it, and never said how much.
            else:
                reservation.release()
            raise
        measures.time("model", time.monotonic() - started)
        self.spending = reservation.settle(usage.at_most(most))
        return result

    def retrying(self, attempt: Callable[[], T], *, patient: bool = True) -> T:
        settings = self.services.settings(ModelSettings)
        made = 0
        while True:
            made += 1
            try:
                return attempt()
            except ModelError as error:
                backoff = settings.houdi_transient_retry_base_ms / 1000 * 2 ** (made - 1) * random.uniform(0.5, 1.5)
                pause = min(backoff, limits.RETRY_PAUSE_SECONDS) if error.retry_after is None else error.retry_after
                allowed = settings.houdi_transient_retry_attempts if error.passing and patient else 1
                allowed = 2 if error.cause in ("empty", "malformed") else allowed
                if made >= allowed or pause > limits.RETRY_PAUSE_SECONDS or time.monotonic() + pause > self.deadline:
                    raise
                meter(self.services).count("model.retry")
                pause_for(pause, self.is_stopped)

    def _translating(self, call: Callable[[], T]) -> T:
        try:
            return call()
        except TimeoutError:
            raise unreachable(self.provider, timed_out=True) from None
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            # The SDKs do not validate what a server sends, so a page of HTML surfaces as one of these.
            log.warning("%s answered in an unknown shape: %s", self.provider.name, fault(error))
            raise unreadable(self.provider) from error
