"""How `houdi chat` and `houdi agent` reach the brain: over the bridge, or through this home's own store."""

import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import unquote, urlsplit

from houdi.base.services import Services
from houdi.channels.bridge import Bridge
from houdi.channels.bridge_types import Answer, BridgeSettings, FileLink, Post
from houdi.chats.events import File
from houdi.chats.inbox import NotAccepted
from houdi_cli.errors import Problem
from houdi_cli.home import ServerNote, home_of, on_this_machine
from houdi_cli.server import local_url
from houdi_common.files import write_atomically
from houdi_common.limits import core as limits
from houdi_common.settings import Settings


class Transport(Protocol):
    def post(self, post: Post) -> Answer:
        """Raises `NotAccepted`."""

    def events(
        self, chat_id: int, after: str | None, *, wait: float | None = None, eager: bool = False, own: bool = False
    ) -> Answer: ...


class NoBridge(Problem):
    """Nothing listens there, so the request was not sent."""


class HttpBridge:
    def __init__(self, url: str, token: str) -> None:
        import httpx

        self._url = url
        self._client = httpx.Client(
            base_url=f"{url}/internal/cli",
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(limits.BRIDGE_WAIT_SECONDS + 10, connect=5),
            trust_env=url.startswith("https:"),
        )

    def is_there(self) -> bool:
        try:
            self._request("GET", "/health", timeout=2)
        except (Problem, NotAccepted):
            return False
        return True

    def post(self, post: Post) -> Answer:
        return Answer.model_validate(self._request("POST", "/message", json=post.as_json()))

    def events(
        self, chat_id: int, after: str | None, *, wait: float | None = None, eager: bool = False, own: bool = False
    ) -> Answer:
        query = {"chatId": chat_id, "after": after, "wait": wait, "eager": eager or None, "own": own or None}
        given = {name: value for name, value in query.items() if value is not None}
        return Answer.model_validate(self._request("GET", "/events", params=given))

    def _request(self, method: str, path: str, **options: Any) -> Any:
        import httpx

        try:
            response = self._client.request(method, path, **options)
            body = dict(response.json())
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise NoBridge(f"No hay un puente en {self._url}. Inicia «houdi up», o usa --transport local.") from None
        except httpx.HTTPError:
            raise Problem(
                f"Se cortó la conexión con {self._url}. Si el mensaje llegó, Houdi lo atenderá igual."
            ) from None
        except (ValueError, TypeError):
            raise Problem(f"Lo que responde en {self._url} no es el puente de Houdi.") from None
        if response.status_code == 401:
            raise Problem(f"El puente de {self._url} rechazó el token. Revisa HOUDI_LOCAL_API_TOKEN.")
        if not body.get("ok"):
            raise NotAccepted(body.get("message") or f"El puente respondió con el error {response.status_code}.")
        return body


class _WhileItLasts:
    """The bridge of this home's `houdi up`, and once that stops, the same store with no bridge."""

    def __init__(self, bridge: HttpBridge, open_store: Callable[[], Transport]) -> None:
        self._current: Transport = bridge
        self._open_store = open_store

    def post(self, post: Post) -> Answer:
        return self._ask(lambda: self._current.post(post))

    def events(
        self, chat_id: int, after: str | None, *, wait: float | None = None, eager: bool = False, own: bool = False
    ) -> Answer:
        return self._ask(lambda: self._current.events(chat_id, after, wait=wait, eager=eager, own=own))

    def _ask(self, request: Callable[[], Answer]) -> Answer:
        try:
            return request()
        except NoBridge:
            self._current = self._open_store()
            return request()


@contextmanager
def connect(settings: Settings, kind: str) -> Iterator[Transport]:
    with ExitStack() as stack:

        def open_store() -> Transport:
            from houdi_cli.local import embedded

            services = stack.enter_context(embedded(on_this_machine(settings)))
            return Bridge(services, partial(_saved_link, services))

        if kind == "local" or not (bridge := _bridge(settings, insist=kind == "bridge")):
            yield open_store()
        elif kind == "auto" and (ServerNote(home_of(settings)).read() or {}).get("backend") == "local":
            yield _WhileItLasts(bridge, open_store)
        else:
            yield bridge


def _bridge(settings: Settings, *, insist: bool) -> HttpBridge | None:
    chosen, note = settings(BridgeSettings), ServerNote(home_of(settings)).read()
    if chosen.houdi_bridge_url and not note:
        return HttpBridge(chosen.houdi_bridge_url, chosen.houdi_local_api_token or "missing")
    if not (insist or note or chosen.houdi_local_api_token):
        return None
    if not (insist or note or _is_listening(chosen.houdi_local_api_host, chosen.houdi_local_api_port)):
        return None
    url = note["url"] if note else local_url(chosen.houdi_local_api_host, chosen.houdi_local_api_port)
    bridge = HttpBridge(url, on_this_machine(settings).variables["HOUDI_LOCAL_API_TOKEN"])
    return bridge if insist or (note and note["backend"] != "local") or bridge.is_there() else None


def _is_listening(host: str, port: int) -> bool:
    """Much quicker to learn than by loading an HTTP client."""
    try:
        socket.create_connection((urlsplit(local_url(host, port)).hostname, port), timeout=2).close()
    except OSError:
        return False
    return True


def download(settings: Settings, link: FileLink) -> Path:
    """Where the file is on this machine."""
    import httpx

    if link.url.startswith("file://"):
        return Path(unquote(link.url.removeprefix("file://")))
    try:
        return _save(settings, link.name, httpx.get(link.url, timeout=120).raise_for_status().content)
    except httpx.HTTPError:
        raise Problem(f"No pude descargar {link.name}. Pídelo de nuevo.") from None


def _saved_link(services: Services, file: File) -> str:
    data = services.blobs.get(file.blob)
    return "" if data is None else _save(services.settings, file.name, data).as_uri()


def _save(settings: Settings, name: str, data: bytes) -> Path:
    first = home_of(settings) / "downloads" / (Path(name).name.strip(".") or "archivo")
    paths = (first.with_stem(f"{first.stem}-{number}") if number > 1 else first for number in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == data)
    write_atomically(path, data)
    return path
