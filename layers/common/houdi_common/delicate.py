"""The changes that can lock an owner out, or keep a machine from starting. They are known by sight, so not all are."""

import re

_FILES = {
    "ssh": r"/etc/(?:ssh\b|default/ssh|hosts\.(?:allow|deny))|/\.ssh\b|authorized_keys|/sshd?\.(?:service|socket)",
    "el firewall": r"/etc/(?:nftables|iptables|ufw|firewalld|default/ufw|sysconfig/(?:ip6?|nf)tables)",
    "la red": r"/etc/(?:network\b|netplan|systemd/network\b|NetworkManager|sysconfig/network|resolv\.conf|dhcpcd)",
    "sudo": r"/etc/(?:sudoers|sudo\.conf|pam\.d)",
    "fstab": r"/etc/(?:fstab|crypttab)",
}
_UNITS = {
    "ssh": r"sshd?|dropbear",
    "el firewall": r"nftables|ip6?tables|ufw|firewalld|netfilter-persistent",
    "la red": r"networking|network|systemd-networkd|NetworkManager|dhcpcd",
}
_REST = r"[^\n;|&]*"
_ACTS = r"(?:(?:try-|reload-or-)?restart|(?:force-)?reload|start|stop|enable|disable|mask|kill)"
_STATE = {
    "el firewall": rf"\bip6?tables(?:-legacy|-nft)?\b{_REST}\s"
    r"(?:-[ADIRFXPNE]\b|--(?:append|delete|insert|flush|policy))|"
    rf"\bip6?tables-restore|\bnft\b(?!{_REST}\s(?:list|-c)\s){_REST}\s(?:add|insert|delete|flush|replace|create|-f)\b|"
    r"\bnft\s+[\"'](?:add|insert|delete|flush|replace|create)\b|"
    r"\bufw\s+(?:--force\s+)?(?:allow|deny|reject|limit|delete|insert|default|enable|disable|reset|route)\b|"
    rf"\bfirewall-cmd\b{_REST}\s--(?:add|remove|set|panic-on)",
    "la red": rf"\bip\s+(?:-\w+\s+)*(?:a|l|r)\w*\s+(?:add|del\w*|set|flush|change|replace)\b|\bif(?:down|up)\s|"
    rf"\bifconfig\s+\S+\s+\S|\bnmcli\b{_REST}\s(?:mod\w*|add|del\w*|up|down|off|disconnect)\b",
    "sudo": rf"\b(?:gpasswd|deluser|usermod)\b{_REST}\b(?:sudo|wheel)\b",
}
"""Commands whose effect is in no file that a change copies."""
_APPLIES = {
    "el firewall": r"\bufw\s+reload|\bfirewall-cmd\s+--reload",
    "la red": r"\bnetplan\s+apply|\bnetworkctl\s+re",
}
_WRITES = (
    r">(?!&|\s*/dev/null)|\b(?:tee|cp|mv|rm|ln|install|truncate|chmod|chown|chattr|patch|dd)\s|"
    r"\b(?:sed|perl)\s.*-\w*i"
)


def of_file(path: str) -> str | None:
    """In Spanish, what it belongs to."""
    return _first(_FILES, path)


def of_command(script: str) -> str | None:
    units = {
        area: rf"\bsystemctl\b{_REST}\s{_ACTS}\s(?:{_REST}\s)?(?:{names})(?:\.\w+)?(?![\w@-])|"
        rf"\bservice\s+(?:{names})\s+{_ACTS}"
        for area, names in _UNITS.items()
    }
    written = "\n".join(line for line in script.splitlines() if re.search(_WRITES, line))
    return _first(_STATE, script) or _first(_APPLIES, script) or _first(units, script) or of_file(written)


def _first(patterns: dict[str, str], text: str) -> str | None:
    return next((area for area, pattern in patterns.items() if re.search(pattern, text)), None)
