from houdi_cli.plugins.serving import server
from tests.support.assistant import Settling, connected


def test_another_assistant_gets_the_checkup(world, programs):
    programs(timedatectl="echo no")
    with connected(server(Settling(world))) as call:
        assert "**Reloj**: no está sincronizado" in call("checkup")
