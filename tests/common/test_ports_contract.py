"""One contract, run against both backends."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from houdi_common.limits import core as limits
from houdi_common.ports import ABSENT, INBOX, TIMERS, Check, Conflict, Delete, Key, Put, TooLarge, dead_letters
from tests.support.waiting import eventually

pytestmark = pytest.mark.both_backends
A, B = Key("p", "a"), Key("p", "b")
THREADS = 6


class Time:
    now = 1000.0

    def __call__(self):
        return self.now


@pytest.fixture
def time():
    return Time()


@pytest.fixture
def ports(backend, time):
    return backend.ports(time)


def together(work):
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, range(THREADS)))


def test_an_item_comes_back_as_it_was_put(ports):
    data = {"texto": "ñandú \0 \x1b 🙂", "n": 1.5, "vacío": "", "nada": None, "lista": [1, {"a": []}], "grande": 2**70}
    put = Put(Key("chat#ñ", "á 🙂"), data)
    ports.store.commit([put])

    (item,) = ports.store.get([put.key, put.key, B]).values()

    assert (item.key, item.data, item.version) == (put.key, data, put.version)


def test_get_takes_more_keys_than_one_batch(ports):
    keys = [Key(f"p{n}") for n in range(130)]
    ports.store.commit([Put(key, {}) for key in keys[::40]])
    assert set(ports.store.get(keys)) == set(keys[::40])
    assert ports.store.get([]) == {}


def test_ranges_are_in_byte_order(ports):
    ports.store.commit([Put(Key("p", sort), {}) for sort in ("b", "a", "ñ", "Z", "a#1")] + [Put(Key("q", "a"), {})])

    def sorts(**bounds):
        return [item.key.sort for item in ports.store.query("p", **bounds)]

    assert sorts() == ["Z", "a", "a#1", "b", "ñ"]
    assert sorts(start="a", end="b") == ["a", "a#1", "b"]
    assert sorts(start="b") == ["b", "ñ"]
    assert sorts(end="a") == ["Z", "a"]
    assert sorts(reverse=True, limit=2) == ["ñ", "b"]
    assert sorts(start="b", end="a") == sorts(limit=0) == sorts(end="") == []


def test_a_query_follows_pages(ports):
    for n in range(5):
        ports.store.commit([Put(Key("p", str(n)), {"text": "x" * 300_000})])
    assert len(ports.store.query("p")) == len(list(ports.store.export())) == 5


@pytest.mark.parametrize("failing", [Put(A, {}, ABSENT), Put(A, {}, "stale"), Delete(A, "stale"), Check(A, ABSENT)])
def test_a_commit_is_all_or_nothing(ports, failing):
    ports.store.commit([Put(A, {"n": 1})])
    with pytest.raises(Conflict):
        ports.store.commit([Put(B, {}), failing])
    assert [item.data for item in ports.store.query("p")] == [{"n": 1}]


def test_an_item_made_again_is_not_the_old_one(ports):
    first = Put(A, {})
    for writes in ([first], [Delete(A, first.version)], [Put(A, {}, ABSENT)]):
        ports.store.commit(writes)
    with pytest.raises(Conflict):
        ports.store.commit([Check(A, first.version), Put(B, {})])


def test_an_expired_item_does_not_exist(ports, time):
    expiring = Put(A, {}, expires_at=time.now + 10.5)
    ports.store.commit([expiring, Put(B, {})])
    assert ports.store.get([A])[A].expires_at == time.now + 10.5
    time.now += 11

    assert ports.store.get([A]) == {}
    assert [item.key for item in ports.store.query("p", limit=1)] == [item.key for item in ports.store.export()] == [B]
    with pytest.raises(Conflict):
        ports.store.commit([Put(A, {}, expiring.version)])
    ports.store.commit([Put(A, {}, ABSENT)])


def test_what_dynamodb_refuses_is_refused_everywhere(ports):
    for writes in (
        [Put(A, {"x": "ñ" * 200_000})],
        [Put(Key("p", str(n)), {}) for n in range(101)],
        [Put(Key("p", str(n)), {"x": "ñ" * 185_000}) for n in range(12)],
        [Put(Key("p", ""), {})],
    ):
        with pytest.raises(TooLarge):
            ports.store.commit(writes)
    with pytest.raises(ValueError, match="twice"):
        ports.store.commit([Put(A, {}), Delete(A)])


def test_of_racing_claims_one_wins(ports):
    def claim(n):
        with suppress(Conflict):
            ports.store.commit([Put(A, {"by": n}, ABSENT), Put(Key("winners", str(n)), {})])

    together(claim)
    assert [item.key.sort for item in ports.store.query("winners")] == [str(ports.store.get([A])[A].data["by"])]


def test_racing_updates_lose_nothing(ports):
    ports.store.commit([Put(A, {"n": 0})])

    def increment(_):
        done = 0
        while done < 3:
            item = ports.store.get([A])[A]
            with suppress(Conflict):
                ports.store.commit([Put(A, {"n": item.data["n"] + 1}, item.version)])
                done += 1

    together(increment)
    assert ports.store.get([A])[A].data == {"n": 3 * THREADS}


def test_racing_counters_stop_at_their_ceiling(ports):
    def spend(_):
        for _ in range(4):
            with suppress(Conflict):
                ports.store.add(A, {"spent": 3, "calls": 1}, ceiling=("spent", 31))

    together(spend)
    assert ports.store.get([A])[A].data == {"spent": 30, "calls": 10}
    assert ports.store.add(A, {"spent": -5}) == {"spent": 25, "calls": 10}
    with pytest.raises(Conflict):
        ports.store.add(B, {"spent": 32}, ceiling=("spent", 31))


def test_a_group_hands_out_one_message_at_a_time(ports):
    queue = ports.queue(INBOX)
    for body, group in (("a1", "á"), ("a1", "á"), ("a2", "á"), ("b1", "b" * 300)):
        queue.send(body, group=group)

    first, other = queue.receive(), queue.receive()
    assert (first.body, other.body, queue.receive(), queue.depth()) == ("a1", "b1", None, 4)

    queue.release(first)
    again = queue.receive()
    assert (again.body, again.receives) == ("a1", 2)
    queue.delete(again)
    assert queue.receive().body == "a1"


def test_a_lease_runs_out_and_a_delay_passes(ports):
    queue = ports.queue(TIMERS)
    queue.send("much later", delay=900)
    queue.send("leased")
    assert queue.receive(lease=1).body == "leased"
    queue.send("soon", delay=1)

    assert {eventually(lambda: queue.receive(wait=5)).body for _ in range(2)} == {"leased", "soon"}
    assert queue.receive() is None


@pytest.mark.parametrize(("name", "group"), [(INBOX, "g"), (TIMERS, None)])
def test_a_message_that_keeps_failing_becomes_a_dead_letter(ports, name, group):
    queue = ports.queue(name)
    queue.send("poison", group=group)
    for _ in range(limits.QUEUE_RECEIVES):
        queue.release(queue.receive())

    assert queue.receive() is None
    assert ports.queue(dead_letters(name)).receive().body == "poison"


def test_racing_consumers_get_each_message_once_and_in_order(ports):
    queue, received = ports.queue(INBOX), []
    sent = [f"{group}{n}" for n in range(6) for group in "abc"]
    for body in sent:
        queue.send(body, group=body[0])

    def consume(_):
        while len(received) < len(sent):
            if lease := queue.receive():
                received.append(lease.body)
                queue.delete(lease)

    together(consume)
    assert sorted(received, key=lambda body: body[0]) == sorted(sent)


def test_what_sqs_refuses_is_refused_everywhere(ports):
    for name, options in (
        (INBOX, {}),
        (INBOX, {"group": "g", "delay": 1}),
        (TIMERS, {"group": "g"}),
        (TIMERS, {"delay": 901}),
    ):
        with pytest.raises(ValueError, match="delay"):
            ports.queue(name).send("x", **options)


def test_blobs(ports):
    blobs = ports.blobs
    for name in ("a/b/ñ 1", "a/c", "ab"):
        blobs.put(name, name.encode())
    blobs.put("a/c", b"")

    assert (blobs.get("a/b/ñ 1"), blobs.get("a/c"), blobs.get("a"), blobs.get("ab/c")) == (
        "a/b/ñ 1".encode(),
        b"",
        None,
        None,
    )
    assert (blobs.names("a/"), blobs.names("a"), blobs.names("z/")) == (
        ["a/b/ñ 1", "a/c"],
        ["a/b/ñ 1", "a/c", "ab"],
        [],
    )
    with pytest.raises(TooLarge):
        blobs.get("ab", limit=1)
    blobs.delete("ab")
    blobs.delete("ab")
    assert blobs.get("ab") is None


def test_a_blobs_name_cannot_climb(ports):
    for name in ("../x", "/etc/passwd", "a//b", "a/../../b", ""):
        with pytest.raises(ValueError, match="not a blob name"):
            ports.blobs.get(name)
