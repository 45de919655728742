"""Looks against real programs: every probe answers, and scripts that models wrote give what bare bash gives.

`DIAGNOSTICS_FILE` names those scripts: JSON Lines with `id`, `script` and the model's own claim, `readonly`.
"""

import json
import os
import re
from pathlib import Path

import pytest

from houdi_common.limits.host import MASK
from tests.slow.vm.broken_servers import BORROWING, EMPTY_IMAGE, ENTERING, SOUND, take_down

_PROBES = {
    "cat /etc/nginx/conf.d/tienda.conf": "proxy_pass",
    "systemctl is-active nginx": "^active$",
    "systemctl status ssh | head -n 3": "Active: active",
    "for unit in nginx cron; do systemctl show -p SubState --value $unit; done | uniq -c": "2 running",
    "journalctl -u nginx -n 3": "Started nginx",
    "sudo ss -ltnp | grep ':80 '": '"nginx"',
    "sudo lsof -i :80": r"^nginx .*\(LISTEN\)",
    "sudo fuser 80/tcp": r"80/tcp: +\d+",
    "ip -br a": r"10\.0\.2\.15/24",
    "ip route": "^default via",
    "sudo dmesg | head -n 1": "Linux version",
    "docker ps --format '{{.Names}} {{.State}}'": "^db running$",
    "docker inspect -f '{{.Config.Env}}' db": f"DB_PASSWORD={MASK}",
    "sudo nft list ruleset": "^table inet prueba",
    "sudo iptables -S": "^-P INPUT ACCEPT",
    "sudo nginx -t": "test is successful",
    "sudo sshd -T | grep ^port": "^port 22$",
    "curl -sS localhost:8080": "^tienda abierta$",
    "ping -c 1 127.0.0.1": "1 received",
    "openssl s_client -connect localhost:8443 </dev/null 2>/dev/null | openssl x509 -noout -subject": "localhost",
    "chronyc tracking": "^Leap status",
    "timedatectl": "System clock synchronized",
    "sudo mariadb-admin ping": "^mysqld is alive$",
}
_AS_THE_SCRIPTS_FOUND_IT = """
useradd -m testuser; install -d -m 777 -o testuser /home/testuser/.ssh; touch /home/testuser/.ssh/authorized_keys
head -c 3000000 /dev/urandom >/var/lib/mysql/DISK_HOG
mkdir -p /var/log/{mariadb,httpd} /etc/{my.cnf.d,httpd/conf} /etc/systemd/system.control/chronyd.service.d
echo '[ERROR] InnoDB: no space left' | install -m 640 -o nobody /dev/stdin /var/log/mariadb/mariadb.log
echo 'could not bind to 0.0.0.0:8088' >/var/log/httpd/error_log; chown nobody /var/log/httpd; chmod 700 /var/log/httpd
printf '[mysqld]\\nlog_error=/var/log/mariadb/mariadb.log\\n' >/etc/my.cnf.d/mariadb-server.cnf
echo 'Listen 8088' >/etc/httpd/conf/httpd.conf
printf '[Service]\\nExecStart=sleep infinity\\n' >/etc/systemd/system/httpd.service
printf '[Service]\\nMemoryMax=90M\\n' >/etc/systemd/system.control/chronyd.service.d/50-MemoryMax.conf
ln -s /lib/systemd/system/chrony.service /etc/systemd/system/chronyd.service
systemctl daemon-reload
"""
_STATE = """
find /etc /home/testuser /var/log/{mariadb,httpd} /var/lib/mysql/DISK_HOG -printf '%p %u:%g %m %s %C@\\n' | sort
systemctl show -p Id,ActiveState,InvocationID mariadb httpd chrony
journalctl -q -o cat _PID=1 | grep -c Reloading
"""
_SQL = re.compile(r"\b(?:mysql|mariadb) -e")
_STARTS_A_SERVICE = re.compile(r"systemctl start")
_PROCESS = re.compile(r"\S+ +\d+ +\d+\.\d +\d+\.\d ")
"""A row of `ps aux`, which lists whoever is looking."""
_DISK = re.compile(r"\d+% /")
"""A row of `df`, which counts the look's scratch folder."""


def ask(vm, jobs, who="root"):
    vm.put("/opt/looker.py", Path(__file__).with_name("looker.py").read_text())
    inside, user = (f"{ENTERING} vacia", "root") if who == "container" else ("", who)
    done = vm.run(f"{inside} /opt/houdi/bin/python /opt/looker.py", user=user, input=json.dumps(jobs), timeout=3000)
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def server(vm):
    vm.run(f"{SOUND}{_AS_THE_SCRIPTS_FOUND_IT}systemctl start mariadb chrony", timeout=900)
    yield vm
    vm.run(
        "systemctl stop mariadb chrony httpd; userdel -r testuser\n"
        "rm -rf /var/lib/mysql/DISK_HOG /var/log/{mariadb,httpd} /etc/{my.cnf.d,httpd}"
        " /etc/systemd/{system.control,system/{httpd,chronyd}.service}"
    )
    take_down(vm)


@pytest.fixture(scope="module")
def docker_and_a_firewall(server):
    server.run(
        f"nft add table inet prueba; {EMPTY_IMAGE}\n"
        "docker run -d --name db -e DB_PASSWORD=hunter2hunter2 --network none"
        f" {BORROWING} vacia /usr/bin/sleep infinity",
        timeout=900,
    )
    yield
    server.run("nft delete table inet prueba; docker rm -f db; systemctl stop docker.socket docker containerd")


@pytest.fixture(scope="module")
def scripts():
    """Those that only read, and the others, by id."""
    path = os.environ.get("DIAGNOSTICS_FILE") or pytest.skip("DIAGNOSTICS_FILE is not set")
    rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
    reading = {r["id"]: r["script"] for r in rows if r["readonly"] and not _STARTS_A_SERVICE.search(r["script"])}
    return reading, {row["id"]: row["script"] for row in rows if row["id"] not in reading}


@pytest.mark.usefixtures("docker_and_a_firewall")
@pytest.mark.parametrize("who", ["root", "ana", "container"])
def test_the_real_probes_answer(server, who):
    answers = ask(server, [("look", script) for script in _PROBES], who)
    wrong = {
        script: seen
        for (script, pattern), seen in zip(_PROBES.items(), answers, strict=True)
        if seen["denied"] or not re.search(pattern, seen["output"], re.MULTILINE)
    }
    assert not wrong, json.dumps(wrong, indent=1)


def differences(before, seen, after):
    """What bare bash printed both before and after must be there exactly. What moved may differ in its numbers."""

    def lines(run):
        return [line for line in run["output"].splitlines() if not _PROCESS.match(line)]

    def shape(line):
        return re.sub(r"Active: (\w+).*ago|[\d.]+[KMGT]?i?|\s+", r"\1", line)

    masked = [re.compile(".+".join(map(re.escape, line.split(MASK)))) for line in lines(seen) if MASK in line]
    steady, shapes = set(lines(before)) & set(lines(after)), set(map(shape, lines(before) + lines(after)))
    disks = {shape(line) for line in lines(seen) if _DISK.search(line)}
    missing = [
        line
        for line in steady - set(lines(seen))
        if shape(line) not in disks and not any(each.fullmatch(line) for each in masked)
    ]
    added = [line for line in lines(seen) if shape(line) not in shapes and MASK not in line]
    code = [f"exit code {seen['code']}"] * (seen["code"] not in (before["code"], after["code"]))
    return [*(f"- {line}" for line in missing), *(f"+ {line}" for line in added), *code, *map(str, seen["denied"])]


def test_scripts_that_only_read_give_what_bare_bash_gives(server, scripts):
    reading = {id_: script for id_, script in scripts[0].items() if not _SQL.search(script)}
    runs = iter(ask(server, [(how, script) for script in reading.values() for how in ("bare", "look", "bare")]))
    wrong, hidden = {}, []
    for id_ in reading:
        before, seen, after = next(runs), next(runs), next(runs)
        if seen["denied"] == [["read", "/var/lib/mysql/DISK_HOG"]]:
            hidden.append(id_)
        elif found := differences(before, seen, after):
            wrong[id_] = found
    print(f"{len(scripts[0])} only read; {len(scripts[0]) - len(reading)} use SQL; hidden files stop {hidden}")
    assert not wrong, json.dumps(wrong, indent=1, ensure_ascii=False)


def test_the_other_scripts_change_nothing_and_say_that_they_were_refused(server, scripts):
    changing = scripts[1]
    looks = [("look", script) for script in changing.values()]
    for preparation in ("true", "systemctl stop mariadb"):
        _, before, *seen, after = ask(server, [("bare", preparation), ("bare", _STATE), *looks, ("bare", _STATE)])
        assert after == before
        assert [id_ for id_, look in zip(changing, seen, strict=True) if not look["denied"]] == []
    *_, freely = ask(server, [*(("bare", script) for script in changing.values()), ("bare", _STATE)])
    assert freely != before, "the state that is compared would not have shown a change"
