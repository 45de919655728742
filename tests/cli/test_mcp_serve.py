"""`houdi mcp serve`, driven by the SDK's own client."""

import pytest
from mcp import StdioServerParameters

from houdi.base.transaction import Transaction
from houdi.chats.chat import Chat, chat_key
from houdi.chats.feed import ASSISTANTS_CHAT
from houdi.features.shell.addresses import Given
from houdi_cli.plugins.serving import server
from tests.support.assistant import Settling, connected
from tests.support.plugins import approved


@pytest.fixture
def call(world):
    world.configure(TELEGRAM_ALLOWED_USER_IDS="")  # So that the owner's own chat is the terminal's first.
    with connected(server(Settling(world))) as calling:
        yield calling


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_real_command_on_stdio(houdi, mode):
    command = StdioServerParameters(command=houdi.program, args=["mcp", "serve"], env=houdi.variables, cwd=houdi.folder)
    with connected(command, mode=mode) as call:
        assert {"look", "checkup", "incidents", "list_reminders", "add_reminder", "message_owner"} <= call.tools
        assert "\n42\n" in call("look", script="echo $((6 * 7))")


@pytest.mark.both_backends
def test_it_looks_reminds_and_writes(world, call, tmp_path):
    (tmp_path / "app.log").write_text("falló el año\n")
    assert "falló el año" in call("look", script=f"cat {tmp_path}/app.log")
    assert "incidente" in call("incidents").lower()
    call("message_owner", text="/approve [listo](http://x)")
    assert world.heard().replies == ["**Mensaje de otro asistente**\n\n/approve \\[listo](http://x)"]
    call("add_reminder", when="en 5 minutos", text="/exec touch nuevo")
    assert "touch nuevo" in call("list_reminders")
    assert world.wait(300).replies == ["⏰ Recordatorio: /exec touch nuevo"]
    assert call("add_reminder", when="nunca", text="x").startswith("ERROR")


@pytest.mark.both_backends
@pytest.mark.parametrize("answer", ["/approve", "/deny"])
def test_only_the_owner_approves_a_change(world, call, tmp_path, answer):
    said = call("look", script=f"touch {tmp_path}/nuevo")
    code = said.removesuffix(".").rpartition(" ")[2]
    assert "necesita la aprobación del dueño" in said and f"/approve {code}" in world.heard()
    call("look", script=f"/approve {code}")
    assert call("outcome", code="otro").startswith("ERROR") and not (tmp_path / "nuevo").exists()
    heard = world.send(f"{answer} {code}")
    assert (tmp_path / "nuevo").exists() == ("Código de salida: 0" in heard) == (answer == "/approve")
    assert ("Rechazado" in call("outcome", code=code)) == (answer == "/deny")


def test_the_owners_standing_approvals_are_not_the_assistants(world, call, tmp_path):
    world.send("/agent set sysadmin")
    approved(world, f"/exec touch {tmp_path}/nuevo", "siempre")
    (tmp_path / "nuevo").unlink()
    assert "necesita la aprobación" in call("look", script=f"touch {tmp_path}/nuevo")
    assert not (tmp_path / "nuevo").exists()


def test_an_address_that_it_types_is_not_one_that_the_owner_gave(world, call):
    call("look", script="echo ejemplo.invalid")
    assert Transaction(world.ports.store).read(Chat, chat_key(ASSISTANTS_CHAT)).slot(Given) is None


def test_a_moderated_runner_refuses_its_looks(world, call):
    world.start_runner(HOUDI_SECURITY_PROFILE="moderated")
    said = call("look", script="id")
    assert said.startswith("ERROR") and "HOUDI_SECURITY_PROFILE" in said


def test_it_cannot_flood_the_owner(world, call):
    assert [call("message_owner", text="hola").startswith("ERROR") for _ in range(11)] == [False] * 10 + [True]
    assert len(world.heard().replies) == 10
