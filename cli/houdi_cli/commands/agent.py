"""`houdi agent`."""

import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from houdi_cli import options
from houdi_cli.errors import Problem

if TYPE_CHECKING:
    from houdi.channels.bridge_types import Answer, Post
    from houdi_cli.transport import Transport


@click.command("agent")
@click.option("--message", "-m", required=True, metavar="TEXTO", help="Lo que quieres decirle.")
@options.chat_id
@options.user_id
@options.transport
@options.as_json
@options.no_memory
@options.no_remember
def command(
    message: str, chat_id: int, user_id: int | None, transport: str, as_json: bool, no_memory: bool, no_remember: bool
) -> None:
    """Envía un mensaje y muestra la respuesta."""
    from houdi.channels.bridge_types import Post
    from houdi.chats.inbox import NotAccepted
    from houdi_cli.display import Display
    from houdi_cli.home import load_settings, start_logging
    from houdi_cli.transport import connect

    if not message.strip():
        raise Problem("El mensaje está vacío.")
    settings = load_settings()
    start_logging(settings, "ERROR")
    post = Post(text=message, chat_id=chat_id, user_id=user_id, no_memory=no_memory, no_remember=no_remember)
    with connect(settings, transport) as connected:
        try:
            answer = _whole_turn(connected, post, None if as_json else Display(settings).as_it_goes)
        except NotAccepted as refusal:
            if as_json:
                print(json.dumps({"ok": False, "error": str(refusal)}, ensure_ascii=False))
            raise Problem(str(refusal)) from None
        if as_json:
            print(json.dumps(answer.as_json(), ensure_ascii=False), flush=True)
    sys.exit(1 if answer.status == "failed" and not as_json else 0)


def _whole_turn(transport: "Transport", post: "Post", show: "Callable[[Answer], None] | None") -> "Answer":
    """Ctrl-C stops the turn, and not just this wait for it."""
    try:
        whole = answer = transport.post(post.model_copy(update={"wait": 1 if show else None}))
        while True:
            if show:
                show(answer)
            if answer.status != "running" or answer.offline:
                return whole
            answer = transport.events(answer.chat_id, answer.cursor, eager=show is not None, own=True)
            kept = {"replies": whole.replies + answer.replies, "files": whole.files + answer.files}
            whole = answer.model_copy(update={**kept, "user_id": whole.user_id})
    except KeyboardInterrupt:
        transport.post(post.model_copy(update={"text": "/stop", "wait": 5}))
        raise
