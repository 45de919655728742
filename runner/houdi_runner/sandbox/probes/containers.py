"""Probes of Docker and Podman."""

import os

from houdi_runner.sandbox.probes.options import Caller, Command, Denied, parse
from houdi_runner.sandbox.reach import is_under

_NAME = r"\w[\w.:/@-]*"
_LISTING = ("-a --all -q --quiet -s --size -l --latest --no-trunc --digests", "-f --filter --format -n --last", _NAME)
_LOGS = ("-f --follow -t --timestamps --details --no-color --no-log-prefix", "-n --tail --since --until", _NAME)
_INSPECT = ("-s --size", "-f --format --type", _NAME)
_FORMATTED = ("", "-f --format", "")
_VERBS: dict[str, tuple[str, str, str]] = {
    **dict.fromkeys(("ps", "images", "container ls", "container ps", "container list", "image ls"), _LISTING),
    **dict.fromkeys(("image list", "network ls", "volume ls", "pod ps"), _LISTING),
    **dict.fromkeys(("logs", "container logs"), _LOGS),
    **dict.fromkeys(("inspect", "container inspect", "image inspect", "network inspect", "volume inspect"), _INSPECT),
    **dict.fromkeys(("version", "info", "system info"), _FORMATTED),
    **dict.fromkeys(("port", "diff", "top"), ("", "", _NAME)),
    "--version": ("", "", ""),
    "stats": ("-a --all --no-stream --no-trunc", "--format", _NAME),
    "system df": ("-v --verbose", "--format", ""),
    "events": ("", "--since --until -f --filter --format", ""),
}
_COMPOSE_VERBS: dict[str, tuple[str, str, str]] = {
    "ps": ("-a --all -q --quiet --services", "--format --status --filter", _NAME),
    "ls": ("-a --all -q --quiet", "--format", ""),
    "logs": _LOGS,
    "config": ("-q --quiet --services --volumes --images --no-interpolate", "", ""),
    "images": ("-q --quiet", "", _NAME),
    "top": ("", "", _NAME),
    "version": ("--short", "", ""),
}


def docker(words: list[str], caller: Caller) -> Command:
    if words[:1] == ["compose"]:
        command = compose(words[1:], caller)
        command.arguments.insert(0, "compose")
        return command
    verb = next((words[:size] for size in (2, 1) if " ".join(words[:size]) in _VERBS and words[size - 1 :]), None)
    if verb is None or any(" " in word for word in verb):
        raise Denied("sin aprobación solo se admite lo que lista o inspecciona: ps, logs, inspect, stats, images…")
    parsed = parse(words[len(verb) :], *_VERBS[" ".join(verb)])
    if verb == ["top"] and len(parsed.operands) != 1:
        raise Denied("sin aprobación, top no admite opciones para ps")
    once = ["--no-stream"] if verb == ["stats"] else []
    inspects = verb[-1] == "inspect"
    return Command(
        [*verb, *once, *parsed.words],
        follows=verb == ["events"] or (verb[-1] == "logs" and parsed.has("-f", "--follow")),
        masked=inspects,
        unformatted=[*verb, *parsed.operands] if inspects and parsed.has("-f", "--format") else None,
    )


def compose(words: list[str], caller: Caller) -> Command:
    """A compose file can name any other file, and a repository to fetch. So it must be one that no model wrote."""
    split = 0
    while split < len(words) and words[split].startswith("-"):
        split += 1 if "=" in words[split] else 2
    general = parse(words[:split], valued="-f --file -p --project-name --profile")
    verb, *rest = words[split:] or [""]
    if verb not in _COMPOSE_VERBS:
        raise Denied(f"sin aprobación, de compose solo se admiten {', '.join(_COMPOSE_VERBS)}")
    parsed = parse(rest, *_COMPOSE_VERBS[verb])
    files = [_trusted(name, caller) for name in general.values("-f", "--file")]
    needs_no_file = files or verb in ("ls", "version") or general.has("-p", "--project-name")
    return Command(
        [
            *(word for file in files for word in ("-f", file)),
            *general.without("-f", "--file").words,
            verb,
            *parsed.words,
        ],
        folder="/" if needs_no_file else _trusted(".", caller),
        follows=verb == "logs" and parsed.has("-f", "--follow"),
        masked=verb == "config",
    )


def _trusted(name: str, caller: Caller) -> str:
    path = os.path.realpath(os.path.join(caller.folder, name))
    unfit = (*caller.writable, "/proc", "/dev")
    if not caller.reach.allows(path) or any(is_under(path, folder) for folder in unfit):
        raise Denied("sin aprobación no uso un compose oculto, del workspace o de la carpeta temporal")
    return path
