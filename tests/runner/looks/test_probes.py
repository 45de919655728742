"""Probes are the one place where a list is the boundary. What each is asked, and what it would really run."""

import shlex
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from houdi_common.limits.host import MASK
from houdi_runner.sandbox.probes.catalog import PROBES
from houdi_runner.sandbox.probes.options import Caller, Denied
from houdi_runner.sandbox.reach import Reach

GIVEN = ("mi-tienda.example", "https://api.example/salud?x=1")


def built(line, *, local=True, folder="/srv/app"):
    name, *words = shlex.split(line)
    caller = Caller(folder, Reach(["/"], ["/root/.hidden"]), ("/tmp/scratch",), GIVEN, local)
    return " ".join(PROBES[name](words, caller).arguments)


CURL = "-q -g --noproxy * --proto =http,https"
ALLOWED = {
    "systemctl status nginx --no-pager -l": "--no-pager -l status nginx",
    "systemctl show a.service -p MemoryMax --value": "-p MemoryMax --value show a.service",
    "systemctl --failed": "--failed",
    "journalctl -xeu nginx -n50 --since=today": "--lines=50 -x -e -u nginx --since today",
    "journalctl -k -b -p err": "--boot=0 -k -p err",
    "journalctl -b -1 -n _PID=1": "--boot=-1 --lines=10 _PID=1",
    "ss -ltnp 'sport = :80'": "-l -t -n -p sport = :80",
    "lsof -nPi :80 -sTCP:LISTEN": "-n -P -i:80 -sTCP:LISTEN",
    "lsof +L1 log": "+L1 /srv/app/log",
    "ip -br a s": "-br address show",
    "ip r get 192.0.2.1": "route get 192.0.2.1",
    "docker container ls -a": "container ls -a",
    "docker stats web": "stats --no-stream web",
    "docker compose -f c.yml logs --tail=5 web": "compose -f /srv/app/c.yml logs --tail 5 web",
    "iptables -nvL INPUT -t nat": "-L INPUT -n -v -t nat",
    "chronyc sources -v": "sources -v",
    "nginx -t": "-t",
    "curl -fso /dev/null localhost:81/a": f"{CURL} -f -s -o /dev/null http://localhost:81/a",
    "curl -sI https://mi-tienda.example": f"{CURL} -s -I https://mi-tienda.example",
    "curl -s https://api.example/salud?x=1": f"{CURL} -s https://api.example/salud?x=1",
    "curl -s --resolve a:80:127.0.0.1 a/x": f"{CURL} -s --resolve a:80:127.0.0.1 http://a/x",
    "openssl s_client -connect localhost:443 -servername a": "s_client -connect localhost:443 -servername a",
    "dig +short api.example MX": "-r +short api.example MX",
    "ping 127.0.0.1": "-c 4 127.0.0.1",
    "mariadb-admin ping": "ping",
}
TRAPS = """
systemctl restart nginx | systemctl status -H a | systemctl help a | systemctl -M a status | systemctl --root=/ cat a
systemctl show-environment | systemctl -p status stop a | systemctl status -- -Ha | systemctl stat a | service a stop
journalctl --vacuum-size=1 | journalctl --rotate | journalctl --flush | journalctl --sync | journalctl --cursor-file=a
journalctl --file /etc/shadow | journalctl -D /a | journalctl -xD/a | journalctl --rot | journalctl --setup-keys
docker exec a sh | docker cp a:/ / | docker export a | docker -H tcp://a ps | docker ps --context a | docker top a -eo
docker top a e | docker container rm a | docker 'container ls' | docker system prune | docker compose up
docker compose config -o a | docker compose -f /tmp/scratch/c.yml config | docker compose --env-file /a config
docker compose -f /root/.hidden/c.yml ps | docker compose -f /dev/shm/c.yml ps | podman run a | docker
ss -K | ss -tK | ss -D a | ss -F a | ss --kill | ss dst secret.example | dmesg -c | dmesg -TC | dmesg -n 1 | dmesg -F a
lsof -i@secret.example | lsof -Db | lsof -r | lsof +m a | fuser -k a | fuser -vk 80/tcp | fuser -n tcp a,secret.example
ip l s eth0 down | ip -b a | ip -batch a | ip netns exec a sh | ip vrf exec a sh | ip xfrm state | ip a flush | ip r d a
curl -o a localhost | curl -sO localhost | curl -D a localhost | curl -c a localhost | curl --trace a localhost
curl --stderr a localhost | curl --libcurl a localhost | curl --hsts a localhost | curl -w %output{a} localhost
curl -w @a localhost | curl -K a | curl -T a localhost | curl -n localhost | curl file:///etc/shadow
curl -H @a localhost | curl -d a localhost
curl -X POST localhost | curl -x a localhost | curl --connect-to ::a: localhost
curl --url a | curl --unix-socket a localhost | curl --resolve localhost:80:192.0.2.1 localhost
curl gopher://localhost:6379/_a
curl other.example | curl mi-tienda.example/secret | curl secret.mi-tienda.example | curl https://api.example/salud?x=2
curl localhost@other.example | curl 'http://localhost\\@other.example' | curl -H 'A: secret' mi-tienda.example
curl mi-tienda.example:81 | curl 'http://{localhost,other.example}' | curl 3221225985 | curl localhost.other.example
curl --resolve a.example:80:127.0.0.1 https://a.example | curl --resolve *:80:127.0.0.1 a.example
openssl s_client -connect localhost:1 -keylogfile a | openssl s_client -connect localhost:1 -engine a
openssl s_client -unix a | openssl s_client -connect other.example:443 | openssl req -connect localhost:1
openssl s_client -connect api.example:443 -servername secret | openssl s_client -connect localhost:1 -proxy a:1
dig -f a | dig secret.example | dig @127.0.0.1 secret.example | dig @other.example api.example | dig -q secret
dig api.example +ednsopt=1:aa | host secret.example | nslookup | ping -f localhost | ping -l 9 localhost
ping -p aa localhost | ping other.example | nc localhost 80 | nc -ze sh localhost 80
iptables -L -Z | iptables -LZ | iptables -F | iptables -L --modprobe=a | iptables-save -f a | nft flush ruleset
nft list 'ruleset;flush ruleset' | nft -f a | ufw disable | firewall-cmd --reload | fail2ban-client stop
nginx | nginx -s stop | nginx -t -c a | nginx -t -g a | nginx -tp a | nginx -t -e a | sshd | sshd -t -f a | sshd -T -E a
visudo | visudo -cf a | apachectl stop | httpd | hostname otro | timedatectl set-ntp no | chronyc makestep | chronyc
mysqladmin shutdown | mysqladmin ping shutdown | mysqladmin -h other.example ping | redis-cli flushall | redis-cli
getent shadow root | getent hosts secret.example
pg_isready -h other.example | pg_isready -d host=other.example | smartctl -t long /dev/sda
"""


@pytest.mark.parametrize(("asked", "run"), ALLOWED.items())
def test_what_only_reads_is_rebuilt(asked, run):
    assert built(asked) == run


def test_every_trap_is_denied():
    def gets_through(line):
        try:
            return built(line) is not None
        except Denied:
            return False

    assert [line for line in TRAPS.strip().replace("\n", " | ").split(" | ") if gets_through(line)] == []


@pytest.mark.parametrize(
    "line", ["curl localhost", "ping 127.0.0.1", "curl --resolve a.example:80:127.0.0.1 a.example"]
)
def test_after_outside_content_even_this_host_must_have_been_given(line):
    with pytest.raises(Denied) as denied:
        built(line, local=False)
    assert denied.value.kind == "local"


def test_a_probe_works_in_pipes_and_loops_and_takes_nothing_from_the_look(server):
    server.put("programs/systemctl", '#!/bin/sh\necho "$* in $PWD$SPY"; cat; echo aviso >&2; exit 3\n', 0o755)
    printed = server.look(
        """export SPY=spy; cd $TMPDIR
        for unit in a b; do echo input | sudo systemctl is-active $unit 2>/dev/null | tr a-z A-Z; done
        python3 -Sc 'import subprocess; print(subprocess.run(["systemctl", "--failed"]).returncode)'"""
    )
    assert printed == "IS-ACTIVE A IN /\nIS-ACTIVE B IN /\n--failed in /\naviso\n3\n"
    assert server.denied == []


@pytest.mark.parametrize("options", ["-u daemon", "-n -udaemon", "--user=daemon", "-iu daemon"])
def test_it_does_not_answer_for_another_user(server, options):
    server.put("programs/systemctl", "#!/bin/sh\necho active\n", 0o755)
    script = f"sudo {options} echo mine 2>/dev/null; sudo {options} systemctl is-active a; sudo -u root echo root"
    assert (server.look(script), server.denied) == ("active\nroot\n", [("root", "sudo")])


def test_a_denied_probe_never_runs_and_is_noted(server):
    server.put("programs/systemctl", f"#!/bin/sh\ntouch {server.folder}/ran\n", 0o755)
    assert server.look("systemctl restart nginx 2>/dev/null; echo $?; command -v nginx-not-here") == "126\n"
    assert server.denied == [("probe", "systemctl restart nginx")]
    server.look("$S/programs/systemctl status; (exec -a systemctl cat /dev/null/houdi/probe)")
    assert not (server.folder / "ran").exists()


def test_an_environment_is_masked_before_the_script_can_take_it_apart(one_server):
    script = '#!/bin/sh\n[ "$2" = -f ] && echo hunter22 || echo \'  "DB_PASSWORD=hunter22",\'\n'
    one_server.put("programs/docker", script, 0o755)
    printed = one_server.look("docker inspect db | cut -d= -f2; docker inspect -f '{{value}}' db")
    assert printed == f'{MASK}",\n{MASK}\n'


@pytest.fixture
def site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            elsewhere = {"/old": "/new", "/away": "ftp://localhost/"}.get(self.path)
            self.send_response(302 if elsewhere else 200)
            self.send_header("Location", elsewhere or "")
            self.end_headers()
            self.wfile.write(self.path.encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as started:
        started.asked, started.url = [], f"http://127.0.0.1:{started.server_port}"
        Thread(target=started.serve_forever, args=[0.01], daemon=True).start()
        yield started
        started.shutdown()


def test_real_curl_reaches_this_host_and_follows_only_what_it_may(server, site):
    assert server.look(f"curl -fsSL {site.url}/old") == "/new"
    assert "solo se admiten direcciones http" in server.look(f"curl -sL {site.url}/away")
    site.asked.clear()
    server.look(f"curl -s {site.url}/a; curl -s {site.url}/b", local=False, given=[f"{site.url}/b"])
    assert (site.asked, server.denied) == (["/b"], [("local", f"{site.url}/a")])
