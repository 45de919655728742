"""The container engine, Docker or Podman: reaching it, and what sets one apart from another."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import docker
from docker.context import ContextAPI
from docker.errors import DockerException
from requests import RequestException

from houdi_cli.errors import Problem
from houdi_common.text import shorten


@contextmanager
def connected() -> Iterator[docker.DockerClient]:
    try:
        client = docker.from_env(timeout=600)
    except DockerException as error:
        raise Problem(f"No puedo hablar con Docker. {_way_out(str(error))}") from None
    try:
        yield client
    except (DockerException, RequestException) as error:
        raise Problem(f"Docker respondió con un error: {error}") from None
    finally:
        client.close()


def _way_out(error: str) -> str:
    if "Permission denied" in error:
        return "Tu usuario no tiene permiso: ejecuta «sudo usermod -aG docker $USER» y vuelve a iniciar sesión."
    if "No such file" in error or "refused" in error:
        return "Instálalo o inícialo. Para Podman, pon su socket en DOCKER_HOST."
    return f"Revisa DOCKER_HOST y «docker context ls». El error fue: {shorten(error, 200)}"


def address() -> dict[str, str]:
    """The variable that leads a program which ignores Docker's contexts, as SAM does, to the same engine."""
    context = None if os.environ.get("DOCKER_HOST") else ContextAPI.get_context(os.environ.get("DOCKER_CONTEXT"))
    if context is None or context.Name == "default" or not context.Host:
        return {}
    return {"DOCKER_HOST": context.Host.removeprefix("http+")}


@dataclass(frozen=True)
class Traits:
    rootless: bool = False
    """Root in a container is the user who runs the engine."""
    remapped: bool = False
    """`userns-remap`: no user in a container is one of the host's, unless the container opts out."""
    snap: bool = False
    podman: bool = False


def traits_of(client: docker.DockerClient) -> Traits:
    info = client.info()
    options = info.get("SecurityOptions") or []
    return Traits(
        rootless="name=rootless" in options or bool(info.get("Rootless")),  # As Docker says it, and as Podman does.
        remapped="name=userns" in options,
        snap=info.get("DockerRootDir", "").startswith("/var/snap/"),
        podman="BuildahVersion" in info,
    )
