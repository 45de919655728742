"""What a Lambda process sets up on its first event and then keeps: settings, clients, logs and metrics."""

import os
import random
from functools import lru_cache
from importlib import import_module

from houdi import app
from houdi.base.logs import log
from houdi.base.services import Services
from houdi_common.backends import open_ports
from houdi_common.settings import InstallSettings, Settings

_PARAMETER_SECONDS = 300
"""How long a rotated secret takes to reach a warm function."""


def services() -> Services:
    """Settings are the function's environment, then the parameters under `HOUDI_SSM_PATH`."""
    return _services_with(frozenset(_parameters().items()))


@lru_cache(maxsize=1)
def _services_with(parameters: frozenset[tuple[str, str]]) -> Services:
    settings = Settings({**dict(parameters), **Settings(os.environ).variables})
    _log_as_json(settings)
    return app.build(settings, open_ports(settings))


def _parameters() -> dict[str, str]:
    if not (path := os.environ.get("HOUDI_SSM_PATH")):
        return {}
    from aws_lambda_powertools.utilities.parameters import get_parameters

    return dict(get_parameters(path, decrypt=True, max_age=_PARAMETER_SECONDS))


def _log_as_json(settings: Settings) -> None:
    from aws_lambda_powertools import Logger
    from aws_lambda_powertools.logging.utils import copy_config_to_registered_loggers

    level = settings(InstallSettings).houdi_log_level or "INFO"
    copy_config_to_registered_loggers(Logger(service="houdi-function", level=level), include={log.name})


def _before_snapshot() -> None:
    """A snapshot makes imports free, so do them all. Clients, secrets and connections are made after it."""
    app.catalog()
    app.indexed_catalog()
    for module in (
        "houdi.turn.worker",
        "houdi.turn.consult",
        "houdi.turn.reports",
        "houdi_common.aws",
        "aws_lambda_powertools.utilities.parameters",
    ):
        import_module(module)
    for provider in import_module("houdi.models.providers").PROVIDERS:
        import_module(f"houdi.models.{provider.name}")


if os.environ.get("AWS_LAMBDA_INITIALIZATION_TYPE") == "snap-start":
    _hooks = import_module("snapshot_restore_py")
    _hooks.register_before_snapshot(_before_snapshot)
    _hooks.register_after_restore(random.seed)  # Or every copy would back off in step with the others.
