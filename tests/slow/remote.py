"""A brain on moto, in the test's process and on the real clock, for a runner that is somewhere else."""

import time

from tests.support.waiting import eventually
from tests.support.world import RUNNER_KEY, World


class RemoteWorld(World):
    def __init__(self, backend, folder, model):
        super().__init__(backend, folder, model)
        self.stop_runner()
        self.clock, self.now = time.time, time.time()
        self.ports = backend.ports(time.time)
        self.configure()

    def runner_file(self):
        """What `houdi deploy` would write in `runner.env`."""
        return {name: value for name, value in self.backend.variables.items() if value} | {
            "HOUDI_RUNNER_KEY": RUNNER_KEY
        }

    def finished(self, text, approve=False):
        """All that is said until the turn ends."""
        self.settle()
        self.heard()
        heard = self._until_it_stops(text)
        if approve:
            heard = self._until_it_stops(f"/approve {heard[-1].approval}")
        return "\n".join(one.text for one in heard if one.text)

    def _until_it_stops(self, text):
        """Even asking for an approval can wait for the runner, which inspects the files first."""
        heard = [self.send(text)]

        def has_stopped():
            if heard[-1].status == "running":
                time.sleep(0.5)
                self.settle()
                heard.append(self.heard())
            return heard[-1].status != "running"

        eventually(has_stopped, 400)
        return heard
