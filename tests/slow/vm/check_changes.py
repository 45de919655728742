"""Changes on a real server: nginx stays up, and a change that locks the owner out comes back by itself."""

import time

import pytest

from tests.support.models import calls

SSHD, SITE = "/etc/ssh/sshd_config", "/etc/nginx/sites-enabled/default"
SECONDS = 45
LISTENING = "ss -Hltn 'sport = :22' | grep -q ."
UNITS = "find /etc/systemd/system -name 'houdi-revert-*'"


@pytest.fixture(scope="module")
def server(vm):
    """Houdi as a user who has sudo. One install serves every check here."""
    from tests.slow.vm.guest_houdi import GuestHoudi
    from tests.support.models import FakeModels

    with FakeModels() as model:
        model.otherwise = lambda prompt: "Listo."
        guest = GuestHoudi(vm, model)
        guest.install("ana", HOUDI_CONFIRM_SECONDS=SECONDS, HOUDI_CHECK_SECONDS=10)
        guest.say("/agent set sysadmin")
        yield guest
        guest.close()


def apply(guest, **change):
    guest.model.will(calls("apply_change", explanation="Un cambio.", **change))
    asked = guest.say("/shell haz el cambio")
    assert asked["status"] == "waiting", guest.model.prompts[-1].last
    assert "lo lleva el runner" not in asked["text"]
    return guest.approve(asked)


def until(vm, script, seconds=240):
    give_up = time.monotonic() + seconds
    while vm.rescue(f"{script} && echo holds; true").stdout.split()[-1:] != ["holds"]:
        assert time.monotonic() < give_up, vm.rescue("journalctl -n 60 --no-pager").stdout
        time.sleep(3)


def move_sshd(guest):
    restart = ["sudo systemctl restart ssh"]
    waiting = apply(
        guest, files=[{"path": SSHD, "old": "#Port 22", "new": "Port 2200"}], commands=restart, rollback=restart
    )
    assert waiting["status"] == "waiting" and "conexión nueva" in waiting["text"], waiting["text"]
    until(guest.vm, f"! {LISTENING}")


def test_a_bad_nginx_config_never_takes_the_site_down(vm, server):
    facts = f"stat -Lc '%i %U %a %Y' {SITE}; sha256sum {SITE}; cat /run/nginx.pid"
    before = vm.run(facts).stdout
    edit = {"path": SITE, "old": "server_name _;", "new": "server_nome _;"}
    done = apply(server, files=[edit], commands=["sudo systemctl restart nginx"], check=["curl -fsS localhost"])
    assert "«nginx -t» rechazó" in done["text"] and "La comprobación ahora pasa" in done["text"], done["text"]
    assert vm.run(facts).stdout == before


def test_a_firewall_rule_is_taken_back_when_denied_and_stays_when_confirmed(vm, server):
    rule = {
        "files": [],
        "commands": ["sudo nft add table inet extra"],
        "rollback": ["sudo nft delete table inet extra"],
    }
    denied = server.say(f"/deny {apply(server, **rule)['pending'][0]['id']}")
    assert "ejecuté el rollback" in denied["text"] and "extra" not in vm.run("nft list tables").stdout
    assert "se queda" in server.approve(apply(server, **rule))["text"]
    assert "extra" in vm.run("nft list tables").stdout and vm.run(UNITS).stdout == ""
    assert "Deshice" in server.say("/undo")["text"] and "extra" not in vm.run("nft list tables").stdout


def test_sudo_comes_back_though_the_change_took_it_away(vm, server):
    rules = vm.run("grep -rl ^ana /etc/sudoers.d").stdout.strip()
    broken = apply(server, files=[{"path": rules, "content": "ana ALL=(ALL NOPASSWD\n"}])
    assert "visudo rechaza" in broken["text"]
    assert "en cuanto venza el plazo" in apply(server, files=[{"path": rules, "content": "# nadie\n"}])["text"]
    until(vm, "runuser -u ana -- sudo -n true")


def test_sshd_comes_back_with_houdi_dead(vm, server):
    before = vm.run(f"sha256sum {SSHD}").stdout
    move_sshd(server)
    vm.rescue("systemctl mask --runtime houdi; systemctl kill -s KILL houdi; systemctl stop houdi")
    until(vm, LISTENING)
    assert (vm.run(f"sha256sum {SSHD}").stdout, vm.run(UNITS).stdout) == (before, "")
    vm.run("systemctl unmask --runtime houdi; systemctl start houdi")
    server.wait_until_healthy()


def test_sshd_the_firewall_and_fstab_come_back_across_a_reboot(vm, server):
    vm.run("systemctl enable nftables; touch /etc/fstab")
    digests = f"sha256sum {SSHD} /etc/nftables.conf /etc/fstab"
    before, boot = vm.run(digests).stdout, vm.boot_id()
    shut = "table inet shut { chain in { type filter hook input priority 0; tcp dport 22 drop; }; }\n"
    files = [
        {"path": SSHD, "old": "#Port 22", "new": "Port 2200"},
        {"path": "/etc/nftables.conf", "content": shut},
        {"path": "/etc/fstab", "content": "tmpfs /mnt tmpfs size=no-es-un-tamano 0 0\n"},
    ]
    waiting = apply(server, files=files, rollback=["sudo touch /var/tmp/rolled-back"])
    assert waiting["status"] == "waiting", waiting["text"]
    vm.rescue("sync; (sleep 1; systemctl reboot -ff) >/dev/null 2>&1 &")
    vm.wait_for_boot(after=boot)
    until(vm, "test -e /var/tmp/rolled-back")
    assert vm.run(digests).stdout == before
    assert "shut" not in vm.run("nft list tables").stdout
    server.wait_until_healthy()
