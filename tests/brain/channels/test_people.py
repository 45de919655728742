import re

import pytest

from houdi.base.transaction import Transaction
from houdi.roster import people
from houdi.roster.people import OWNER, Person, Role, Sender
from houdi_common.settings import BadSetting, Settings
from tests.support.chats import text_of
from tests.support.whatsapp import PHONE


def who(world, account):
    return people.identify(world.services.settings, Transaction(world.services.store), Sender(account=account))


def code_in(text):
    return re.search(r"/(?:pair|link) (\w{8})", text)[1]


@pytest.mark.parametrize(
    "typed",
    [
        "+54 9 11 2233-4455, +52 (55) 1234 5678",
        "541122334455 5215512345678",
        "\u202a+54\xa011\xa02233\u20114455\u202c;00525512345678,",
        "+54 11 2233 4455 +52 1 55 1234 5678",
    ],
)
def test_numbers_as_people_type_them(typed):
    named = people.named_accounts(Settings({"WHATSAPP_ALLOWED_FROM": typed}))
    assert named == [f"whatsapp:{PHONE}", "whatsapp:5215512345678"]


@pytest.mark.parametrize(
    "name", ["TELEGRAM_ALLOWED_USER_IDS", "WHATSAPP_ALLOWED_FROM", "SLACK_ALLOWED_USER_IDS", "HOUDI_OWNER"]
)
def test_a_username_is_refused(name):
    with pytest.raises(BadSetting, match=name):
        people.named_accounts(Settings({name: "@ana"}))


def test_roles_come_from_the_settings(world):
    world.configure(WHATSAPP_ALLOWED_FROM=f"{PHONE},*", SLACK_ALLOWED_USER_IDS="U1", SLACK_BRIDGE_USER_ID="43")
    assert who(world, "telegram:42") == Person(OWNER, Role.ADMIN)
    assert who(world, "slack:U1") == who(world, "telegram:43") == Person("telegram:43", Role.ADMIN)
    assert who(world, "whatsapp:56911112222") == Person("whatsapp:56911112222", Role.GUEST)
    assert who(world, "telegram:99") is None
    world.configure(HOUDI_OWNER="whatsapp:+541122334455")
    assert (who(world, f"whatsapp:{PHONE}").id, who(world, "telegram:42").id) == (OWNER, "telegram:42")
    assert people.home_chat(world.services.settings) == f"whatsapp:{PHONE}"


def test_a_pairing_code_admits_one_person_until_they_are_revoked(world, telegram):
    code = code_in(text_of(telegram.say("/pair")))
    told = {message.to: message.text for message in telegram.say(f"/start {code.lower()}", user=99)}
    assert "acceso como miembro" in told["99"] and "telegram:99" in told["42"]
    assert "no es válido" in text_of(telegram.say(code, user=98))
    assert "No tienes permiso" in text_of(telegram.say("/pair", user=99))
    assert "3. Ana, miembro: telegram:99" in text_of(telegram.say("/users"))
    assert "TELEGRAM_ALLOWED_USER_IDS" in text_of(telegram.say("/users revoke 2"))
    telegram.say("/users revoke 3")
    assert telegram.say("/help", user=99) == []


def test_codes_expire_are_private_and_cannot_be_guessed_at_length(world, telegram):
    assert "por privado" in text_of(telegram.say("/pair", chat=-1))
    code = code_in(world.send("/pair invitado").text)
    world.wait(601)
    assert "venció" in text_of(telegram.say(f"/pair {code}", user=99))
    code = code_in(world.send("/pair invitado").text)
    for _ in range(4):
        telegram.say("/pair 2AAAAAAA", user=99)
    assert "demasiados" in text_of(telegram.say(f"/pair {code}", user=99))
    telegram.say(f"/pair {code}", user=98)
    assert (who(world, "telegram:99"), who(world, "telegram:98").role) == (None, Role.GUEST)
    assert "hace falta ser miembro" in text_of(telegram.document("a.txt", b"a", user=98))


def test_a_linked_account_has_its_persons_rights_for_as_long_as_they_do(world, telegram, slack):
    slack.say(f"link {code_in(text_of(telegram.say('/link', user=43)))}", user="UNEW")
    assert who(world, "slack:UNEW") == Person("telegram:43", Role.ADMIN)
    world.configure(TELEGRAM_ALLOWED_USER_IDS="42")
    assert who(world, "slack:UNEW") is None


def test_the_owner_stays_the_owner_whichever_side_makes_the_code(world, telegram, whatsapp):
    telegram.say(f"/link {code_in(text_of(whatsapp.say('/link')))}")
    assert who(world, f"whatsapp:{PHONE}") == who(world, "telegram:42") == Person(OWNER, Role.ADMIN)
    telegram.say(f"/link remove whatsapp:{PHONE}")
    assert who(world, f"whatsapp:{PHONE}").id != OWNER


def test_a_guest_cannot_rise_by_getting_an_admin_to_use_their_code(world, telegram):
    world.configure(TELEGRAM_ALLOWED_USER_IDS="42,*")
    assert "más permisos" in text_of(telegram.say(f"/link {code_in(text_of(telegram.say('/link', user=99)))}"))
    assert who(world, "telegram:99") == Person("telegram:99", Role.GUEST)


@pytest.mark.parametrize(("user", "attempt"), [(99, "/pair 2ABC"), (99, "link abcd-efgh"), (43, '/link "2AAAAAAA"')])
def test_a_mistyped_code_is_answered_and_counted(telegram, user, attempt):
    assert all("no es válido" in text_of(telegram.say(attempt, user=user)) for _ in range(5))
    assert "demasiados" in text_of(telegram.say(attempt, user=user))


def test_a_guest_has_reminders_of_their_own_and_schedules_nothing_else(world, telegram):
    world.configure(TELEGRAM_ALLOWED_USER_IDS="42,*")
    telegram.say("/task add mañana a las 9 | pagar el arriendo")
    assert "pedirme recordatorios" in text_of(telegram.say("/start", user=99))
    telegram.say("recuérdame en 5 minutos correr", user=99)
    telegram.say("/task add en 6 minutos | /ask cuéntame algo", user=99)
    listed = text_of(telegram.say("/task list", user=99))
    assert "correr" in listed and "arriendo" not in listed and "Ejecutar" not in listed
    first, second = telegram.wait(361)
    assert (first.to, second.text, world.model.prompts) == ("99", "⏰ Recordatorio: /ask cuéntame algo", [])
    assert "Hecho" in text_of(telegram.tap(first, "Hecho", user=99))
    telegram.tap(second, "En 1 hora", user=99)
    assert "Eliminé" in text_of(telegram.say("/task del last", user=99))
