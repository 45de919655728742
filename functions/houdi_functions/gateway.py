"""Answering an event of API Gateway with an ASGI application."""

import asyncio
import threading
from typing import Any

from mangum import Mangum

from houdi_common.ports import Json

_thread = threading.local()


def answer(application: Any, event: Json, context: Any) -> Json:
    if not hasattr(_thread, "loop"):  # Mangum runs on the calling thread's event loop, and expects there to be one.
        _thread.loop = asyncio.new_event_loop()
    asyncio.set_event_loop(_thread.loop)
    return Mangum(application, lifespan="off")(event, context)
