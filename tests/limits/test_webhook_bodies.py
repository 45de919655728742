"""Signed bodies that are almost what each service sends. Each is taken or refused, and none becomes a fault."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from houdi.chats.dead_letters import DEAD_EVENTS
from tests.support.backends import OnSqlite
from tests.support.slack import FakeSlack
from tests.support.telegram import FakeTelegram
from tests.support.whatsapp import FakeWhatsApp
from tests.support.world import TOKEN

GONE = object()
ODD = [GONE, None, True, 0, -1, 2**70, 1e308, float("nan"), "", " ", "\0", "\ud800", "a:b#c", "x" * 2000, "٣", [], {}]
VALUES = st.sampled_from([*ODD, [None], [[]], [{}], {"id": {}}])


@pytest.fixture
def backend(tmp_path):
    """SQLite is held to DynamoDB's limits, and is quick enough for hundreds of bodies."""
    opened = OnSqlite(tmp_path / "home")
    yield opened
    opened.close()


def places(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, each in inner:
        yield (*path, key)
        yield from places(each, (*path, key))


def damaged(data, sample):
    body = copy.deepcopy(sample)
    for _ in range(data.draw(st.integers(1, 2))):
        *parents, last = data.draw(st.sampled_from(list(places(body))))
        holder = body
        for key in parents:
            holder = holder[key]
        if (value := data.draw(VALUES)) is GONE:
            del holder[last]
        else:
            holder[last] = copy.deepcopy(value)
    return json.dumps(body).encode()


def telegram_bodies(fake):
    tap = {"id": "1", "from": {"id": 42}, "message": {"message_id": 1, "chat": {"id": 42}}, "data": "/version"}
    quoted = {"message_id": 1, "from": {"id": 7}, "text": "antes"}
    return [
        fake.update("/version", reply_to_message=quoted, is_topic_message=True, message_thread_id=3),
        fake.update("/version", chat=-5, kind="edited_message"),
        {"update_id": next(fake.ids), "callback_query": tap},
    ]


def whatsapp_bodies(fake):
    tap = {"type": "button_reply", "button_reply": {"id": "/version", "title": "Ver"}}
    status = {"id": "wamid.1", "status": "failed", "recipient_id": "1", "errors": [{"code": 1, "title": "Failed"}]}
    return [
        fake.update("/version", context={"id": "wamid.0"}),
        fake.update(type="interactive", interactive=tap),
        fake.batch(statuses=[status]),
    ]


def slack_bodies(fake):
    return [fake.update("/version"), fake.update("/version", type="app_mention", channel="CTEAM", thread_ts="1.0")]


@pytest.mark.parametrize(
    ("service", "bodies"), [(FakeTelegram, telegram_bodies), (FakeWhatsApp, whatsapp_bodies), (FakeSlack, slack_bodies)]
)
def test_a_damaged_body_is_taken_or_refused(world, service, bodies):
    world.model.otherwise = "Hola."
    with service() as fake:
        fake.attach(world)
        assert [fake.post(body) for body in bodies(fake)] == [200] * len(bodies(fake))

        @settings(max_examples=150)
        @given(st.data())
        def check(data):
            body = damaged(data, bodies(fake)[data.draw(st.integers(0, len(bodies(fake)) - 1))])
            assert fake.post(body) in (200, 400, 413), body
            world.settle()
            assert not world.ports.store.query(DEAD_EVENTS), body

        check()
        fake.faults.clear()  # It was rightly surprised by answers to addresses that it never gave.


def test_a_damaged_request_to_the_bridge_is_taken_or_refused(world):
    world.model.otherwise = "Hola."
    sample = {"text": "/version", "chatId": 1, "userId": 42, "requestId": "r", "source": "cli", "wait": 0}
    headers = {"authorization": f"Bearer {TOKEN}", "content-type": "application/json"}

    @settings(max_examples=150)
    @given(st.data())
    def check(data):
        fields = json.loads(damaged(data, sample | {"requestId": f"r{world.now}"})) | {"wait": 0}
        world.now += 1
        status, _, _ = world.http("POST", "/internal/cli/message", headers=headers, body=json.dumps(fields).encode())
        assert status in (200, 400, 403, 413), fields
        world.settle()
        assert not world.ports.store.query(DEAD_EVENTS), fields

    check()
