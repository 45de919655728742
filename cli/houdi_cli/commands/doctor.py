"""`houdi doctor`."""

import json
import logging
import sys
from dataclasses import asdict

import click

from houdi_cli import options


@click.command("doctor")
@click.option(
    "--live",
    is_flag=True,
    help="Además, usa de verdad cada parte: llama a los modelos y te envía un mensaje por cada canal.",
)
@options.as_json
def command(live: bool, as_json: bool) -> None:
    """Revisa la instalación. Si algo falla, termina con código 1."""
    from houdi.actions.finding import report
    from houdi_cli.diagnosis import diagnose
    from houdi_cli.progress import unmarked

    logging.getLogger("houdi").addHandler(logging.NullHandler())  # What a check runs into is in the report.
    findings = diagnose(live=live)
    healthy = all(found.level != "failure" for found in findings)
    if as_json:
        print(json.dumps({"ok": healthy, "findings": [asdict(found) for found in findings]}, ensure_ascii=False))
    else:
        print(unmarked(report(findings)))
    sys.exit(0 if healthy else 1)
