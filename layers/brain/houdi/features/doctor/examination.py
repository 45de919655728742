"""Running the checks side by side, so that a service which is down delays no other."""

from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from houdi.actions.finding import Finding, failure
from houdi.base.markdown import code
from houdi.base.services import Services
from houdi.features.doctor import channels, configuration, machinery, models
from houdi.features.gmail import doctor
from houdi_common.ports import Unavailable
from houdi_common.settings import BadSetting
from houdi_common.text import shorten

Check = Callable[[Services], Iterable[Finding]]

CHECKS: Sequence[Check] = (
    channels.telegram,
    channels.whatsapp,
    channels.slack,
    channels.access,
    doctor.account,
    models.keys,
    models.retired,
    machinery.runners,
    machinery.queues,
    machinery.timers,
    configuration.risky,
)


def examine(services: Services, checks: Sequence[Check] = CHECKS, written: Collection[str] = ()) -> list[Finding]:
    """`written` names the variables in `.env` files."""
    wrong = configuration.wrong(services.settings)

    def run(check: Check) -> list[Finding]:
        try:
            return list(check(services))
        except BadSetting:
            return []  # It is among `wrong`.
        except Unavailable as error:
            fix = "Revisa el disco, o la conexión y las credenciales de AWS."
            return [failure("Almacenamiento", f"no responde: {code(shorten(str(error), 200))}", fix)]

    with ThreadPoolExecutor(len(checks)) as pool:
        found = [finding for findings in pool.map(run, checks) for finding in findings]
    unused = [f for f in configuration.ignored(services.settings, written) if not (wrong and f.level == "ok")]
    return [replace(f, text=services.settings.mask(f.text)) for f in dict.fromkeys([*wrong, *found, *unused])]
