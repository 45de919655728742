"""`houdi service`."""

import click


@click.group("service")
def command() -> None:
    """Deja a Houdi como servicio de systemd."""


@command.command("install")
@click.option("--scope", type=click.Choice(["user", "system"]), default="user", help="Por defecto, user.")
@click.option(
    "--run",
    "runs",
    type=click.Choice(["up", "runner"]),
    help="Todo Houdi o solo el runner. Por defecto, runner si hay un stack, y si no, up.",
)
@click.option("--dry-run", is_flag=True, help="Solo imprime la unidad.")
def install(scope: str, runs: str | None, dry_run: bool) -> None:
    """Escribe la unidad, la activa, la inicia y espera a que responda."""
    from houdi_cli.home import check_settings, load_settings, warn_of_typos
    from houdi_cli.hosting import service

    settings = load_settings()
    unit = service.Unit(runs or service.what_to_run(settings), scope)
    if dry_run:
        print(service.render(settings, unit), end="")
        return
    warn_of_typos(settings)
    check_settings(settings)
    service.install(settings, unit)
    print(f"Instalé e inicié {unit.name}; arrancará con el equipo. Su registro: {unit.logs_command}")


@command.command("uninstall")
@click.option("--run", "runs", type=click.Choice(["up", "runner"]), help="Solo esa unidad.")
def uninstall(runs: str | None) -> None:
    """Detiene y quita las unidades. Los datos quedan."""
    from houdi_cli.hosting import service

    units = [unit for unit in service.installed() if runs in (None, unit.runs)]
    for unit in units:
        service.uninstall(unit)
        print(f"Quité {unit.path}. Tus datos siguen donde estaban.")
    if not units:
        print("No hay ningún servicio de Houdi instalado.")
