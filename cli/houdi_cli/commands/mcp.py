"""`houdi mcp`."""

import click

from houdi_cli import options


@click.group("mcp")
def command() -> None:
    """Conecta servidores MCP a este equipo, u ofrece Houdi a otro asistente."""


@command.command("add", context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="[NOMBRE] [URL | -- COMANDO… | ARCHIVO]")
@click.option("--env", multiple=True, metavar="NOMBRE=VALOR", help="Una variable para el servidor.")
@click.option("--header", multiple=True, metavar="'NOMBRE: VALOR'", help="Un encabezado, si es una URL.")
@click.option("--read-only", multiple=True, metavar="A,B", help="Herramientas que se usan sin aprobación.")
@click.option("--replace", is_flag=True, help="Reemplaza al que tenga ese nombre.")
@click.option("--no-check", is_flag=True, help="Lo guarda sin probarlo.")
def add(
    words: tuple[str, ...],
    env: tuple[str, ...],
    header: tuple[str, ...],
    read_only: tuple[str, ...],
    replace: bool,
    no_check: bool,
) -> None:
    """Prueba un servidor, muestra sus herramientas y lo guarda.

    Sin argumentos, lee la configuración que pegues de su README. Con solo el nombre de uno que ya existe, lo vuelve a
    probar, inicia sesión si hace falta y acepta sus herramientas como están ahora.
    """
    from houdi_cli.plugins import editing
    from houdi_common.settings import load

    editing.add(load(), words, editing.Options(env, header, read_only, replace, check=not no_check))


@command.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """Lista los servidores, sin iniciarlos ni mostrar sus claves."""
    from houdi_cli.plugins import editing
    from houdi_common.settings import load

    editing.show_all(load(), as_json=as_json)


@command.command("remove")
@click.argument("name", metavar="NOMBRE")
def remove(name: str) -> None:
    """Quita un servidor, y cierra su sesión si la tenía."""
    from houdi_cli.plugins import editing
    from houdi_common.settings import load

    editing.remove(load(), name)


@command.command("serve")
@options.transport
def serve(transport: str) -> None:
    """Ofrece Houdi a otro asistente, como servidor MCP por stdio."""
    from houdi_cli.home import load_settings, start_logging
    from houdi_cli.plugins.serving import server
    from houdi_cli.transport import connect

    settings = load_settings()
    start_logging(settings, "ERROR")
    with connect(settings, transport) as connected:
        server(connected).run("stdio")
