"""More runners for a `World`."""

from houdi.base.transaction import Transaction
from houdi.roster.host import enrol
from houdi_cli.dev.emulator import create_stack
from houdi_common.ports import RESULTS
from houdi_common.settings import Settings
from houdi_runner.runner import Runner


def add_host(world, name, **variables):
    """Enrolled, with its own queue, key and workspace, and running. Its workspace is returned."""
    records, workspace = Transaction(world.ports.store), world.workspace.with_name(f"workspace-{name}")
    enrol(records, name, f"key-of-{name}")
    records.commit()
    if world.backend.name == "moto":
        parameters = {"BrainStack": world.backend.stack, "RunnerName": name}
        create_stack(world.backend.clients, "unused", "", name="infra/runner-host.yaml", **parameters)
    own = {"HOUDI_RUNNER_NAME": name, "HOUDI_RUNNER_KEY": f"key-of-{name}", "HOUDI_WORKSPACE_DIR": str(workspace)}
    world.others[name] = Runner(Settings(world.variables | own | variables), world.ports, world.clock)
    world.others[name].beat()
    world.drain(RESULTS)
    return workspace
