"""`houdi deploy`."""

from typing import Any

import click


@click.command("deploy")
@click.option("--stack", metavar="NOMBRE", help="Por defecto, el de HOUDI_STACK, o houdi.")
@click.option("--region", metavar="REGIÓN", help="Por defecto, la de tu configuración de AWS.")
@click.option("--alarm-email", metavar="CORREO", help="Quién recibe las alarmas; none para nadie.")
@click.option("--snapstart/--no-snapstart", default=None, help="Acorta los arranques en frío. Tiene un costo fijo.")
@click.option("--settings-only", is_flag=True, help="Solo sube los ajustes y las claves, sin redesplegar.")
@click.option("--prune", is_flag=True, help="Borra de SSM los ajustes que ya no están aquí.")
@click.option("--rotate-runner", is_flag=True, help="Reemplaza las credenciales de AWS del runner.")
@click.option(
    "--account-check/--no-account-check", default=True, help="Comprueba antes los permisos y las cuotas de la cuenta."
)
@click.option("--live/--no-live", default=True, help="Termina probando cada parte, como «houdi doctor --live».")
@click.option("--dry-run", is_flag=True, help="Dice qué haría, sin cambiar nada.")
def command(**options: Any) -> None:
    """Despliega el cerebro en tu cuenta de AWS."""
    from houdi_cli.deploy.deploying import Options, deploy
    from houdi_cli.home import load_settings

    deploy(load_settings(), Options(**options))
