"""Checking the syntax of the files that a change writes, without being asked."""

import json
import re
import shlex
import tomllib
from collections.abc import Callable, Iterable

from houdi_runner.editing import TextFile

_PROGRAMS = [
    (r"/etc/nginx/.*", "nginx", "nginx -t"),
    (r"/etc/(?:apache2|httpd)/.*", "apachectl", "apachectl -t"),
    (r"/etc/ssh/sshd_config(?:\.d/.*)?", "sshd", "mkdir -p /run/sshd && sshd -t"),
    (r"/etc/sudoers(?:\.d/.*)?", "visudo", "visudo -c"),
    (r"/etc/fstab", "findmnt", "findmnt --verify"),
    (r"/etc/nftables\.conf", "nft", "nft -c -f {}"),
    (r".*/systemd/system/[^/@]+\.(?:service|timer|socket|mount|path)", "systemd-analyze", "systemd-analyze verify {}"),
    (r".*/(?:docker-)?compose\.ya?ml", "docker compose version", "docker compose -f {} config -q"),
]
"""Which files, what must be there, and the command. They read the live files, so they run once those are written."""


def commands(paths: Iterable[str]) -> dict[str, str]:
    """For each checker's command, a script that runs it if it is installed."""
    found = {}
    for path in paths:
        for pattern, needed, template in _PROGRAMS:
            if re.fullmatch(pattern, path):
                command = template.format(shlex.quote(path))
                is_there = needed if " " in needed else f"command -v {needed}"
                found[command.rpartition("&& ")[2]] = f"{is_there} >/dev/null 2>&1 || exit 0; {command}"
    return found


def before_writing(path: str, staged: str) -> str | None:
    """A broken sudoers would take away the sudo that restoring it needs."""
    if re.fullmatch(r"/etc/sudoers(?:\.d/.*)?", path):
        return f"command -v visudo >/dev/null || exit 0; visudo -cf {shlex.quote(staged)}"
    return None


def needs_reload(paths: Iterable[str]) -> bool:
    return any(re.search(r"^/(?:etc|run|usr/lib|lib)/systemd/system[./]|^/etc/fstab$", path) for path in paths)


def _yaml(text: str) -> None:
    import yaml

    try:
        list(yaml.compose_all(text, yaml.SafeLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"line {mark.line + 1}" if mark else "") from None


_PARSERS: dict[str, Callable[[str], object]] = {"json": json.loads, "toml": tomllib.loads, "yaml": _yaml, "yml": _yaml}


def fault_in(file: TextFile) -> str | None:
    """Of JSON, TOML and YAML. It gives the line, and never its text, which may hold a secret."""
    kind = file.name.rpartition(".")[2].lower()
    try:
        _PARSERS.get(kind, str)(file.text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        return f"no es {kind.upper().replace('YML', 'YAML')} válido" + (f" (línea {line[1]})" if line else "")
    return None
