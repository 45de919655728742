"""Few and full messages, for a channel that bills each one."""

from houdi.chats.events import Reply

_MERGED_CHARS = 8_000


def is_open(reply: Reply) -> bool:
    """Whether more text can follow it in the same message."""
    return not (reply.buttons or reply.files or reply.route)


def merged(replies: list[Reply]) -> list[Reply]:
    result: list[Reply] = []
    for reply in replies:
        if result and is_open(result[-1]) and not reply.route and len(result[-1].text + reply.text) <= _MERGED_CHARS:
            result[-1] = reply.model_copy(update={"text": f"{result[-1].text}\n\n{reply.text}".strip("\n")})
        else:
            result.append(reply)
    return result
