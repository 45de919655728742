"""Whether a real model finds the cause of each broken server, by looks alone. It spends your key's money.

    OPENAI_API_KEY=... .venv/bin/python -m benchmarks.broken_servers [NAME]...

Any provider's settings do, from the environment. The servers break in the virtual machine of the slow checks, and no
change is approved. A reply passes if it matches its server's `diagnosis`, which is a rough judge: read the replies too.
"""

import os
import re
import sys
from types import SimpleNamespace

from benchmarks.speed.setting import folder, moto
from houdi.models.providers import PROVIDERS
from houdi_common.settings import Settings
from tests.slow.remote import RemoteWorld
from tests.slow.vm.broken_servers import SERVERS, diagnose, runner_in
from tests.slow.vm.machine import booted

_MODEL_SETTING = re.compile(r"(?:OPENAI|ANTHROPIC|GEMINI|GOOGLE_GEMINI|AI)_")


def main(names):
    variables = {name: value for name, value in os.environ.items() if _MODEL_SETTING.match(name)}
    if not any(provider.is_configured(Settings(variables)) for provider in PROVIDERS):
        sys.exit(f"Set one of {', '.join(provider.key_variable for provider in PROVIDERS)}.")
    if unknown := set(names) - set(SERVERS):
        sys.exit(f"No such server: {', '.join(unknown)}. There are: {', '.join(SERVERS)}.")
    found = {}
    with booted() as vm, moto() as backend, folder() as place:
        brain = RemoteWorld(backend, place, SimpleNamespace(variables=lambda: variables))
        with runner_in(vm, brain):
            for name in names:
                SERVERS[name].set_up(vm)
                said, found[name] = diagnose(brain, SERVERS[name])
                print(f"\n## {name}: {'found' if found[name] else 'missed'}\n\n{said}", flush=True)
        print(f"\n{sum(found.values())} of {len(found)} causes found.\n\n{brain.finished('/usage')}")


if __name__ == "__main__":
    main(sys.argv[1:] or list(SERVERS))
