"""A brain on moto, in the test's process and on the real clock, for a runner that is somewhere else."""

import time

from tests.support.world import RUNNER_KEY, World, eventually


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
        heard = self.send(text)
        if approve:
            heard = self.send(f"/approve {heard.approval}")
        said = [heard.text]

        def is_over():
            time.sleep(0.5)
            self.settle()
            said.append((heard := self.heard()).text)
            return heard.status != "running"

        if heard.status == "running":
            eventually(is_over, 400)
        return "\n".join(filter(None, said))
