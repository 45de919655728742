"""What a button carries, and making a tap count once."""

from houdi.base.errors import Refusal
from houdi.base.ids import digest
from houdi.chats.arrival import Arrival
from houdi.chats.events import Button, Reply
from houdi.chats.transaction import ChatTransaction
from houdi_common.limits import channels as limits
from houdi_common.ports import Key
from houdi_common.records import Record

_CARRIED_BYTES = 64
"""Telegram's limit, and the smallest. A longer command is stored, and the button carries its name."""
_STORED = "#button:"
_ANSWERS = ("/approve ", "/deny ")
"""These run once by themselves, and a second tap is told how the approval ended."""


def with_short_commands(changes: ChatTransaction, chat: str, reply: Reply) -> Reply:
    def short(button: Button) -> Button:
        if len(button.command.encode()) <= _CARRIED_BYTES:
            return button
        name = _STORED + digest(button.command)
        changes.put(_key(chat, name), button, expires_at=_expiry(changes))
        return Button(label=button.label, command=name)

    return reply.model_copy(update={"buttons": [short(button) for button in reply.buttons]})


def asks_approval(reply: Reply) -> bool:
    """Any other button is a shortcut, without which the reply is still whole."""
    return any(button.command.startswith(_ANSWERS) for button in reply.buttons)


def approval_asked_by(reply: Reply) -> str:
    """The id of the approval that it offers to give or deny, if any."""
    commands = [button.command for button in reply.buttons]
    denied = (command.removeprefix("/deny ") for command in commands if command.startswith("/deny "))
    return next((id_ for id_ in denied if f"/approve {id_}" in commands), "")


def command_of(changes: ChatTransaction, chat: str, tap: Arrival) -> str:
    """Raises `Refusal` if the tap must do nothing."""
    if tap.text.startswith(_ANSWERS):
        return tap.text
    tapped = Key(f"tap#{digest(chat, tap.id, tap.text, tap.sender.account)}")
    if tap.id and changes.read(Record, tapped):
        raise Refusal("Ya usaste ese botón.")
    changes.put(tapped, Record(), expires_at=_expiry(changes))
    if not tap.text.startswith(_STORED):
        return tap.text
    if button := changes.read(Button, _key(chat, tap.text)):
        return button.command
    raise Refusal("Ese botón ya venció. Escríbeme lo que necesitas.")


def _key(chat: str, name: str) -> Key:
    return Key(f"button#{digest(chat, name)}")


def _expiry(changes: ChatTransaction) -> float:
    return changes.services.clock() + limits.BUTTON_DAYS * 86_400
