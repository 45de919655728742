"""`houdi chat`."""

import click

from houdi_cli import options


@click.command("chat")
@options.chat_id
@options.user_id
@options.transport
@options.no_memory
@options.no_remember
def command(chat_id: int, user_id: int | None, transport: str, no_memory: bool, no_remember: bool) -> None:
    """Conversa con Houdi."""
    from houdi.channels.bridge_types import Post
    from houdi_cli.conversation import Conversation
    from houdi_cli.home import load_settings, start_logging, warn_of_typos
    from houdi_cli.transport import connect

    def post(text: str) -> Post:
        return Post(text=text, chat_id=chat_id, user_id=user_id, no_memory=no_memory, no_remember=no_remember)

    settings = load_settings()
    start_logging(settings, "ERROR")
    warn_of_typos(settings)
    with connect(settings, transport) as connected:
        Conversation(settings, connected, chat_id, post).run()
