"""A whole Houdi in the test's own thread: real handlers, a real runner and real commands, and a clock that it moves."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from houdi import app
from houdi.channels.bridge import Bridge
from houdi.channels.bridge_types import Post
from houdi_cli.dev import lambdas
from houdi_common.ports import INBOX, RESULTS
from houdi_common.settings import Settings
from houdi_runner.runner import Runner

START = datetime(2027, 3, 10, 17, 20, tzinfo=UTC).timestamp()
"""A Wednesday, 14:20 in Santiago and in Buenos Aires."""
OWNER_ID, ADMIN_ID = 42, 43
RUNNER_KEY, TOKEN = "runner-key-for-tests", "bridge-token-for-tests"


@dataclass
class Heard:
    """What a chat was told. `"x" in heard` looks in all its replies."""

    replies: list
    status: str
    pending: list
    files: dict

    @property
    def text(self):
        return "\n\n".join(self.replies)

    @property
    def approval(self):
        (only,) = self.pending
        return only.id

    def __contains__(self, text):
        return text in self.text


class World:
    def __init__(self, backend, folder, model, now=START):
        self.backend, self.model = backend, model
        self.now = now
        self.home, self.workspace = folder / "home", folder / "workspace"
        self.variables = {
            "HOUDI_HOME": str(self.home),
            "HOUDI_WORKSPACE_DIR": str(self.workspace),
            "HOUDI_TIMEZONE": "America/Santiago",
            "HOUDI_RUNNER_KEY": RUNNER_KEY,
            "HOUDI_LOCAL_API_TOKEN": TOKEN,
            "HOUDI_SECURITY_PROFILE": "full-control",
            "HOUDI_GATHER_SECONDS": "0",
            "HOUDI_TRANSIENT_RETRY_BASE_MS": "0",
            "TELEGRAM_ALLOWED_USER_IDS": f"{OWNER_ID},{ADMIN_ID}",
            **backend.variables,
            **model.variables(),
        }
        self.ports = backend.ports(self.clock)
        self.runner = None
        self.others = {}
        """Runners besides the first, by name."""
        self.catalog = app.indexed_catalog
        self._cursors = {}
        self.configure()
        self.start_runner()

    def clock(self):
        return self.now

    @property
    def runners(self):
        return [*filter(None, [self.runner]), *self.others.values()]

    def configure(self, **variables):
        """Change settings and restart the brain, which forgets all that it held in memory."""
        self.variables |= variables
        self.services = app.build(Settings(self.variables), self.ports, self.clock, catalog=self.catalog)
        self.bridge = Bridge(self.services, lambda file: file.blob)

    def start_runner(self, **variables):
        self.stop_runner()
        self.now += 0.01
        self.runner = Runner(Settings(self.variables | variables), self.ports, self.clock)
        self.runner.beat()
        self.runner.report_leftovers()
        self.drain(RESULTS)

    def stop_runner(self):
        """It goes silent, as if unplugged. The brain notices once `HOUDI_RUNNER_OFFLINE_SECONDS` have passed."""
        if self.runner:
            self.runner.stop_jobs("Fin de la prueba.")
            self.runner.close()
            self.runner = None

    def close(self):
        self.stop_runner()
        for runner in self.others.values():
            runner.close()

    def send(self, text, *, chat=1, user=None, wait_for_jobs=True, **options):
        """Say something from a terminal, let everything happen, and return what that chat was told."""
        self.post(text, chat=chat, user=user, **options)
        self.settle(wait_for_jobs=wait_for_jobs)
        return self.heard(chat)

    def post(self, text, *, chat=1, user=None, **options):
        """Only accept the message."""
        answer = self.bridge.post(Post(text=text, chat_id=chat, user_id=user, wait=0, **options))
        read = self._cursors.get(chat, "0").partition(".")[0]
        self._cursors[chat] = f"{read}.{answer.cursor.partition('.')[2]}"
        return answer

    def heard(self, chat=1):
        """What the chat has been told since it last looked."""
        answer = self.bridge.events(chat, self._cursors.get(chat), wait=0)
        self._cursors[chat] = answer.cursor
        files = {link.name: self.ports.blobs.get(link.url) for link in answer.files}
        return Heard(answer.replies, answer.status, answer.pending, files)

    def wait(self, seconds, *, chat=1, wait_for_jobs=True):
        """Move the clock, fire what is due, and return what that chat was told."""
        self.now += seconds
        for runner in self.runners:
            runner.beat()
            runner.watcher.round(patience=None)
        self.drain(RESULTS)
        self.backend.tick(self.services)
        self.settle(wait_for_jobs=wait_for_jobs)
        return self.heard(chat)

    def http(self, method, path, *, query="", headers=None, body=b""):
        """Through Mangum, as an API Gateway event. Returns the status, the headers and the body."""
        return lambdas.request(
            self.services, method, path, query, {"host": "houdi.test", **(headers or {})}.items(), body
        )

    def settle(self, *, wait_for_jobs=True):
        """Until every queue is empty. Timers fire only through `wait`."""
        while True:
            self.drain(INBOX)
            took_jobs = False
            while sum(runner.poll(0) for runner in self.runners):
                took_jobs = True
            while wait_for_jobs and any(runner.is_busy for runner in self.runners):
                time.sleep(0.002)
            if not self.drain(RESULTS) and not took_jobs:
                return

    def drain(self, queue):
        """Whether there was anything."""
        handled = False
        while lease := self.ports.queue(queue).receive():
            self.backend.deliver(self.services, queue, lease)
            self.ports.queue(queue).delete(lease)
            handled = True
        return handled
