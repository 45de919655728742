"""Running the checks side by side, so that a service which is down delays no other."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from houdi.actions.catalog import catalog_of
from houdi.actions.finding import Check, Finding, failure
from houdi.base.logs import fault, log
from houdi.base.markdown import code
from houdi.base.services import Services
from houdi.features.doctor import configuration
from houdi_common.ports import Unavailable
from houdi_common.settings import BadSetting
from houdi_common.text import shorten


def examine(
    services: Services, checks: Sequence[Check] = (), written: Collection[str] = (), *, live: bool = False
) -> list[Finding]:
    """By default, every feature's checks. `written` names the variables in `.env` files."""
    catalog = catalog_of(services)
    checks = checks or catalog.all(lambda feature: feature.doctor)
    checks = [*checks, *(catalog.all(lambda feature: feature.live_doctor) if live else ())]
    wrong = configuration.wrong(services.settings, catalog.settings)

    def run(check: Check) -> list[Finding]:
        try:
            return list(check(services))
        except BadSetting:
            return []  # It is among `wrong`.
        except Unavailable as error:
            fix = "Revisa el disco, o la conexión y las credenciales de AWS."
            return [failure("Almacenamiento", f"no responde: {code(shorten(str(error), 200))}", fix)]
        except Exception as error:  # Such as a server that answers in an unknown shape. The other checks still count.
            log.error("a check failed: %s", fault(error))
            text = f"no pude terminar {code(check.__name__)}: {code(fault(error))}."
            return [failure("Diagnóstico", text, "Revisa las direcciones `*_BASE_URL` que hayas cambiado.")]

    with ThreadPoolExecutor(len(checks)) as pool:
        found = [finding for findings in pool.map(run, checks) for finding in findings]
    unused = [
        f
        for f in configuration.ignored(services.settings, catalog.settings, written)
        if not (wrong and f.level == "ok")
    ]
    return [replace(f, text=services.settings.mask(f.text)) for f in dict.fromkeys([*wrong, *found, *unused])]
