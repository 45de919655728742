"""Every probe, by the name of its program."""

import os
from contextlib import suppress
from functools import partial

from houdi_runner.sandbox.probes import containers, network, system
from houdi_runner.sandbox.probes.options import Probe, simple

_WORD = r"\w[\w.-]*"
_PLAIN = "--no-pager --no-legend -a --all -l --full --value"
_APACHE = simple("-t -S -v -V -M", verbs="configtest", needs="configtest -t -S -v -V -M")

PROBES: dict[str, Probe] = {
    "systemctl": system.systemctl,
    "service": system.service,
    "journalctl": system.journalctl,
    "systemd-analyze": simple("--no-pager", verbs="time blame critical-chain"),
    "coredumpctl": simple(_PLAIN, "--since -n", verbs="list"),
    "loginctl": simple(_PLAIN, "-p --property", verbs="list-sessions list-users show-user", operand=_WORD),
    "hostnamectl": simple("--static", verbs="status"),
    "hostname": simple("-I -i -f -s -d --fqdn --short --all-ip-addresses"),
    "dmesg": system.dmesg,
    "smartctl": simple("-H -a -A -i --scan", operand=r"/dev/(?:sd[a-z]+|nvme\d+(?:n\d+)?)"),
    # The clock.
    "timedatectl": simple(_PLAIN, "-p --property", verbs="status show timesync-status show-timesync"),
    "chronyc": system.chronyc,
    "ntpq": simple("-p -n", needs="-p"),
    # Who has what open.
    "ss": system.ss,
    "netstat": simple("-a -l -t -u -x -n -p -e -r -i -s -4 -6 -W"),
    "lsof": system.lsof,
    "fuser": system.fuser,
    # Containers.
    **dict.fromkeys(("docker", "podman"), containers.docker),
    **dict.fromkeys(("docker-compose", "podman-compose"), containers.compose),
    # The network.
    "ip": network.ip,
    "resolvectl": simple("--no-pager", verbs="status statistics"),
    "networkctl": simple(_PLAIN, verbs="list status", operand=_WORD),
    "curl": network.curl,
    "openssl": network.openssl,
    "dig": network.dig,
    **dict.fromkeys(("host", "nslookup"), network.lookup),
    "getent": network.getent,
    "ping": network.ping,
    "nc": network.netcat,
    # Firewalls.
    **dict.fromkeys(("iptables", "ip6tables"), network.iptables),
    **dict.fromkeys(("iptables-save", "ip6tables-save"), simple("-c", "-t")),
    "nft": simple("-a -n -j -s -t", verbs="list", operand=_WORD, needs="list"),
    "ufw": simple(verbs="status version", operand="verbose|numbered"),
    "firewall-cmd": simple(
        "--state --list-all --list-all-zones --list-ports --list-services --list-rich-rules --get-active-zones "
        "--get-default-zone --permanent",
        "--zone",
    ),
    "fail2ban-client": simple(verbs="status ping", operand=_WORD),
    # Databases.
    **dict.fromkeys(
        ("mysqladmin", "mariadb-admin"), partial(network.database_ping, "-s --silent", "-P", "ping|status|version")
    ),
    "pg_isready": partial(network.database_ping, "-q --quiet", "-p", ""),
    "redis-cli": partial(network.database_ping, "", "-p", "(?i:ping|info)"),
    # Tests of the live configuration. No other file can be named.
    "nginx": simple("-t -T -q -v -V", needs="-t -T -v -V"),
    "sshd": simple("-t -T", needs="-t -T"),
    "visudo": simple("-c -q -s", needs="-c"),
    **dict.fromkeys(("apachectl", "apache2ctl", "httpd"), _APACHE),
}
ONLY_FOR = {"openssl": "s_client", "getent": "*hosts*"}
"""Their other verbs only read files, and stay in the look."""


def installed(search_path: str) -> dict[str, str]:
    """Where each is. One that is missing gets no stand-in, so that `command -v` tells the truth."""
    found: dict[str, str] = {}
    for folder in dict.fromkeys(map(os.path.realpath, search_path.split(":"))):
        with suppress(OSError):
            found |= {
                name: f"{folder}/{name}"
                for name in PROBES
                if name not in found and os.access(f"{folder}/{name}", os.X_OK)
            }
    return found
