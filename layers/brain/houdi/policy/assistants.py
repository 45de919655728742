"""The chat in which other assistants speak, through `houdi mcp serve`.

They act for the owner, who does not read that chat and did not write what it says. So no standing approval counts
there, and its approvals are shown, and answered, in the owner's own.
"""

from houdi.actions.context import Context
from houdi.chats.chat import Chat, chat_key
from houdi.chats.events import MAIN, Button, Invocation, Message, Notice, Reply
from houdi.chats.feed import ASSISTANTS_CHAT
from houdi.chats.panic import panic_state
from houdi.roster.people import home_chat


def is_asking(ctx: Context) -> bool:
    return ctx.chat.id == ASSISTANTS_CHAT


def tell_owner(ctx: Context, reply: Reply) -> None:
    ctx.step.post(home_chat(ctx.settings), Notice(reply=reply))


def show_owner(ctx: Context, approval: str, preview: str, buttons: list[Button]) -> None:
    how = f"Responde `/approve {approval}` o `/deny {approval}`."
    text = f"**Otro asistente necesita tu aprobación**\n\n{preview}\n\n{how}"
    tell_owner(ctx, Reply(text=ctx.settings.mask(text), buttons=buttons))


def pass_on(ctx: Context, approval: str) -> bool:
    """Whether the current call, an answer to `approval`, was for that chat; it has then been sent there."""
    if not approval or is_asking(ctx) or any(wait.id == approval for wait in ctx.chat.waits):
        return False
    theirs = ctx.step.read(Chat, chat_key(ASSISTANTS_CHAT))
    waits = [wait for wait in theirs.waits if wait.id == approval and wait.person == ctx.person.id] if theirs else []
    if not any(wait.expires_at > ctx.now and wait.epoch == panic_state(ctx.step).epoch for wait in waits):
        return False
    answer = Invocation(action=ctx.call.action, args={"id": approval})
    ctx.step.post(ASSISTANTS_CHAT, Message(sender=ctx.turn.message.sender, text="", calls=[answer]), lane=MAIN)
    return True
