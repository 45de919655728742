import subprocess
import sys
import threading
from contextlib import closing
from functools import partial

import pytest

from houdi_cli.listeners import telegram as polling
from tests.support.chats import text_of
from tests.support.slack import APP_TOKEN, FakeSlack, FakeSocket
from tests.support.telegram import FakeTelegram, error
from tests.support.waiting import eventually


@pytest.mark.parametrize("command", [("up", "--no-runner"), ("dev",)], ids=["up", "dev"])
def test_one_machine_polls_telegram_and_listens_to_slack(houdi, command):
    with FakeTelegram() as telegram, FakeSlack() as slack, closing(FakeSocket()) as socket:
        slack.socket_url = socket.url
        telegram.fail("getUpdates", error(409, "Conflict: can't use getUpdates method while webhook is active"))
        telegram.queued += [{"update_id": 1, "message": "raro"}, telegram.update("/ask hola")]
        houdi.model.otherwise = "Hola."
        variables = telegram.variables() | slack.variables() | {"SLACK_APP_TOKEN": APP_TOKEN}
        process = houdi.start(*command, TELEGRAM_ALLOWED_USER_IDS="42", **variables)

        eventually(lambda: telegram.shown and not telegram.queued)
        update = slack.update("/ask hola")
        for envelope in ("e1", "e2"):
            socket.accept()
            socket.send({"type": "events_api", "envelope_id": envelope, "payload": update})
            assert socket.receive()["envelope_id"] == envelope
            if envelope == "e1":
                socket.send({"type": "disconnect", "reason": "refresh_requested"})
        eventually(lambda: slack.shown)
        process.terminate()
        process.wait(30)

        assert text_of(telegram.shown) == text_of(slack.shown) == "Hola."
        assert "deleteWebhook" in process.log.read_text()


def test_the_webhook_loads_no_action_model_or_client():
    program = "import sys, houdi_functions.routes.channels; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    heavy = ("houdi.actions", "houdi.features", "houdi.models", "httpx", "slack_sdk", "markdown_it", "openai")
    assert [name for name in loaded if name.startswith(heavy)] == []


def test_the_offset_is_kept_until_telegram_could_start_its_ids_again(world):
    with FakeTelegram() as telegram:
        telegram.attach(world).queued.append(telegram.update("/version") | {"update_id": 900})
        polls, stopping = partial(telegram.called, "getUpdates"), threading.Event()
        listener = threading.Thread(target=polling.listen, args=(world.services, stopping), daemon=True)
        listener.start()
        try:
            eventually(lambda: len(polls()) >= 3)
            assert [poll.get("offset") for poll in polls()[:3]] == [None, 901, 901]
            world.now += 7 * 86_400
            eventually(lambda: "offset" not in polls()[-1])
        finally:
            stopping.set()
            listener.join()
