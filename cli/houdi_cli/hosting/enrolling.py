"""Adding and revoking runners. Each gets a home of its own, `hosts/NAME`, which is all that its machine needs."""

import re
import secrets
import shlex
from collections.abc import Callable
from pathlib import Path

from houdi.base.services import Services
from houdi.base.transaction import Transaction, until_settled
from houdi.roster.host import enrol, first_host, host_names, remove_host
from houdi.turn.naming import ALL
from houdi_cli.deploy.account import Account, explaining
from houdi_cli.errors import Problem
from houdi_cli.home import ServerNote, home_of, services_in_use
from houdi_cli.hosting.credentials import write_runner_file
from houdi_cli.progress import tell
from houdi_common.bundled import bundled
from houdi_common.settings import InstallSettings, Settings

_SHARED = ("HOUDI_RUNNER_OFFLINE_SECONDS",)
"""Settings on which a runner and its brain must agree."""


def add(settings: Settings, name: str) -> str:
    """The runner is enrolled last, so after a failure the same command picks up where it stopped."""
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,29}", name) or name in ALL:
        raise Problem("El nombre lleva hasta 30 minúsculas, dígitos o guiones, empieza con una letra y no es «todos».")
    services, file, key = services_in_use(settings), _file_of(settings, name), secrets.token_urlsafe(32)
    settings, start = services.settings, f"HOUDI_HOME={shlex.quote(str(file.parent))} houdi runner"
    if name in host_names(settings, Transaction(services.store)):
        raise Problem(f"Ya hay un equipo «{name}». Para darle credenciales nuevas, revócalo y agrégalo otra vez.")
    shared = {variable: settings.variables[variable] for variable in _SHARED if variable in settings.variables}
    if stack := settings(InstallSettings).houdi_stack:
        with explaining():
            reach, access = _create_stack(Account(settings), stack, name)
        advice = f"Copia {file} a la carpeta HOUDI_HOME de ese equipo, y ejecuta allí «houdi runner install»."
        if "stack" in (ServerNote(home_of(settings)).read() or {}):
            advice = f"Dura lo que dure este «houdi dev». Inícialo con:\n\n{start}"
    else:
        reach, access = (
            {"HOUDI_HOME": str(home_of(settings)), "HOUDI_WORKSPACE_DIR": str(file.parent / "workspace")},
            {},
        )
        advice = f"Sin AWS, corre en esta misma máquina. Inícialo con:\n\n{start}"
    write_runner_file(file, {**reach, **shared}, name, key, access)
    _change(services, lambda records: enrol(records, name, key))
    return f"Agregué el equipo {name}. {advice}"


def revoke(settings: Settings, name: str) -> str:
    """It is struck off first: from then on nothing that it says is believed, whatever happens to the rest."""
    if name == first_host(settings):
        raise Problem(f"«{name}» es el primer equipo. Sus credenciales se cambian con «houdi deploy --rotate-runner».")
    services = services_in_use(settings)
    settings, stack = services.settings, services.settings(InstallSettings).houdi_stack
    known = name in host_names(settings, Transaction(services.store))
    if known:
        _change(services, lambda records: remove_host(records, name))
    if stack and re.fullmatch(r"[a-z0-9-]+", name):
        with explaining():
            account = Account(settings)
            if own := account.stack(_stack_of(stack, name)):
                known = True
                account.delete_access_keys(own.outputs["RunnerUser"])
                account.delete_stack(own.name)
    if not known:
        raise Problem(f"No hay un equipo «{name}».")
    _file_of(settings, name).unlink(missing_ok=True)
    return f"Revoqué el equipo {name}. Si su runner sigue en marcha, ya no recibe trabajos: puedes detenerlo."


def _create_stack(account: Account, brain: str, name: str) -> tuple[dict[str, str], dict[str, str]]:
    stacks, own = account.clients("cloudformation"), _stack_of(brain, name)
    bucket = account.settings(InstallSettings).houdi_bucket
    if account.stack(own) is None:
        tell(f"Creando el stack {own}…")
        parameters = {"BrainStack": brain, "Bucket": bucket, "RunnerName": name}
        stacks.create_stack(
            StackName=own,
            TemplateBody=bundled("infra/runner-host.yaml").read_text(),
            Parameters=[{"ParameterKey": key, "ParameterValue": value} for key, value in parameters.items()],
            Capabilities=["CAPABILITY_IAM"],
            OnFailure="DELETE",
        )
    stacks.get_waiter("stack_create_complete").wait(StackName=own, WaiterConfig={"Delay": 5})
    created = account.stack(own)
    assert created is not None
    account.delete_access_keys(created.outputs["RunnerUser"])
    names = ("HOUDI_STACK", "HOUDI_BUCKET", "HOUDI_QUEUE_URL_PREFIX", "AWS_ENDPOINT_URL")
    reach = {variable: value for variable, value in account.settings.variables.items() if variable in names}
    return {**reach, "AWS_REGION": account.region}, account.new_access_key(created.outputs["RunnerUser"])


def _change(services: Services, change: Callable[[Transaction], None]) -> None:
    def attempt() -> None:
        records = Transaction(services.store)
        change(records)
        records.commit()

    until_settled(attempt)


def _stack_of(brain: str, name: str) -> str:
    return f"{brain}-runner-{name}"


def _file_of(settings: Settings, name: str) -> Path:
    return home_of(settings) / "hosts" / name / "runner.env"
