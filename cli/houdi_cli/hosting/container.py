"""Installing, replacing and removing the runner's container."""

import os
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import docker
from docker.errors import BuildError, NotFound
from docker.models.containers import Container
from docker.types import Mount

from houdi_cli.errors import Problem
from houdi_cli.hosting import source, specification
from houdi_cli.hosting.engine import Traits, traits_of
from houdi_cli.hosting.specification import IMAGE_USER, owner
from houdi_cli.progress import tell
from houdi_common import __version__
from houdi_common.files import is_locked
from houdi_common.settings import InstallSettings, Settings
from houdi_runner.config import RunnerSettings, accepted_profiles, beat_file, state_of, workspace_of
from houdi_runner.machine import check_layout

_START_SECONDS = 120
_NETWORK_LABEL = "houdi.network"

Options = dict[str, Any]
"""The arguments of `containers.create`."""


@dataclass(frozen=True)
class Choices:
    """What is left as None stays as the present container has it."""

    image: str | None = None
    network: str | None = None
    enter_host: bool | None = None


def name_of(settings: Settings) -> str:
    return f"houdi-runner-{settings(InstallSettings).houdi_runner_name}"


def find(client: docker.DockerClient, name: str) -> Container | None:
    try:
        return client.containers.get(name)
    except NotFound:
        return None


def existing(client: docker.DockerClient, settings: Settings) -> Container:
    if (container := find(client, name_of(settings))) is None:
        raise Problem("El runner no está instalado en Docker. Instálalo con «houdi runner install».")
    return container


def enters_host(container: Container) -> bool:
    return "HOUDI_ENTER_HOST=true" in container.attrs["Config"]["Env"]


def reach_of(container: Container, settings: Settings) -> str:
    """What it can get at, for its owner."""
    if enters_host(container):
        return (
            "Es root en este equipo, y el contenedor no lo aísla. Solo HOUDI_SECURITY_PROFILE limita lo que puede "
            "hacer el cerebro, o quien controle tu cuenta de AWS: con observe, mirar; con full-control, todo."
        )
    processes = "los procesos del equipo y " if container.attrs["HostConfig"]["PidMode"] == "host" else "solo "
    return (
        f"Ve {processes}los archivos de {workspace_of(settings)}. Para administrar el equipo, usa en su lugar "
        "«houdi service install» o «houdi runner install --enter-host»."
    )


def build(client: docker.DockerClient, network: str | None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "source")
        tag = f"houdi-runner:{__version__}-{source.assemble(root)}"
        with suppress(NotFound):
            client.images.get(tag)
            return tag
        tell("Construyendo la imagen del runner; tarda unos minutos…")
        try:
            client.images.build(
                path=str(root),
                dockerfile="runner/Dockerfile",
                tag=tag,
                network_mode="host" if network == "host" else None,
                rm=True,
                forcerm=True,
            )
        except BuildError as error:
            output = "".join(str(entry.get("stream", "")) for entry in error.build_log if isinstance(entry, dict))
            raise Problem(f"No pude construir la imagen: {error.msg}\n{output[-1500:]}") from None
    return tag


def install(client: docker.DockerClient, settings: Settings, choices: Choices) -> Container:
    """Replaces the container that is there, and brings that one back unless the new one reaches its stack."""
    name, spare = name_of(settings), f"{name_of(settings)}-anterior"
    old, interrupted = find(client, name), find(client, spare)
    if old is None and is_locked(state_of(settings) / "lock"):
        raise Problem("Ya hay un runner en marcha fuera de Docker. Detenlo antes, o «houdi service uninstall».")
    options = _options(client, settings, choices, interrupted or old)
    if interrupted and old:
        old.remove(force=True)
    elif old:
        old.stop(timeout=30)
        old.rename(spare)
    old = interrupted or old
    try:
        if old and not options.get("privileged"):
            _hand_files_back(client, settings, old)
        new = _start(client, settings, options)
    except BaseException as error:
        if failed := find(client, name):
            failed.remove(force=True)
        if old:
            old.rename(name)
            old.start()
            if isinstance(error, Problem):
                raise Problem(f"{error}\nVolví al contenedor anterior.") from None
        raise
    if old:
        old.remove(force=True)
    return new


def uninstall(client: docker.DockerClient, settings: Settings) -> None:
    container = existing(client, settings)
    container.stop(timeout=30)
    _hand_files_back(client, settings, container)
    container.remove()


def _options(client: docker.DockerClient, settings: Settings, choices: Choices, last: Container | None) -> Options:
    """Everything that can be refused or built while the present container still runs."""
    traits = traits_of(client)
    enter_host = bool(last and enters_host(last)) if choices.enter_host is None else choices.enter_host
    _check(settings, traits, enter_host=enter_host)
    if settings(RunnerSettings).houdi_enter_host and not enter_host:
        tell("Atención: HOUDI_ENTER_HOST no basta para darle root en este equipo. Eso se elige con --enter-host.")
    network = choices.network or (last.labels.get(_NETWORK_LABEL) if last else None) or None
    _prepare_folders(settings, for_root=enter_host)
    image = choices.image or build(client, "host" if enter_host else network)
    if enter_host:
        mode = specification.entering_the_host(settings, traits)
    else:
        mode = specification.isolated(settings, traits, sees_processes=_only_confined_commands(client, settings, image))
    if traits.podman:
        flag = " --user" if traits.rootless else ""
        tell(f"Para que Podman lo inicie con el equipo: systemctl{flag} enable podman-restart")
    if traits.rootless:
        tell("Para que siga en marcha cuando cierres tu sesión: loginctl enable-linger")
    return {"image": image, "network_mode": network, "labels": {_NETWORK_LABEL: network or ""}, **mode}


def _check(settings: Settings, traits: Traits, *, enter_host: bool) -> None:
    if not all(name in settings.variables for name in ("HOUDI_STACK", "HOUDI_RUNNER_KEY", "AWS_ACCESS_KEY_ID")):
        raise Problem(
            "El contenedor es para un runner con el cerebro en AWS, y falta su runner.env: lo escribe «houdi deploy». "
            "Si todo corre en este equipo, usa «houdi service install»."
        )
    if traits.snap:
        raise Problem(
            "Este Docker viene de un snap, cuyo AppArmor no deja iniciar un contenedor con no-new-privileges. "
            "Cámbialo por el paquete docker.io o docker-ce, o usa «houdi service install»."
        )
    if enter_host and traits.rootless:
        raise Problem(
            "Este Docker o Podman corre sin root, así que sus contenedores no pueden entrar al equipo. "
            "Usa «houdi service install»."
        )
    check_layout(settings)


def _only_confined_commands(client: docker.DockerClient, settings: Settings, image: str) -> bool:
    """An unconfined command that saw the host's processes would reach their owner's files, by `/proc/PID/root`."""
    only_looks = settings(RunnerSettings).only_observes
    if not only_looks and not all(profile.workspace_only for profile in accepted_profiles(settings).values()):
        return False
    probe = ["/opt/houdi/bin/python", "-m", "houdi_runner.sandbox"]
    code, said = _run_once(client, image, probe, cap_drop=["ALL"], security_opt=["no-new-privileges"])
    if code:
        tell(f"Atención: en este contenedor no puedo confinar los comandos, y todos pedirán aprobación: {said}")
    return code == 0


def _hand_files_back(client: docker.DockerClient, settings: Settings, container: Container) -> None:
    """What a runner wrote as root would stop the next one, which may not be root."""
    if enters_host(container):
        folders = list(map(str, _own_folders(settings)))
        chown = ["chown", "-R", "--from=0", "{}:{}".format(*owner()), *folders]
        mounts = [Mount(folder, folder, type="bind") for folder in folders]
        image = container.attrs["Image"]
        code, said = _run_once(client, image, chown, user="0", mounts=mounts, privileged=True, userns_mode="host")
        if code:
            tell(f"Atención: quedaron archivos de root en {', '.join(folders)}: {said}")


def _run_once(client: docker.DockerClient, image: str, command: list[str], **options: Any) -> tuple[int, str]:
    container = client.containers.create(image, entrypoint=command, network_mode="none", **options)
    try:
        container.start()
        return container.wait()["StatusCode"], container.logs(tail=3).decode(errors="replace").strip()
    finally:
        container.remove(force=True)


def _start(client: docker.DockerClient, settings: Settings, options: Options) -> Container:
    beat = beat_file(settings)
    beat.unlink(missing_ok=True)
    container = client.containers.create(name=name_of(settings), **options)
    container.start()
    give_up = time.monotonic() + _START_SECONDS
    while not beat.exists():
        container.reload()
        if container.status != "running" or container.attrs.get("RestartCount") or time.monotonic() > give_up:
            said = settings.mask(container.logs(tail=10).decode(errors="replace")).strip()
            raise Problem(f"El runner no llegó a conectarse con su stack. Dijo:\n{said}")
        time.sleep(0.5)
    return container


def _own_folders(settings: Settings) -> list[Path]:
    """Those whose owner Houdi may change. A workspace that the person keeps elsewhere, with files, is not one."""
    home, workspace = settings(InstallSettings).home.resolve(), workspace_of(settings)
    own_workspace = workspace.is_relative_to(home) or not any(workspace.iterdir())
    folders = (state_of(settings).parent, home / "agents", *([workspace] if own_workspace else []))
    return [folder for folder in folders if folder.exists()]


def _prepare_folders(settings: Settings, *, for_root: bool) -> None:
    state_of(settings).mkdir(mode=0o700, parents=True, exist_ok=True)
    if os.getuid() or for_root:
        return
    for root in _own_folders(settings):
        for path in (root, *root.rglob("*")):
            os.lchown(path, *owner())
    if (workspace := workspace_of(settings)).stat().st_uid != IMAGE_USER:
        tell(f"El contenedor no corre como root. Para que pueda escribir: chown -R {IMAGE_USER} {workspace}")
