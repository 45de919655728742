"""`houdi config`."""

from pathlib import Path

import click

from houdi_cli.progress import tell


@click.group("config")
def command() -> None:
    """Revisa o exporta la configuración."""


@command.command("export")
@click.argument("destination", metavar="[ARCHIVO]", required=False, type=click.Path(path_type=Path))
def export(destination: Path | None) -> None:
    """Imprime los ajustes, sin claves. Con ARCHIVO, guarda un ZIP que suma perfiles y unidades de systemd."""
    from houdi_cli.backup import configuration
    from houdi_cli.backup.saving import new_path
    from houdi_cli.home import load_settings

    settings = load_settings()
    if destination is None:
        print(configuration.current(settings), end="")
        return
    path = new_path(settings, "houdi-config", destination) if destination.is_dir() else destination
    configuration.export(settings, path.absolute())
    tell("Guardé los ajustes, los perfiles y las unidades de systemd, sin claves.")
    print(path.absolute())


@command.command("check")
def check() -> None:
    """Comprueba los ajustes y los perfiles, sin usar la red."""
    from houdi_cli.home import check_settings, load_settings, typos
    from houdi_runner.config import accepted_profiles

    settings = load_settings()
    if mistyped := typos(settings):
        print("\n".join(mistyped), flush=True)
    check_settings(settings)
    accepted_profiles(settings)
    print("Lo demás está bien." if mistyped else "La configuración es válida.")
