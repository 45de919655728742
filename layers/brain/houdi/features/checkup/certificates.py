"""The certificates that the host's servers are set up with, and those that they really serve."""

from collections.abc import Iterator
from datetime import UTC, datetime

from houdi.base.markdown import code
from houdi.features.checkup.looking import Seen
from houdi.features.checkup.report import Verdict, some

_DAYS_LEFT, _SHARE_LEFT = 14, 0.25
"""It warns below both, because some certificates last only six days."""

SCRIPT = r"""
has openssl || cannot "falta el programa openssl"
date '+now %s'
tell() {
  local dates
  dates=$(openssl x509 -noout -startdate -enddate 2>/dev/null) || { echo "unread $1"; return; }
  echo "certificate $(cut -d= -f2 <<<"$dates" | date -f - +%s | xargs) $1"
}
{
  grep -RhsE '^[^#]*(ssl_certificate|SSLCertificateFile)\s' /etc/nginx/{nginx.conf,conf.d/*.conf,sites-enabled} \
    /etc/apache2/{sites,conf}-enabled /etc/httpd/conf{,.d}/*.conf |
    sed -nE 's/.*(ssl_certificate|SSLCertificateFile)\s+["'\'']?([^"'\'';[:space:]$]+)(["'\'';[:space:]].*)?$/\2/p' |
    sed -E 's|^[^/]|/etc/nginx/&|'
  ls -d /etc/letsencrypt/live/*/fullchain.pem 2>/dev/null
} | sort -u | head -n 100 | while read -r file; do cat -- "$file" 2>/dev/null | tell "$file"; done
[ -d /etc/letsencrypt/live ] && ! ls /etc/letsencrypt/live >/dev/null 2>&1 && echo "unread /etc/letsencrypt/live"
ss -Hltn 2>/dev/null | awk '$4 ~ /:(443|465|993|995|8443)$/ { print $4 }' |
  sed -E 's/^(\*|0\.0\.0\.0):/127.0.0.1:/; s/^\[::\]:/[::1]:/' | sort | awk -F: '!told[$NF]++' |
  while read -r address; do
    timeout --foreground 10 openssl s_client -connect "$address" </dev/null 2>/dev/null | tell "puerto ${address##*:}"
  done
"""


def judge(seen: Seen) -> Iterator[Verdict]:
    now = int(seen.value("now"))
    places: dict[tuple[int, int], list[str]] = {}
    for since, until, place in seen.rows("certificate", 3):
        places.setdefault((int(until), int(since)), []).append(place)
    fine = []
    for (end, start), where in sorted(places.items()):
        name, day = some([_name(place) for place in where]), f"{datetime.fromtimestamp(end, UTC):%d/%m/%Y}"
        if end <= now:
            yield "failure", f"venció el {day} el certificado {name}."
        elif end - now < min(_DAYS_LEFT * 86_400, _SHARE_LEFT * (end - start)):
            yield "warning", f"vence {_within(end - now)}, el {day}, el certificado {name}."
        else:
            fine.append(f"{_within(end - now)} el {name}")
    if unread := seen.values("unread"):
        yield "unknown", f"no pude leer el certificado {some([_name(place) for place in unread])}."
    if fine:
        yield "ok", f"{len(fine)} vigente{'s' * (len(fine) > 1)}; primero vence {fine[0]}."
    elif not places and not unread:
        yield "ok", "no hay en nginx, Apache ni Let's Encrypt, ni en los puertos habituales de TLS."


def _name(place: str) -> str:
    return f"de {code(place)}" if place.startswith("/") else f"del {place}"


def _within(seconds: float) -> str:
    days = int(seconds // 86_400)
    return f"en {days} día{'s' * (days > 1)}" if days else "en menos de un día"
