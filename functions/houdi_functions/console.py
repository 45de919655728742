"""The console function. It is apart from the webhook, whose cold start and whose role it would otherwise grow."""

from typing import Any

from houdi.base.services import Services
from houdi.console.site import create_site
from houdi_common.ports import Json
from houdi_functions import gateway, runtime


def handler(event: Json, context: Any, services: Services | None = None) -> Json:
    return gateway.answer((services or runtime.services()).shared(create_site), event, context)
