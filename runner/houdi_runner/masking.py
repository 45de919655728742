"""Hiding the passwords and keys in text that is about to leave the host.

It catches accidents, such as a config read whole. It is no boundary: a script can re-encode whatever it may read.
Lines keep their number, so that masked text can be compared and quoted by line.
"""

import re

from houdi_common.limits.host import MASK

_NAME_ENDING = (
    r"pass(?:word|wd|phrase)|(?:db|pg|smtp|admin|root)pass|(?<![a-z])(?:pass|pwd|psk|salt|auth)|secret|token|"
    r"credentials?|clave|contrase[nñ]a|(?:[_.-]|api|access|secret|private|preshared|master|auth)key(?:_base|-data)?"
)
_ASSIGNMENT = re.compile(
    rf"""(?i)(?:{_NAME_ENDING})\d*(?:\\?["'])?\]?[ \t]*(?P<sign>=>|:=|=|:|(?<=["']),(?=[ \t]*["']))[ \t]*"""
    r"""(?:"(?P<double>(?:[^"\\\n]|\\.){1,4000})"|'(?P<single>[^'\n]{1,4000})'|(?P<bare>[^\s"'][^\s"]*))"""
)
_NAME_BEFORE = re.compile(r"[\w.-]*\Z")
_STARTS_ITS_LINE = re.compile(r"(?:\S*?[:-]\d+[:-]|\S+:|\d+[:-]|[ \t]*\d+\t)?[ \t#;+-]*(?:export )?")
"""What may stand before a config's line: the prefixes of `grep -n`, `cat -n` and a diff."""
_REST_OF_LINE = re.compile(r"[^\r\n]*?(?=[ \t]+#|[ \t\r]*$)", re.MULTILINE)
_NO_SECRET = re.compile(
    r"(?i)(?:yes|no|on|off|true|false|null|none|nil|files|compat|required|requisite|sufficient|optional|include|"
    r"substack|\[\w+=.*|[{\[|>=*-]+|\$\{[\w:?-]+\}|(?-i:\$[A-Z_]+)|/(?:etc|run|var|home|srv|opt|usr|root|tmp)(?:/\S*)?)[,;)]*"
)
_NO_SECRET_NAME = re.compile(r"(?i)nopasswd|(?:proxy|fastcgi|uwsgi|grpc)_pass|.*(?:public|primary|foreign|cache)_key")
_SHAPES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"://[^\s/:@]{0,200}:(?P<secret>[^\s/]{1,500})@",
        r"(?i:authorization[\"']?[:= ]+[\"']?(?:bearer|basic|token) |bearer (?=\S{20}))(?P<secret>[\w.~+/=-]{6,})",
        r"--(?:password|passwd|pass|token|secret|api-key|requirepass)[ \t]+(?P<secret>[^\s-]\S*)",
        r"(?:mysql|mariadb)[\w-]{0,10} [^\n|;]{0,200}?(?<= )-p(?P<secret>\S+)",
        r"(?:^|(?<=[:+-]))[ \t]*(?:requirepass|masterauth|password|auth_pass|wpa-psk|bindpw|rootpw)[ \t]+"
        r"(?P<secret>[^\s=:]\S*)[ \t\r]*$",
        r"curl [^\n|;]{0,300}?(?<= )(?:-u|--user) [\"']?[^\s:]+:(?P<secret>[^\s\"']+)",
        r"sshpass -p ?[\"']?(?P<secret>[^\s\"']+)",
        r"name: \w*(?:PASSWORD|SECRET|TOKEN|_KEY)\r?\n\S*[ \t]+value: [\"']?(?P<secret>[^\s\"']+)",
        r"<(?i:password|secret|token|apikey)>(?P<secret>[^<\n]+)</",
        r"(?i:identified by|with password) '(?P<secret>[^'\n]+)'",
        r"(?P<secret>\$(?:[156y]|2[aby]|apr1|argon2id?)\$[\w./$=,+]{20,})",
        r"hooks\.slack\.com/services/(?P<secret>[\w/]{20,})",
        r"(?<![\w-])(?P<secret>A[KS]IA[0-9A-Z]{16}|(?:sk|xox[abprs]|xapp|glpat|GOCSPX)-[\w-]{16,}|"
        r"(?:gh[oprsu]|github_pat|[rs]k_live|npm|hf|dop_v1)_\w{20,}|AIza[\w-]{35}|AQ\.[\w-]{40,}|"
        r"EAA[A-Za-z0-9]{40,}|"
        r"SG\.[\w-]{20,}\.[\w-]{20,}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+)",
        r"\d{8}:(?P<secret>AA[\w-]{30,})",
    )
]
_PRIVATE_KEY = re.compile(r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)(.*?)(?=-----END |\Z)")
_KEY_LINE = re.compile(r"(?m)[A-Za-z0-9+/=]{16,}(?=\\n|\r?$| [A-Za-z0-9+/=-])|^[A-Za-z0-9+/=]+(?=\r?\n\Z)")


def mask(text: str) -> str:
    text = _PRIVATE_KEY.sub(lambda key: key[1] + _KEY_LINE.sub(MASK, key[2]), text)
    pieces, done = [], 0
    for start, end in sorted(_spans(text)):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def secrets_in(text: str) -> set[str]:
    return {text[start:end] for start, end in _spans(text)}


def _spans(text: str) -> list[tuple[int, int]]:
    spans = [found.span("secret") for shape in _SHAPES for found in shape.finditer(text)]
    place = 0
    while found := _ASSIGNMENT.search(text, place):
        span = _assigned(text, found)
        spans += [span] if span else []
        place = span[1] if span else found.end("sign")
    return [(start, end) for start, end in spans if not _NO_SECRET.fullmatch(text, start, end)]


def _assigned(text: str, found: re.Match[str]) -> tuple[int, int] | None:
    before = text[max(found.start() - 300, 0) : found.start()].rpartition("\n")[2]
    lead = _NAME_BEFORE.sub("", before, count=1)
    name = text[found.start() - len(before) + len(lead) : found.start("sign")].strip(" \t\"'-")
    names_a_file = found["sign"] == ":" and lead.endswith("/")
    is_listed = found["sign"] == "," and not re.search(r"\(\s*[\"']\Z", lead)
    if names_a_file or is_listed or _NO_SECRET_NAME.fullmatch(name):
        return None
    start, end = found.span(found.lastgroup or 0)
    if _NO_SECRET.fullmatch(text, start, end):
        return None
    if found["bare"] and _STARTS_ITS_LINE.fullmatch(lead) and (rest := _REST_OF_LINE.match(text, start)):
        return rest.span()
    return start, end
