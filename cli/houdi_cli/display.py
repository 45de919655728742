"""Showing replies: rendered on a terminal, and as their Markdown anywhere else."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from houdi.channels.bridge_types import Answer
from houdi_cli.transport import download
from houdi_common.settings import Settings

if TYPE_CHECKING:
    from rich.console import Console

# A reply may quote anything, and an escape sequence would be an instruction to the terminal.
_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {9, 10}, "\ufffd") | {13: ""}

_LIVE_LINES = 10


class Display:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.is_terminal = sys.stdout.isatty()
        self._printed: list[str] = []

    @cached_property
    def _console(self) -> "Console":
        from rich.console import Console

        return Console(highlight=False, force_terminal=True)

    def markdown(self, text: str) -> None:
        text = text.translate(_CONTROLS)
        if self.is_terminal:
            from houdi_cli.rendering import rendered

            self._console.print(rendered(text), "")
        else:
            print(text, end="\n\n", flush=True)

    def answer(self, answer: Answer) -> None:
        from houdi.base.markdown import code

        for reply in answer.replies:
            self.markdown(reply)
        for link in answer.files:
            where = f"Archivo guardado en {code(str(download(self._settings, link)))}" if link.url else ""
            self.markdown(where or f"El archivo {code(link.name)} ya no está disponible.")

    def as_it_goes(self, answer: Answer) -> None:
        """Its replies; and on standard error, the lines that its command has printed since the last time."""
        self.answer(answer)
        if lines := (answer.output or "").translate(_CONTROLS).splitlines():
            seen = max(size for size in range(len(lines) + 1) if size == 0 or lines[:size] == self._printed[-size:])
            sys.stderr.writelines(f"│ {line}\n" for line in lines[seen:])
            self._printed = lines

    @contextmanager
    def spinner(self) -> Iterator[Callable[[Answer], None]]:
        """Gives a function that shows a running turn's step, and the last lines of its command."""
        if not self.is_terminal:
            yield lambda answer: None
            return
        from rich.text import Text

        def show(answer: Answer) -> None:
            if answer.step or answer.output:
                lines = (answer.output or "").translate(_CONTROLS).splitlines()[-_LIVE_LINES:]
                status.update(Text("\n".join([f"{answer.step or 'Ejecutando'}…", *lines])))

        with self._console.status("Pensando…") as status:
            yield show
