from houdi_common import local
from houdi_common.local.database import Database
from houdi_common.ports import Key, Put


def test_upkeep_gives_back_the_room_of_what_was_deleted(tmp_path):
    database = Database(tmp_path)
    store = local.ports_on(database, lambda: 0).store
    store.commit([Put(Key("queda"), {"x": 1})])
    for number in range(30):
        store.commit([Put(Key("vence", str(number)), {"x": "a" * 300_000}, expires_at=10)])
    database.tidy(5)
    assert (tmp_path / "houdi.sqlite").stat().st_size > 9_000_000

    database.tidy(20)

    assert sum(path.stat().st_size for path in tmp_path.glob("houdi.sqlite*")) < 200_000
    assert store.get([Key("queda")])[Key("queda")].data == {"x": 1}
