"""`houdi backup`."""

from pathlib import Path

import click

from houdi_cli.progress import counted, tell


@click.command("backup")
@click.argument("destination", metavar="[ARCHIVO]", required=False, type=click.Path(path_type=Path))
@click.option("--local", is_flag=True, help="Respalda los datos de este equipo, aunque haya un stack configurado.")
@click.option("--no-workspace", is_flag=True, help="Sin los archivos del workspace.")
def command(destination: Path | None, local: bool, no_workspace: bool) -> None:
    """Guarda los datos en un archivo, sin claves."""
    from houdi_cli.backup.saving import new_path, save
    from houdi_cli.home import dev_is_running, load_settings, services_in_use, stored_data, where_data_is

    of_dev = not local and dev_is_running(load_settings())
    services = services_in_use() if of_dev else stored_data(local=local)
    where = "«houdi dev»" if of_dev else where_data_is(services.settings)
    if destination is None or destination.is_dir():
        destination = new_path(services.settings, "houdi", destination)
    saved = save(services, destination.absolute(), workspace=not no_workspace)
    for line in saved.left_out:
        tell(f"Dejé fuera {line}.")
    tell(
        f"Respaldé {counted(saved.items, 'registro', 'registros')} de {where} y "
        f"{counted(saved.files, 'archivo', 'archivos')} del workspace. Las claves no van: guarda tu .env aparte."
    )
    print(destination.absolute())
