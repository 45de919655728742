"""Everything the brain depends on, passed in as one value."""

import threading
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from houdi_common.ports import Clock, Ports
from houdi_common.settings import Settings

T = TypeVar("T")


class Services:
    def __init__(
        self,
        settings: Settings,
        ports: Ports,
        clock: Clock,
        factories: Mapping[str, Callable[["Services"], Any]],
        *,
        alone: bool = False,
    ) -> None:
        """`houdi.app.build` calls this. `alone` promises that no other brain runs: what an earlier one held is free."""
        self._factories = factories
        self.settings = settings
        self.store = ports.store
        self.queue = ports.queue
        self.blobs = ports.blobs
        self.clock = clock
        self.leases_void_before = clock() if alone else 0.0
        self._shared: dict[Callable[[Services], Any], Any] = {}
        self._making: dict[Callable[[Services], Any], threading.Lock] = {}

    def shared(self, make: Callable[["Services"], T]) -> T:
        """`make(self)`, called once and kept: for clients and caches that outlive an event."""
        if make not in self._shared:
            with self._making.setdefault(make, threading.Lock()):
                if make not in self._shared:
                    self._shared[make] = make(self)
        return cast(T, self._shared[make])

    def provided(self, name: str) -> Any:
        """What a higher layer supplies under `name`, such as the catalog or a channel's client. Made on first use."""
        return self.shared(self._factories[name])
