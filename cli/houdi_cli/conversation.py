"""`houdi chat`: a prompt, and replies as they come."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from houdi import app
from houdi.base.markdown import plain
from houdi.channels.bridge import Bridge
from houdi.channels.bridge_types import Answer, BridgeSettings, Post
from houdi.chats.inbox import NotAccepted
from houdi.models.providers import NO_MODEL, default_model
from houdi_cli.display import Display
from houdi_cli.errors import Problem
from houdi_cli.home import home_of
from houdi_cli.transport import Transport
from houdi_common import __version__
from houdi_common.decoding import decode
from houdi_common.limits import core as limits
from houdi_common.ports import Unavailable
from houdi_common.settings import Settings

_GOODBYES = ("/exit", "/quit", "/salir", "salir", "exit")


def pause_between_looks(quiet_seconds: float, *, billed: bool) -> float:
    """Each look at a stack is a Lambda invocation, so a chat that was left open looks less and less often."""
    return min(max(quiet_seconds / 10, 5), 60) if billed else 0.3


class Conversation:
    def __init__(self, settings: Settings, transport: Transport, chat_id: int, post: Callable[[str], Post]) -> None:
        self._settings, self._transport, self._chat_id, self._post = settings, transport, chat_id, post
        self._display = Display(settings)
        self._interactive = sys.stdin.isatty() and self._display.is_terminal
        self._reading = threading.Lock()  # The cursor is the prompt's or the listener's, never both at once.
        self._bookmark = home_of(settings) / "chat" / f"{chat_id}.cursor"
        self._cursor = transport.events(chat_id, "end").cursor
        self._last_news = time.monotonic()
        self._typed_again = threading.Event()

    def run(self) -> None:
        self._greet()
        if self._interactive:
            self._catch_up()
            threading.Thread(target=self._listen, name="listener", daemon=True).start()
        for text in self._typed() if self._interactive else (decode(line).text for line in sys.stdin.buffer):
            if text.strip().lower() in _GOODBYES:
                break
            if text.strip():
                with self._reading:
                    self._exchange(text.strip())
                self._last_news = time.monotonic()
                self._typed_again.set()
        self._reading.acquire()

    def _greet(self) -> None:
        if self._interactive:
            self._display.markdown(
                f"**Houdi {__version__}**. /help muestra los comandos; Ctrl-C detiene y Ctrl-D sale."
            )
        if isinstance(self._transport, Bridge) and default_model(self._settings) is None:
            self._display.markdown(NO_MODEL)

    def _typed(self) -> Iterator[str]:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import WordCompleter
        from prompt_toolkit.history import FileHistory, InMemoryHistory
        from prompt_toolkit.patch_stdout import patch_stdout

        summaries = {"/" + " ".join(form.words): action.summary for action, form in app.indexed_catalog().syntaxes}
        self._bookmark.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        session: PromptSession[str] = PromptSession(
            history=InMemoryHistory()
            if self._post("?").no_remember
            else FileHistory(self._bookmark.with_name("history")),
            completer=WordCompleter(
                lambda: sorted(summaries) if session.default_buffer.text.startswith("/") else [],
                meta_dict=summaries,
                sentence=True,
                ignore_case=True,
            ),
        )
        while True:
            try:
                with patch_stdout(raw=True):
                    text = session.prompt("› ")
            except KeyboardInterrupt:
                continue
            except EOFError:
                return
            yield text

    def _exchange(self, text: str) -> None:
        try:
            try:
                self._follow(text)
            except KeyboardInterrupt:
                with suppress(KeyboardInterrupt):
                    self._follow("/stop")
        except (NotAccepted, Problem, Unavailable) as problem:
            self._display.markdown(plain(str(problem)))

    def _follow(self, text: str) -> None:
        """Until the turn ends or needs the person. A long one goes on behind the prompt."""
        started = time.monotonic()
        with self._display.spinner() as show_progress:
            answer = self._transport.post(self._post(text).model_copy(update={"wait": 0, "after": self._cursor}))
            while True:
                self._show(answer)
                too_long = self._interactive and time.monotonic() - started > limits.BRIDGE_WAIT_SECONDS
                if answer.status != "running" or answer.offline or too_long:
                    return
                show_progress(answer)
                answer = self._transport.events(self._chat_id, answer.cursor, wait=1, eager=True)

    def _show(self, answer: Answer) -> None:
        cursor, self._cursor = self._cursor, answer.cursor.partition(".")[0]
        self._display.answer(answer)
        if self._interactive and cursor != self._cursor:
            self._last_news = time.monotonic()
            self._bookmark.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._bookmark.write_text(self._cursor)

    def _catch_up(self) -> None:
        """Start from what this terminal saw last, so that a reminder which fired meanwhile is not missed."""
        with suppress(OSError, ValueError):
            self._cursor = str(min(int(self._bookmark.read_text()), int(self._cursor)))

    def _listen(self) -> None:
        billed = bool(self._settings(BridgeSettings).houdi_bridge_url)
        while True:
            with self._reading, suppress(NotAccepted, Problem, Unavailable):
                self._show(self._transport.events(self._chat_id, self._cursor))
            self._typed_again.wait(pause_between_looks(time.monotonic() - self._last_news, billed=billed))
            self._typed_again.clear()
