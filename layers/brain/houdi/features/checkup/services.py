"""systemd's units that are down."""

from collections.abc import Iterator

from houdi.base.markdown import code
from houdi.features.checkup.looking import Seen
from houdi.features.checkup.report import Verdict

_SHOWN = 15
_RESULTS = {
    "oom-kill": "se quedó sin memoria",
    "timeout": "no respondió a tiempo",
    "watchdog": "dejó de responder",
    "start-limit-hit": "se reinició demasiadas veces",
    "signal": "lo mató la señal {}",
    "core-dump": "se cayó con la señal {}",
    "exit-code": "terminó con código {}",
}
_ENDS_BY_ITSELF = ("oneshot", "idle", "dbus")

SCRIPT = r"""
has systemctl || cannot "este equipo no usa systemd"
if ! troubled=$(systemctl list-units --all --plain --no-legend --state=failed,auto-restart 2>&1); then
  [ -d /run/systemd/system ] || cannot "este equipo no usa systemd"
  cannot "$(head -n 1 <<<"$troubled")"
fi
enabled=$(systemctl list-unit-files --no-legend --type=service --state=enabled 2>/dev/null)
mapfile -t units < <(printf '%s\n' "$troubled" "$enabled" |
  awk '$1 ~ /^[[:alnum:]].*[^@]\.[a-z]+$/ { print $1 }' | sort -u)
((${#units[@]})) || exit
must systemctl show -p Id,ActiveState,SubState,Result,Type,ExecMainStatus,ConditionResult,TriggeredBy "${units[@]}"
"""


def judge(seen: Seen) -> Iterator[Verdict]:
    blocks = (block.splitlines() for block in seen.text.split("\n\n"))
    units = (dict(line.partition("=")[::2] for line in lines) for lines in blocks)
    down = sorted(filter(None, map(_trouble, units)))
    yield from down[:_SHOWN]
    if len(down) > _SHOWN:
        yield down[_SHOWN][0], f"y {len(down) - _SHOWN} más."
    if not down:
        yield "ok", "ninguno está caído."


def _trouble(unit: dict[str, str]) -> Verdict | None:
    name, result = unit.get("Id", "").removesuffix(".service"), unit.get("Result", "")
    why = _RESULTS.get(result, "falló").format(unit["ExecMainStatus"]) if "ExecMainStatus" in unit else "falló"
    logs = f"Mira {code(f'/checkup logs {name}')}."
    if unit.get("SubState") == "auto-restart" and result != "success":
        return "failure", f"{code(name)} se cae y systemd lo reinicia: {why}. {logs}"
    if unit.get("ActiveState") == "failed":
        return "failure", f"{code(name)} está caído: {why}. {logs}"
    meant_to_run = unit.get("Type") not in _ENDS_BY_ITSELF and unit.get("ConditionResult") == "yes"
    if unit.get("ActiveState") == "inactive" and meant_to_run and not unit.get("TriggeredBy"):
        return "warning", f"{code(name)} arranca con el equipo, pero está detenido. {logs}"
    return None
