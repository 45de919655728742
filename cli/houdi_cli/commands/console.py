"""`houdi console`."""

import json
import re
import sys

import click

from houdi_cli import options
from houdi_cli.errors import Problem


@click.command("console")
@options.user_id
@options.transport
@options.as_json
def command(user_id: int | None, transport: str, as_json: bool) -> None:
    """Imprime un enlace para entrar a la consola web."""
    from houdi.channels.bridge_types import Post
    from houdi.channels.public_address import PublicAddress
    from houdi.chats.inbox import NotAccepted
    from houdi_cli.home import ServerNote, home_of, load_settings, start_logging
    from houdi_cli.transport import connect
    from houdi_common.limits.console import LINK_SECONDS
    from houdi_common.text import duration_in_words

    settings = load_settings()
    start_logging(settings, "ERROR")
    with connect(settings, transport) as connected:
        try:  # In a chat of its own, so that it waits for no conversation and interrupts none.
            said = "\n".join(
                connected.post(Post(text="/console", user_id=user_id, session_key="houdi console")).replies
            )
        except NotAccepted as refusal:
            raise Problem(str(refusal)) from None
    if not (link := re.search(r"<(\S+)>", said)):
        raise Problem(said.replace("`", "") or "Houdi no respondió a tiempo. Revísalo con «houdi doctor».")
    print(json.dumps({"url": link[1]}) if as_json else link[1], flush=True)
    notes = [f"Sirve una vez y vence en {duration_in_words(LINK_SECONDS)}."]
    if PublicAddress(link[1]).is_loopback:
        notes.append("Solo abre en este equipo; para usarlo desde otro, define HOUDI_PUBLIC_URL.")
        notes += [] if ServerNote(home_of(settings)).read() else ["Antes de abrirlo, inicia «houdi up»."]
    print(*notes, file=sys.stderr)
