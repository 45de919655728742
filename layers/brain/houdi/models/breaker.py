"""A circuit breaker for each provider, kept in the store so that every invocation knows what the others found."""

from contextlib import suppress
from typing import Literal

from houdi.base.services import Services
from houdi.base.transaction import Transaction, until_settled
from houdi.models.providers import ModelSettings, Provider
from houdi_common.ports import Conflict, Delete, Key, Unavailable
from houdi_common.records import Record

_FORGOTTEN_SECONDS = 3_600


class Breaker(Record):
    failures: int = 0
    """Calls in a row that failed even with their retries."""
    open_until: float = 0


def breaker_key(provider: Provider) -> Key:
    return Key("breakers", provider.name)


def admit(services: Services, records: Transaction, provider: Provider) -> Literal["closed", "trial", "open"]:
    """Once an open breaker's time is up, one caller gets the trial, and it stays open for the rest."""
    breaker = records.read(Breaker, breaker_key(provider))
    if breaker is None or not breaker.open_until:
        return "closed"
    if breaker.open_until > services.clock():
        return "open"
    try:
        claim = Transaction(services.store)
        if claim.read(Breaker, breaker_key(provider)) != breaker:
            return "open"
        _store(services, claim, provider, breaker.failures)
    except Conflict:
        return "open"
    return "trial"


def succeeded(services: Services, records: Transaction, provider: Provider) -> None:
    if records.read(Breaker, breaker_key(provider)):
        with suppress(Conflict, Unavailable):
            services.store.commit([Delete(breaker_key(provider))])


def failed(services: Services, provider: Provider) -> None:
    def count() -> None:
        records = Transaction(services.store)
        _store(services, records, provider, (records.read(Breaker, breaker_key(provider)) or Breaker()).failures + 1)

    with suppress(Unavailable):
        until_settled(count)


def _store(services: Services, records: Transaction, provider: Provider, failures: int) -> None:
    settings = services.settings(ModelSettings)
    until = services.clock() + settings.houdi_handler_circuit_breaker_open_ms / 1000
    opens = failures >= settings.houdi_handler_circuit_breaker_failures
    breaker = Breaker(failures=failures, open_until=until if opens else 0)
    records.put(breaker_key(provider), breaker, expires_at=until + _FORGOTTEN_SECONDS)
    records.commit()
