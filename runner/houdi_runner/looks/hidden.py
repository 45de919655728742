"""What no look may open, as globs. The dot entries of every home, and swap files, are found for each look."""

import glob
from pathlib import Path

from houdi_common.settings import InstallSettings, Settings
from houdi_runner.config import RunnerSettings

HOST_COPIES = "/var/lib/houdi-changes"
"""Where a change that root must be able to revert keeps its copies."""

_ACCOUNTS = "shadow shadow- gshadow gshadow- security/opasswd krb5.keytab mysql/debian.cnf"
_KEYS = "ssh/ssh_host_*_key ssl/private pki/tls/private"
_CERTBOT = "letsencrypt/accounts letsencrypt/keys letsencrypt/archive/*/privkey*"
_NETWORKS = "wireguard openvpn ipsec.secrets ppp/*-secrets wpa_supplicant/*.conf NetworkManager/system-connections"
_CLUSTERS = "kubernetes rancher credstore credstore.encrypted ceph/*.keyring pve/priv"
_SERVERS = ("nginx", "apache2", "httpd", "haproxy", "ssl", "postfix", "dovecot", "docker", "mosquitto")
_RUNTIME = "secrets credentials user cloud-init containerd containers docker"
_STORES = "cloud kubelet rancher tailscale caddy docker containerd containers private sss samba/private"
_DUMPS = "/var/lib/systemd/coredump /var/lib/apport /var/crash /var/backups /swapfile /swap.img"
_DATABASES = "mysql postgresql pgsql mongodb redis etcd"

SYSTEM = (
    *(f"/etc/{name}" for name in f"{_ACCOUNTS} {_KEYS} {_CERTBOT} {_NETWORKS} {_CLUSTERS}".split()),
    *(f"/etc/{server}/{depth}*.key" for server in _SERVERS for depth in ("", "*/")),
    *(f"/run/{name}" for name in _RUNTIME.split()),
    *(f"/var/lib/{name}" for name in f"{_STORES} {_DATABASES}".split()),
    *_DUMPS.split(),
    *("/var/snap/docker", "/var/snap/lxd", "/var/snap/microk8s", HOST_COPIES),
    "/dev",  # A disk holds every hidden file.
    *("/sys/kernel/debug", "/sys/kernel/tracing"),  # Reading there can consume what it reads.
)
SPARED = ("/var/lib/mysql/*.err", "/var/lib/pgsql/data/log", "/var/lib/pgsql/data/*.conf")
"""Logs and settings that some systems keep among a database's files."""


def houdis_own(settings: Settings) -> list[str]:
    """Real paths. The keys in them are Houdi's."""
    home = settings(InstallSettings).home
    return [str(path.resolve()) for path in (home, home / ".env", Path(".env")) if path.exists()]


def chosen(settings: Settings) -> list[str]:
    """A name may hold what looks like a wildcard, so each counts both ways."""
    paths = settings(RunnerSettings).houdi_hidden_paths
    return [*paths, *map(glob.escape, paths)]
