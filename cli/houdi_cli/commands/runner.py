"""`houdi runner`."""

import os
import sys
import time
from typing import TYPE_CHECKING

import click

from houdi_cli import hosts
from houdi_cli.errors import Problem

if TYPE_CHECKING:
    from houdi_common.settings import Settings

_image = click.option("--image", metavar="IMAGEN", help="Usa una imagen ya construida.")


def _settings() -> "Settings":
    from houdi_cli.home import load_settings, warn_of_typos
    from houdi_cli.hosting.credentials import runner_settings

    settings = load_settings()
    warn_of_typos(settings)
    return runner_settings(settings)


@click.group("runner", invoke_without_command=True, commands=hosts.COMMANDS)
@click.pass_context
def command(ctx: click.Context) -> None:
    """Pone en marcha solo el runner, contra AWS o contra HOUDI_HOME."""
    if ctx.invoked_subcommand is None:
        from houdi_runner.config import runner_variables

        # A new image of this process, which has never seen the keys in `.env`.
        os.execve(sys.executable, [sys.executable, "-P", "-m", "houdi_runner"], runner_variables(_settings()))


@command.command("install")
@_image
@click.option("--network", metavar="RED", help="Red de Docker, como host. Por defecto, la que ya tenía o la de Docker.")
@click.option(
    "--enter-host/--isolated",
    default=None,
    help="Con --enter-host es root en este equipo: ve y, con tu aprobación, cambia el sistema real. "
    "Por defecto queda aislado, o como ya estaba.",
)
def install(image: str | None, network: str | None, enter_host: bool | None) -> None:
    """Lo instala en un contenedor que arranca con el equipo."""
    from houdi_cli.hosting import container, engine

    settings = _settings()
    with engine.connected() as client:
        boxed = container.install(client, settings, container.Choices(image, network, enter_host))
    print(f"El runner está conectado, en el contenedor {boxed.name}. {container.reach_of(boxed, settings)}")


@command.command("upgrade")
@_image
def upgrade(image: str | None) -> None:
    """Lo pasa a esta versión y a estos ajustes. Si no arranca, vuelve atrás."""
    from houdi_cli.hosting import container, engine

    settings = _settings()
    with engine.connected() as client:
        container.existing(client, settings)
        boxed = container.install(client, settings, container.Choices(image))
    print(f"Actualicé el runner, y está conectado. {container.reach_of(boxed, settings)}")


@command.command("status")
def status() -> None:
    """Dice si está en marcha y conectado. Si no, termina con código 1."""
    from houdi_cli.hosting import container, engine
    from houdi_common.files import is_locked
    from houdi_common.settings import InstallSettings
    from houdi_common.text import duration_in_words
    from houdi_runner.config import beat_file, state_of

    settings, boxed = _settings(), None
    running, beat = is_locked(state_of(settings) / "lock"), beat_file(settings)
    try:
        with engine.connected() as client:
            boxed = container.existing(client, settings)
    except Problem as problem:
        print("El runner está en marcha, fuera de Docker." if running else f"El runner no está en marcha. {problem}")
    if boxed:
        running = boxed.status == "running"
        state = "en marcha" if running else f"detenido ({boxed.status}); mira «houdi runner logs»"
        print(f"Contenedor {boxed.name}: {state}. Imagen: {boxed.attrs['Config']['Image']}.")
        print(container.reach_of(boxed, settings))
    silence = time.time() - beat.stat().st_mtime if beat.exists() else None
    print("Todavía no dio señales." if silence is None else f"Última señal: hace {duration_in_words(silence)}.")
    heard = silence is not None and silence < settings(InstallSettings).houdi_runner_offline_seconds
    sys.exit(0 if running and heard else 1)


@command.command("logs")
@click.option("--follow", "-f", is_flag=True, help="Sigue mostrando lo nuevo.")
@click.option("--lines", "-n", type=click.IntRange(1), default=100, metavar="N", help="Por defecto, 100.")
def logs(follow: bool, lines: int) -> None:
    """Muestra el registro de su contenedor."""
    from houdi_cli.hosting import container, engine

    with engine.connected() as client:
        for chunk in container.existing(client, _settings()).logs(stream=True, follow=follow, tail=lines):
            sys.stdout.buffer.write(chunk)
            sys.stdout.flush()


@command.command("uninstall")
def uninstall() -> None:
    """Detiene y quita su contenedor. El workspace queda."""
    from houdi_cli.hosting import container, engine

    with engine.connected() as client:
        container.uninstall(client, _settings())
    print("Quité el contenedor del runner. El workspace y sus credenciales siguen donde estaban.")
