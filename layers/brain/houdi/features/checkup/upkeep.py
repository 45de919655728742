"""Pending updates, a pending reboot, and the clock."""

from collections.abc import Iterator

from houdi.features.checkup.looking import CannotTell, Seen
from houdi.features.checkup.report import Verdict

_STALE_DAYS = 14
"""Package lists older than this cannot say that nothing is pending."""

UPDATES = rf"""
if has apt-get; then
  lists=(/var/lib/apt/lists/*Release)
  [ -e "${{lists[0]}}" ] || cannot "apt no tiene listas de paquetes; se bajan con sudo apt update"
  [ -n "$(find /var/lib/apt/lists -maxdepth 1 -ctime -{_STALE_DAYS})" ] || echo "stale apt"
  must apt-get -s -o Debug::NoLocking=1 -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= dist-upgrade |
    awk '/^Inst [^ ]+ \[/ {{ all++; urgent += tolower($0) ~ /-security/ }} /^houdi-/
      END {{ print "pending", all + 0; print "security", urgent + 0 }}'
elif has dnf; then
  listed=$(dnf -q -C --setopt=logdir="${{TMPDIR:-/tmp}}" check-update 2>&1)
  case $? in 0 | 100) ;; *) cannot "$(grep -m1 . <<<"$listed")" ;; esac
  echo "pending $(grep -cE '^[^ ]+\.[^ ]+ +[0-9]' <<<"$listed")"
else
  cannot "solo sé consultar apt y dnf"
fi
"""
REBOOT = r"""
booted=$(awk '$1 == "btime" { print $2 }' /proc/stat)
[ -n "$booted" ] || cannot "no pude leer cuándo arrancó el equipo"
if [ -e /run/reboot-required ]; then
  echo "reboot asked"
elif [ -n "$(find /boot -maxdepth 1 -type f -name 'vmlinuz*' -newerct "@$booted" 2>/dev/null)" ]; then
  echo "reboot kernel"
else
  echo "reboot no"
fi
"""
CLOCK = r"""
if has chronyc && tracking=$(chronyc -n tracking 2>/dev/null); then
  [[ $tracking = *'Not synchronised'* ]] && echo "synchronized no" || echo "synchronized yes"
  awk '/^System time/ { print "offset", $4 }' <<<"$tracking"
elif answer=$(timedatectl show -p NTPSynchronized --value 2>/dev/null); then
  echo "synchronized $answer"
else
  cannot "no responden ni timedatectl ni chronyc"
fi
"""
_OFF_SECONDS = 5


def judge_updates(seen: Seen) -> Iterator[Verdict]:
    pending, urgent = int(seen.value("pending")), sum(map(int, seen.values("security")))
    stale = f"las listas de paquetes tienen más de {_STALE_DAYS} días; se renuevan con sudo apt update"
    if pending:
        text = f"{pending} pendiente{'s' * (pending > 1)}" + (f", {urgent} de seguridad" if urgent else "")
        yield "warning", f"{text}." + (f" Pueden ser más: {stale}." if seen.values("stale") else "")
    elif seen.values("stale"):
        raise CannotTell(stale)
    else:
        yield "ok", "no hay pendientes."


def judge_reboot(seen: Seen) -> Iterator[Verdict]:
    reasons = {"asked": "lo pide una actualización", "kernel": "se instaló un kernel después del arranque"}
    reason = reasons.get(seen.value("reboot"))
    yield ("warning", f"está pendiente: {reason}.") if reason else ("ok", "no hace falta.")


def judge_clock(seen: Seen) -> Iterator[Verdict]:
    offset = max(map(float, seen.values("offset")), default=0)
    if seen.value("synchronized") != "yes":
        yield "warning", "no está sincronizado con ningún servidor de hora (NTP)."
    elif offset >= _OFF_SECONDS:
        yield "warning", f"está desfasado {round(offset)} s."
    else:
        yield "ok", "sincronizado."
