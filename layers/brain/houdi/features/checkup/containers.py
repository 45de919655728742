"""Docker's and Podman's containers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from houdi.base.markdown import code, plain
from houdi.features.checkup.looking import CannotTell, Seen
from houdi.features.checkup.report import Level, Verdict

_SHOWN = 40
_LOOP_RESTARTS = 3
"""One that has restarted so often, and has been up for only seconds, is in a loop."""
_STOPPED_ON_PURPOSE = ("0", "137", "143")
"""Exit codes. `docker stop` gives the last two."""

CHOOSING = r"""
choose() {  # Whether this engine is installed. `ask` is then the way to run it.
  has "$1" || return
  ask=("$1")
  [ "$1" != docker ] || [ $EUID = 0 ] || docker ps -q >/dev/null 2>&1 || ask=(elevated docker)
}
"""
SCRIPT = (
    CHOOSING
    + r"""
state='state {{.Name}} {{.State.Status}} {{.RestartCount}} {{.State.ExitCode}} {{.State.OOMKilled}}'
for engine in docker podman; do
  choose $engine || continue
  if ! listed=$("${ask[@]}" ps -a --format 'container {{.Names}} {{.Image}} {{.Status}}|{{.Ports}}' 2>&1); then
    echo "mute $engine $(grep -m1 . <<<"$listed")"
    continue
  fi
  echo "engine $engine"
  names=$(awk '$1 == "container" { print $2 }' <<<"$listed")
  [ -n "$names" ] || continue
  echo "$listed"
  "${ask[@]}" container inspect -f "$state" $names
done
"""
)


@dataclass(frozen=True)
class _Container:
    name: str
    image: str
    ports: list[str]
    level: Level
    state: str


def _containers(seen: Seen) -> list[_Container]:
    """The worst first."""
    states = {name.lstrip("/"): rest for name, *rest in seen.rows("state", 5)}
    found = []
    for name, image, rest in seen.rows("container", 3):
        status, _, ports = rest.partition("|")
        if name in states:  # Otherwise it was removed meanwhile.
            published = list(dict.fromkeys(re.findall(r":([\d-]+)->", ports)))
            found.append(_Container(name, image, published, *_state(status, *states[name])))
    return sorted(found, key=lambda each: (each.level == "ok", each.level, each.state != "corriendo", each.name))


def _state(status: str, state: str, restarts: str, exit_code: str, out_of_memory: str) -> Verdict:
    if state == "restarting" or (state == "running" and int(restarts) >= _LOOP_RESTARTS and "second" in status):
        return "failure", f"reiniciándose en bucle (van {restarts})"
    if state == "running":
        return ("failure", "corriendo, pero no sano (unhealthy)") if "unhealthy" in status else ("ok", "corriendo")
    if out_of_memory == "true":
        return "failure", "detenido por falta de memoria"
    if exit_code not in _STOPPED_ON_PURPOSE:
        return "warning", f"detenido con código {exit_code}"
    return "ok", {"paused": "en pausa", "created": "creado, sin iniciar"}.get(state, "detenido")


def _unanswered(seen: Seen) -> list[str]:
    return [f"{engine} no responde ({why.strip(' .')[:200]})" for engine, why in seen.rows("mute", 2)]


def judge(seen: Seen) -> Iterator[Verdict]:
    containers = _containers(seen)
    troubled = [each for each in containers if each.level != "ok"]
    for each in troubled[:_SHOWN]:
        yield each.level, f"{code(each.name)} está {each.state}. Mira {code(f'/checkup logs {each.name}')}."
    for why in _unanswered(seen):
        yield "unknown", f"{plain(why)}."
    if containers and not troubled:
        running = sum(each.state == "corriendo" for each in containers)
        yield "ok", f"{running} corriendo de {len(containers)}, y ninguno con problemas."
    elif not containers and not _unanswered(seen):
        yield "ok", "no hay ninguno." if seen.values("engine") else "este equipo no tiene Docker ni Podman."


def listing(seen: Seen) -> str:
    containers, unanswered = _containers(seen), _unanswered(seen)
    if not containers:
        if unanswered:
            raise CannotTell("; ".join(unanswered))
        return "No hay contenedores." if seen.values("engine") else "Este equipo no tiene Docker ni Podman."
    rows = [
        f"- {code(each.name)} ({code(each.image)}): {each.state if each.level == 'ok' else f'**{each.state}**'}"
        + (f", puerto{'s' * (len(each.ports) > 1)} {', '.join(each.ports)}" if each.ports else "")
        for each in containers[:_SHOWN]
    ]
    more = [f"- y {len(containers) - _SHOWN} más"] * (len(containers) > _SHOWN)
    head = f"Hay {len(containers)} contenedor{'es' * (len(containers) > 1)}:"
    return "\n\n".join(["\n".join([head, *rows, *more]), *(f"Además, {plain(why)}." for why in unanswered)])
