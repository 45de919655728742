"""`houdi restore`."""

from datetime import datetime
from pathlib import Path

import click

from houdi_cli.progress import counted, tell


@click.command("restore")
@click.argument("archive", metavar="ARCHIVO", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Reemplaza los datos que ya haya, después de respaldarlos.")
@click.option("--local", is_flag=True, help="Restaura en este equipo, aunque haya un stack configurado.")
@click.option("--no-workspace", is_flag=True, help="Sin los archivos del workspace.")
@click.option("--check", is_flag=True, help="Solo comprueba que el archivo está sano.")
def command(archive: Path, replace: bool, local: bool, no_workspace: bool, check: bool) -> None:
    """Recupera un respaldo, en este equipo o en el stack."""
    from houdi_cli.backup.damaged_database import set_aside
    from houdi_cli.backup.restoring import restore, verify
    from houdi_cli.home import data_settings, nothing_running, open_services, where_data_is

    made = f"{datetime.fromtimestamp(verify(archive)).astimezone():%d/%m/%Y %H:%M}"
    if check:
        print(f"El respaldo del {made} está sano.")
        return
    settings = data_settings(local=local)
    with nothing_running(settings):
        if wreck := set_aside(settings, replace=replace):
            tell(f"La base de datos estaba dañada. La aparté en {wreck}.")
        done = restore(open_services(settings), archive, replace=replace, workspace=not no_workspace)
    if done.previous:
        tell(f"Lo que había antes quedó en {done.previous}.")
    print(
        f"Restauré el respaldo del {made} en {where_data_is(settings)}: "
        f"{counted(done.items, 'registro', 'registros')} y {counted(done.files, 'archivo', 'archivos')} del workspace."
    )
    for title in done.skipped:
        tell(f"«{title}» venció después del respaldo y quizá ya se ejecutó, así que no la repito. Mira /task list.")
    if done.panic:
        print("El modo pánico está activo; se desactiva con /panic off.")
