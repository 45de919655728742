"""The webhook function: every HTTP route that API Gateway does not give to the console's."""

from typing import Any

from houdi.base.services import Services
from houdi_common.ports import Json
from houdi_functions import gateway, runtime
from houdi_functions.api import create_app


def handler(event: Json, context: Any, services: Services | None = None) -> Json:
    return gateway.answer((services or runtime.services()).shared(create_app), event, context)
