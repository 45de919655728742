"""`houdi audit`."""

import json
from datetime import UTC, datetime

import click


@click.command("audit")
@click.option("--limit", "-n", type=click.IntRange(1), metavar="N", help="Solo las últimas N entradas.")
def command(limit: int | None) -> None:
    """Imprime la auditoría en JSON Lines, de lo más antiguo a lo más nuevo."""
    from houdi.chats import audit
    from houdi_cli.home import services_in_use

    for entry in audit.latest(services_in_use().store, limit, background=True):
        when = datetime.fromtimestamp(entry.at, UTC).isoformat(timespec="milliseconds")
        print(json.dumps({**entry.pack(), "at": when}, ensure_ascii=False))
