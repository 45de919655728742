"""The real `houdi` command, in processes of its own."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support.waiting import eventually
from tests.support.world import TOKEN

_FAULT = re.compile("Traceback|Houdi falló por un error interno")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Houdi:
    def __init__(self, folder, model):
        self.folder, self.model = folder, model
        self.program = str(Path(sys.executable).with_name("houdi"))
        self.home, self.workspace = folder / "home", folder / "home" / "workspace"
        self.workspace.mkdir(parents=True)
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "HOUDI_HOME": str(self.home),
            "HOUDI_LOCAL_API_PORT": str(free_port()),
            "HOUDI_LOCAL_API_TOKEN": TOKEN,
            "AWS_EC2_METADATA_DISABLED": "true",
            **model.variables(),
        }
        self.url = f"http://127.0.0.1:{self.variables['HOUDI_LOCAL_API_PORT']}"
        self.http = httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60, trust_env=False
        )
        self._started = []

    def run(self, *arguments, input=None, **variables):
        done = subprocess.run(
            [self.program, *arguments],
            input=input or "",
            capture_output=True,
            text=True,
            cwd=self.folder,
            env=self.variables | variables,
            timeout=200,
        )
        assert not _FAULT.search(done.stderr), done.stderr
        return done

    def agent(self, message, *options, **variables):
        done = self.run("agent", "--json", "--message", message, *options, **variables)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def start(self, *arguments, **variables):
        """`houdi up` and `houdi dev` are waited for until they are healthy."""
        log = self.folder / f"{arguments[0]}-{len(self._started)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [self.program, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.folder,
                env=self.variables | variables,
            )
        process.log = log
        self._started.append(process)
        if arguments[0] in ("up", "dev"):
            eventually(lambda: self._is_healthy(process), 120)
        return process

    def say(self, text, **fields):
        """Over the bridge."""
        return self.http.post("/internal/cli/message", json={"text": text, **fields}).json()

    def follow(self, answer):
        """The rest of a turn that was answered as `running`."""
        replies = list(answer["replies"])
        while answer["status"] == "running":
            answer = self.http.get(
                "/internal/cli/events", params={"chatId": answer["chatId"], "after": answer["cursor"]}
            ).json()
            replies += answer["replies"]
        return {**answer, "replies": replies}

    def close(self):
        self.http.close()
        for process in self._started:
            process.terminate()
        for process in self._started:
            try:
                process.wait(30)
            finally:
                process.kill()
            assert not _FAULT.search(process.log.read_text()), process.log.read_text()

    def _is_healthy(self, process):
        assert process.poll() is None, process.log.read_text()
        try:
            return self.http.get("/health").status_code == 200
        except httpx.TransportError:
            return False
