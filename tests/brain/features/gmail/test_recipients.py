import pytest

from houdi.features.gmail import recipients
from houdi.features.gmail.addresses import Addressee
from tests.support.world import ADMIN_ID


def test_they_are_managed_with_gmail_off_and_belong_to_one_person(world):
    world.send('/gmail recipients add "Zoe Ruiz" zoe@x.cl')
    world.send("/gmail recipients add Ángel <angel@X.CL>")
    assert "1. Ángel (`angel@x.cl`)\n2. Zoe Ruiz" in world.send("/gmail recipients list")
    assert "No tienes destinatarios" in world.send("/gmail recipients list", chat=2, user=ADMIN_ID)
    assert "Ya tienes otro" in world.send('/gmail recipients edit 2 name="angel"')
    world.send('/gmail recipients edit 2 name="Abril Ruiz" email=abril@x.cl')
    assert "Eliminé a Ángel" in world.send("/gmail recipients del 1")
    assert "no es una dirección" in world.send("/gmail recipients add Eva eva@x")
    assert "un nombre y una dirección" in world.send("/gmail recipients add Eva")
    assert "¿Quisiste decir Abril Ruiz?" in world.send("/gmail recipients del abril ruis")
    assert "abril@x.cl" in world.send("/gmail recipients clear")
    assert "No tienes destinatarios" in world.send("/gmail recipients")


def test_the_plain_requests_need_no_model(world):
    assert "ana@empresa.com" in world.send("agrega destinatario Ana ana@empresa.com")
    assert "Actualicé a Ana" in world.send("actualiza destinatario Ana ana.nueva@empresa.com")
    assert world.send("elimina destinatario Ana").text == "Eliminé a Ana (`ana.nueva@empresa.com`)."


@pytest.mark.parametrize(
    ("typed", "people"),
    [
        ("Ana, Luis y a Eva", ["Ana", "Luis", "Eva"]),
        ("a@x.com; b@x.com c@x.com,", ["a@x.com", "b@x.com", "c@x.com"]),
        ('"Paz, Eva" <eva@x.cl>, Ana', ['"Paz, Eva" <eva@x.cl>', "Ana"]),
        ("Ortega y Gasset, Ana", ["Ortega y Gasset", "Ana"]),
    ],
)
def test_lists_of_people(typed, people):
    assert recipients.split([Addressee(name="Ortega y Gasset", email="o@x.es")], typed) == people
