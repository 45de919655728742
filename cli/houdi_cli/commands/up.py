"""`houdi up`."""

import time
from importlib import import_module

import click

from houdi_cli.restart import restartable


@click.command("up")
@click.option("--no-runner", is_flag=True, help="Sin runner; inícialo aparte con «houdi runner».")
@restartable()
def command(no_runner: bool) -> None:
    """Pone todo en marcha en este equipo."""
    from houdi_cli import local, server
    from houdi_cli.home import home_of, load_settings, on_this_machine, start_logging, warn_of_typos
    from houdi_cli.listeners import listening
    from houdi_common.local.database import Database

    settings = on_this_machine(load_settings())
    start_logging(settings, "WARNING")
    warn_of_typos(settings)
    with server.claimed(settings, "local") as listener:
        while (lock := local.brain_lock(settings)) is None:
            time.sleep(0.05)  # An open `houdi chat` is the brain, and is about to give way.
        database = Database(home_of(settings))
        with (
            lock,
            local.running(
                settings,
                database,
                runner=not no_runner,
                stop_jobs=True,
                meanwhile=lambda: import_module("houdi_functions.api"),
            ) as services,
            listening(services),
        ):
            from houdi_functions.api import create_app

            server.serve(create_app(services), listener)
