"""Houdi inside the virtual machine, driven over its bridge."""

import time

import httpx

from tests.support.world import TOKEN


class GuestHoudi:
    def __init__(self, vm, model):
        self.vm, self.model, self.user = vm, model, None
        self.http = httpx.Client(
            base_url=vm.url, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=120, trust_env=False
        )

    def configure(self, user="root", **variables):
        """Writes the `.env` of that user's default home, with the scripted model."""
        self.user = user
        scripted = self.model.variables()
        scripted["OPENAI_BASE_URL"] = self.vm.reach(scripted["OPENAI_BASE_URL"])
        lines = (
            f"{name}={value}\n" for name, value in (scripted | {"HOUDI_LOCAL_API_TOKEN": TOKEN} | variables).items()
        )
        self.vm.put(".local/share/houdi/.env", "".join(lines), mode=0o600, user=user)

    def install(self, user="root", scope="system", **variables):
        """`houdi service install`, with `variables` as its settings."""
        self.configure(user, **variables)
        done = self.vm.run(f"houdi service install --scope {scope}", user=user, timeout=600)
        self.wait_until_healthy()
        return done

    def wait_until_healthy(self, seconds=400):
        give_up = time.monotonic() + seconds
        while not self.is_healthy():
            assert time.monotonic() < give_up, self.vm.rescue("journalctl -n 40 --no-pager").stdout
            time.sleep(1)

    def is_healthy(self):
        try:
            return self.http.get("/health", timeout=10).status_code == 200
        except httpx.TransportError:
            return False

    def version(self):
        """None while it does not answer."""
        try:
            return self.http.get("/internal/cli/health", timeout=10).json()["version"]
        except httpx.TransportError:
            time.sleep(1)
            return None

    def say(self, text, **fields):
        """The bridge's answer once the turn ends or waits, with all its replies joined in `text`."""
        answer = self.http.post("/internal/cli/message", json={"text": text, **fields}).json()
        replies = list(answer["replies"])
        while answer["status"] == "running":
            answer = self.events_after(answer)
            replies += answer["replies"]
        return {**answer, "replies": replies, "text": "\n".join(replies)}

    def approve(self, answer):
        return self.say(f"/approve {answer['pending'][0]['id']}")

    def events_after(self, answer):
        where = {"chatId": answer["chatId"], "after": answer["cursor"]}
        return self.http.get("/internal/cli/events", params=where).json()

    def close(self):
        """Leaves the machine with no Houdi service and no data, for the next check."""
        self.http.close()
        if self.user:
            self.vm.run("houdi service uninstall; rm -rf .local/share/houdi", user=self.user)
