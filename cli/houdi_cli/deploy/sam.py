"""The SAM CLI. Its own progress is shown as it comes."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from houdi_cli.deploy.account import Account
from houdi_cli.errors import Problem
from houdi_cli.hosting import engine

MISSING = "Falta la CLI de AWS SAM. Instálala, por ejemplo con «pipx install aws-sam-cli»."
_STANDARD_ERROR = 2


def is_installed() -> bool:
    return shutil.which("sam") is not None


def overrides(parameters: Mapping[str, str]) -> list[str]:
    return ["--parameter-overrides", *(f"{name}={value}" for name, value in parameters.items())]


def deploy(account: Account, stack: str, template: Path, parameters: Mapping[str, str]) -> None:
    arguments = [
        *("deploy", "--template-file", str(template), "--stack-name", stack, "--region", account.region),
        *("--capabilities", "CAPABILITY_IAM", "--resolve-s3", "--resolve-image-repos"),
        *("--no-confirm-changeset", "--no-fail-on-empty-changeset", *overrides(parameters)),
    ]
    run(account, arguments, template.parent)


def delete(account: Account, stack: str) -> None:
    run(account, ["delete", "--stack-name", stack, "--region", account.region, "--no-prompts"], Path("/"))


def run(account: Account, arguments: list[str], folder: Path) -> None:
    if not is_installed():
        raise Problem(MISSING)
    aws = {name: value for name, value in account.settings.variables.items() if name.startswith("AWS_")}
    variables = {
        "SAM_CLI_TELEMETRY": "0",
        **os.environ,
        **engine.address(),
        **aws,
        "AWS_DEFAULT_REGION": account.region,
    }
    done = subprocess.run(
        ["sam", *arguments], cwd=folder, env=variables, stdin=subprocess.DEVNULL, stdout=_STANDARD_ERROR, check=False
    )
    if done.returncode:
        raise Problem(f"Falló «sam {arguments[0]}»; la causa está arriba. Corrígela y repite: sigo desde donde quedé.")
