"""Probes that send packets, and those that list the network's own state."""

import os
import re
from functools import partial

from houdi_runner.sandbox.probes.addresses import HOST, check_host, check_url, is_own, split_url
from houdi_runner.sandbox.probes.options import Ask, Caller, Command, Denied, Parsed, matching, parse

_CURL_FLAGS = (
    "-s --silent -S --show-error -f --fail --fail-with-body -i --include -I --head -v --verbose -k --insecure -L "
    "--location -4 -6 -g --globoff -N --no-buffer --compressed --http1.0 --http1.1 --http2 --no-progress-meter "
    "--retry-connrefused --retry-all-errors -V --version"
)
_CURL_VALUES = {
    "-o --output": "/dev/null|-",
    "-D --dump-header": "-",
    "-X --request": "GET|HEAD",
    "-m --max-time --connect-timeout --retry --retry-delay --max-redirs": r"[\d.]+",
    "-w --write-out": r"(?s)(?!@)(?:[^%]|%\{\w+\}|%%)*",
    "-H --header": r"[\w-]+:[ -~]*",
    "-A --user-agent": r"[ -~]*",
    "--resolve": rf"(?:{HOST}):\d+:(?:[\d.]+|\[[0-9a-f:]+\])",
    "--noproxy": r"[\w*.,]+",
}
_CARRY_DATA = ("-H", "--header", "-A", "--user-agent")
_REDIRECTS = 5
_RECORDS = r"(?i:A|AAAA|ANY|CAA|CNAME|MX|NS|PTR|SOA|SRV|TXT|IN)"
_IP_OBJECTS = {"address": 1, "route": 1, "link": 1, "neighbour": 1, "neighbor": 1, "rule": 2}
"""And the fewest letters that mean each."""


def curl(words: list[str], caller: Caller) -> Command:
    parsed = parse(words, _CURL_FLAGS, " ".join(_CURL_VALUES), ".+")
    for names, pattern in _CURL_VALUES.items():
        for value in parsed.values(*names.split()):
            matching(value, pattern)
    for value in parsed.values("--resolve"):
        _check_pinned(value, caller)
    for url in parsed.operands:
        _check_request(url, parsed, caller)
    options = ["-q", "-g", "--noproxy", "*", "--proto", "=http,https"]
    options += parsed.without("-L", "--location", "--noproxy").option_words
    options += [] if parsed.has("-s", "--silent") else ["-sS"]
    follow = partial(_after_redirects, options, parsed, caller) if parsed.has("-L", "--location") else None
    return Command([*options, *map(_with_scheme, parsed.operands)], under_file_rules=True, settle=follow)


def _with_scheme(url: str) -> str:
    """Without one, curl guesses it from the name."""
    return url if split_url(url)["scheme"] else f"http://{url}"


def _check_pinned(resolve: str, caller: Caller) -> None:
    address = resolve.split(":", 2)[2]
    if not is_own(address):
        raise Denied("sin aprobación, --resolve solo puede apuntar a este equipo")
    check_host(address, caller)


def _check_request(url: str, parsed: Parsed, caller: Caller) -> None:
    found = split_url(url)
    port = found["port"] or ("443" if found["scheme"] == "https" else "80")
    if any(value.startswith(f"{found['host']}:{port}:") for value in parsed.values("--resolve")):
        return
    check_url(url, caller)
    if parsed.has(*_CARRY_DATA) and not (caller.local and is_own(found["host"])):
        raise Denied("sin aprobación, las cabeceras propias solo van a este equipo")


def _after_redirects(options: list[str], parsed: Parsed, caller: Caller, ask: Ask) -> list[str]:
    """curl would follow one anywhere. Here each must stay on its site, or be allowed by itself."""
    kept = Parsed([option for option in parsed.options if option[0] in ("-k", "--insecure", "--resolve", *_CARRY_DATA)])
    asking = [*options[:6], *kept.words, "-s", "-m", "10", "-o", os.devnull, "-w", "%{redirect_url}"]
    urls = list(map(_with_scheme, parsed.operands))
    for place in range(len(urls)):
        for _ in range(_REDIRECTS):
            if not (target := ask([*asking, urls[place]])):
                break
            here, there = (split_url(url)["host"].removeprefix("www.") for url in (urls[place], target))
            if here != there or is_own(here) or parsed.has("--resolve"):
                _check_request(target, parsed, caller)
            urls[place] = target
    return [*options, *urls]


def openssl(words: list[str], caller: Caller) -> Command:
    """Only `s_client` gets here. Its input is closed, so it sends nothing but the handshake."""
    flags = "-showcerts -brief -status -4 -6 -tls1_2 -tls1_3 -noservername -verify_return_error -no_ign_eof"
    parsed = parse(words[1:], flags, "-connect -servername -starttls -verify_hostname", rf"(?:{HOST}):\d+")
    targets = [*parsed.values("-connect"), *parsed.operands]
    if words[:1] != ["s_client"] or len(targets) != 1:
        raise Denied("indica un solo destino, con s_client -connect EQUIPO:PUERTO")
    host = split_url(matching(targets[0], rf"(?:{HOST})(?::\d+)?"))["host"]
    check_host(host, caller)
    for name in parsed.values("-servername"):
        if not is_own(host):
            check_host(name, caller)
    return Command(["s_client", *parsed.words], under_file_rules=True)


def dig(words: list[str], caller: Caller) -> Command:
    parsed = parse(words, "-4 -6", "-t -x -p", ".+")
    shaping = r"\+(?:no)?(?:short|all|answer|authority|additional|comments|stats|cmd|question|tcp|dnssec|multiline)"
    for word in parsed.operands:
        if not re.fullmatch(rf"{_RECORDS}|{shaping}|\+(?:time|timeout|tries|retry)=\d+", word):
            check_host(matching(word.removeprefix("@"), HOST), caller)
    for address in parsed.values("-x"):
        check_host(address, caller)
    for kind in parsed.values("-t"):
        matching(kind, _RECORDS)
    return Command(["-r", *parsed.words], under_file_rules=True)


def lookup(words: list[str], caller: Caller) -> Command:
    """`host` and `nslookup`."""
    parsed = parse(words, operand=HOST)
    for name in parsed.operands or [""]:
        check_host(name, caller)
    return Command(parsed.operands, under_file_rules=True)


def getent(words: list[str], caller: Caller) -> Command:
    database, *names = words or [""]
    return Command([matching(database, "hosts|ahosts(?:v[46])?"), *lookup(names, caller).arguments])


def ping(words: list[str], caller: Caller) -> Command:
    parsed = parse(words, "-4 -6 -n -q -D -O", "-c -W -w", rf"{HOST}|[0-9a-f:]+")
    if len(parsed.operands) != 1:
        raise Denied("indica un solo destino")
    check_host(parsed.operands[0], caller)
    return Command([*([] if parsed.has("-c") else ["-c", "4"]), *parsed.words])


def netcat(words: list[str], caller: Caller) -> Command:
    parsed = parse(words, "-z -v -n -4 -6", "-w", HOST)
    if not parsed.has("-z") or len(parsed.operands) != 2:
        raise Denied("sin aprobación solo se admite «nc -z EQUIPO PUERTO»")
    check_host(parsed.operands[0], caller)
    matching(parsed.operands[1], r"\d+")
    return Command(parsed.words, under_file_rules=True)


def database_ping(flags: str, port: str, verbs: str, words: list[str], caller: Caller) -> Command:
    parsed = parse(words, flags, f"-h --host {port} --port", verbs)
    if len(parsed.operands) != bool(verbs):
        raise Denied("sin aprobación solo se admite su ping")
    for host in parsed.values("-h", "--host"):
        check_host(matching(host, HOST), caller)
    return Command(parsed.words)


def ip(words: list[str], caller: Caller) -> Command:
    """It reads any beginning of a word as the word, and `ip l s` as `link set`. So the verb is always spelled out."""
    count = next((place for place, word in enumerate(words) if not word.startswith("-")), len(words))
    allowed = r"--?(?:4|6|br|brief|s|stats|d|details|j|json|p|pretty|o|oneline|c|color)"
    options = [matching(word, allowed) for word in words[:count]]
    given, verb, *rest = [*words[count:], "", ""][: max(len(words) - count, 2)]
    thing = next((name for name, least in _IP_OBJECTS.items() if len(given) >= least and name.startswith(given)), None)
    shows = verb in ("", "show", "sh", "list", "ls", "lst") or (verb == "s" and thing != "link")
    if thing is None or not (shows or (thing, verb) == ("route", "get")):
        raise Denied("sin aprobación solo se admite mostrar address, link, route, neighbour o rule")
    return Command([*options, thing, "show" if shows else "get", *(matching(word, r"\w[\w.:/@-]*") for word in rest)])


def iptables(words: list[str], caller: Caller) -> Command:
    flags = "-L --list -S --list-rules -n --numeric -v --verbose -x --exact --line-numbers -w"
    parsed = parse(words, flags, "-t --table", r"\w[\w-]*")
    listing = [name for name, _ in parsed.options if name in ("-L", "--list", "-S", "--list-rules")]
    if len(listing) != 1:
        raise Denied("sin aprobación solo se admiten -L y -S")
    return Command([*listing, *parsed.operands, *parsed.without(*listing).option_words])
