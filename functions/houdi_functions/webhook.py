"""The webhook function: every HTTP route, behind API Gateway."""

import asyncio
import threading
from typing import Any

from mangum import Mangum

from houdi.base.services import Services
from houdi_common.ports import Json
from houdi_functions import runtime
from houdi_functions.api import create_app

_thread = threading.local()


def handler(event: Json, context: Any, services: Services | None = None) -> Json:
    if not hasattr(_thread, "loop"):  # Mangum runs on the calling thread's event loop, and expects there to be one.
        _thread.loop = asyncio.new_event_loop()
    asyncio.set_event_loop(_thread.loop)
    return Mangum((services or runtime.services()).shared(create_app), lifespan="off")(event, context)
