"""`houdi destroy`."""

import sys

import click

from houdi.base.transaction import Transaction
from houdi.roster.host import first_host, host_names
from houdi_cli import envfile
from houdi_cli.deploy import sam, webhook
from houdi_cli.deploy.account import Account, Stack, explaining, stack_name
from houdi_cli.errors import Problem
from houdi_cli.hosting import enrolling
from houdi_cli.hosting.credentials import runner_file
from houdi_cli.progress import tell
from houdi_common.settings import Settings, read_env_file

_NAMING_THE_STACK = ("HOUDI_STACK", "HOUDI_BUCKET", "HOUDI_QUEUE_URL_PREFIX", "HOUDI_BRIDGE_URL")


def destroy(
    settings: Settings, given: str | None, region: str | None, *, delete_data: bool, yes: bool, dry_run: bool
) -> None:
    name = stack_name(settings, given)
    with explaining():
        account = Account(settings, region)
        stack = account.stack(name)
        if stack and "RunnerName" not in stack.parameters:
            raise Problem(f"El stack {name} no es de Houdi, y no lo toco.")
        if stack is None and not (delete_data and (account.has_bucket(name) or account.parameters(name))):
            raise Problem(f"No hay un stack {name} en {account.region}.")
        data = f"la tabla {name}, el bucket {account.bucket_of(name)} y los ajustes en SSM"
        tell(f"Voy a borrar el stack {name} de la cuenta {account.id} ({account.region}).")
        tell(f"También borro, para siempre, {data}." if delete_data else f"Conservo {data}.")
        if dry_run:
            print("Simulación: no cambié nada.")
            return
        if stack and not sam.is_installed():
            raise Problem(sam.MISSING)
        _confirm(name, yes=yes)
        if stack:
            _delete_stack(account, stack)
        _forget_stack(settings, name)
        if delete_data:
            account.delete_data(name)
    kept = f"Los datos siguen en AWS: «houdi deploy --stack {name}» los retoma, y --delete-data los borra."
    print(f"Borré el stack {name}" + (" y sus datos." if delete_data else f". {kept}"))
    print("Si instalaste el runner, quítalo con «houdi runner uninstall» o «houdi service uninstall».")


def _confirm(name: str, *, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise Problem("Sin una terminal en la que confirmar, hace falta --yes. No borré nada.")
    if click.prompt("Para confirmar, escribe el nombre del stack", err=True).strip() != name:
        raise Problem("No coincide. No borré nada.")


def _delete_stack(account: Account, stack: Stack) -> None:
    if stack.outputs:
        brain = account.brain(stack)
        reaching = account.settings.replace(
            **account.stack_settings(stack), HOUDI_RUNNER_NAME=first_host(brain.settings)
        )
        for name in host_names(brain.settings, Transaction(brain.store))[1:]:
            tell(enrolling.revoke(reaching, name))
        account.delete_access_keys(stack.outputs["RunnerUser"])  # IAM refuses to delete a user who has any.
    sam.delete(account, stack.name)
    if stack.outputs:
        webhook.remove(account.brain(stack), stack.outputs["Url"])


def _forget_stack(settings: Settings, name: str) -> None:
    for path in envfile.env_files(settings):
        if read_env_file(path).get("HOUDI_STACK") == name:
            envfile.update(path, dict.fromkeys(_NAMING_THE_STACK))
    if read_env_file(runner_file(settings)).get("HOUDI_STACK") == name:
        runner_file(settings).unlink()
