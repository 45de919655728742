"""What long commands say while they work. It goes to standard error, which leaves standard output to results."""

import sys

from houdi_common.text import visible


def tell(text: str = "") -> None:
    print(visible(text, keep="\n"), file=sys.stderr, flush=True)


def unmarked(markdown: str) -> str:
    """The brain's Markdown as plain text."""
    from houdi.chats import markup

    return markup.unmarked(markup.parse(markdown))


def counted(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"
