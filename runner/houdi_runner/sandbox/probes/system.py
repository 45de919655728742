"""Probes of systemd, the kernel, and other processes' descriptors."""

import re

from houdi_runner.sandbox.probes.options import Caller, Command, Denied, matching, parse, simple

UNIT = r"[\w@:.*\\][\w@:.*?\\\[\]-]*"
_systemctl = simple(
    "-a --all -l --full -q --quiet --failed --no-pager --no-legend --plain --value --user --system --reverse --after "
    "--before --recursive --show-types --no-ask-password --version",
    "-t --type --state -p -P --property -n --lines -o --output --timestamp --legend",
    verbs="status show cat is-active is-enabled is-failed is-system-running get-default list-units list-unit-files "
    "list-timers list-sockets list-dependencies list-jobs list-paths list-automounts",
    operand=UNIT,
)
_BOOT = r"[+-]?\d+|[0-9a-f]{32}|all"
_MAY_STAND_ALONE = {"-b": "--boot", "--boot": "--boot", "-n": "--lines", "--lines": "--lines"}
_JOURNAL_FLAGS = (
    "-a --all -e --pager-end -f --follow -k --dmesg -l --full --no-full -m --merge -q --quiet -r --reverse -x "
    "--catalog --no-pager --no-hostname --no-tail --utc --system --user --list-boots --disk-usage --version"
)
_JOURNAL_VALUED = (
    "-u --unit --user-unit -t --identifier -p --priority -S --since -U --until -g --grep -o --output --output-fields "
    "--facility -F --field -b --boot -n --lines"
)
_ADDRESS = r"(?:[\d.]+|\[[0-9a-f:]+\])"
_SOCKET_FILTER = (
    rf"(?:(?:state|exclude|[sd]port|src|dst|and|or|not|eq|ne|[gl][te]|all|listen(?:ing)?|established|connected|closed|"
    rf"closing|synchronized|(?:time|close)-wait|syn-(?:sent|recv)|fin-wait-[12]|[()=!<>|&]+|"
    rf"(?:{_ADDRESS}|\*)(?:/\d+)?(?::\d+)?|:\w+)(?=$|[ ()=!<>])| |[()=!<>])*+"
)
"""With no host names in it: looking one up would carry data out."""
_LSOF_PLACE = rf"[46]?(?i:tcp|udp)?(?:@{_ADDRESS})?(?::[\w,-]+)?"


def systemctl(words: list[str], caller: Caller) -> Command:
    command = _systemctl(words, caller)
    command.masked = bool({"show", "cat"} & {*command.arguments})
    return command


def service(words: list[str], caller: Caller) -> Command:
    if words[1:] != ["status"]:
        raise Denied("sin aprobación solo se admite «service NOMBRE status»")
    return Command([matching(words[0], r"\w[\w@.-]*"), "status"])


def journalctl(words: list[str], caller: Caller) -> Command:
    spelled = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        spelled.append(word)
        last = f"-{word[-1]}" if re.fullmatch(r"-[aeflkmqrx]*[bn]", word) else word
        if last in _MAY_STAND_ALONE and not re.fullmatch(_BOOT, following):
            spelled.append("0" if _MAY_STAND_ALONE[last] == "--boot" else "10")
    parsed = parse(spelled, _JOURNAL_FLAGS, _JOURNAL_VALUED, r"[A-Z_][A-Z0-9_]*=.*|\+")
    # These two take their value only when it is joined to them.
    joined = [f"{_MAY_STAND_ALONE[name]}={value}" for name, value in parsed.options if name in _MAY_STAND_ALONE]
    return Command([*joined, *parsed.without(*_MAY_STAND_ALONE).words], follows=parsed.has("-f", "--follow"))


def dmesg(words: list[str], caller: Caller) -> Command:
    parsed = parse(
        words,
        "-T --ctime -e --reltime -H --human -k --kernel -u --userspace -t --notime -x --decode -r --raw -P --nopager "
        "-w --follow --color=never",
        "-l --level -f --facility --since --until --time-format",
    )
    return Command(parsed.words, follows=parsed.has("-w", "--follow"))


def ss(words: list[str], caller: Caller) -> Command:
    flags = (
        "-a -l -t -u -x -w -n -p -e -m -i -o -s -4 -6 -H -O --all --listening --tcp --udp --unix --numeric "
        "--processes --extended --summary --no-header"
    )
    return Command(parse(words, flags, operand=_SOCKET_FILTER).words)


def lsof(words: list[str], caller: Caller) -> Command:
    """Its options follow no convention, so each is rebuilt as one word with its value."""
    built, left = [], list(words)
    while left:
        word = left.pop(0)
        if cluster := re.fullmatch(r"-([nPatlwRU]+)(.*)", word):
            built += [f"-{letter}" for letter in cluster[1]]
            left[:0] = [f"-{cluster[2]}"] if cluster[2] else []
        elif word in ("+D", "+d") and left:
            built += [word, _path(left.pop(0), caller)]
        elif word in ("-p", "-u", "-c", "-d", "-s") and left:
            left[0] = word + left[0]
        elif word == "-i" and left and re.fullmatch(_LSOF_PLACE, left[0]):
            built.append(word + left.pop(0))
        elif word.startswith(("-", "+")):
            allowed = rf"-i{_LSOF_PLACE}|-[pucd]\^?\w[\w,.^-]*|-s(?i:tcp|udp):[\w,^]+|\+L\d*|-F[a-zA-Z]*"
            built.append(matching(word, allowed))
        else:
            built.append(_path(word, caller))
    return Command(built)


def fuser(words: list[str], caller: Caller) -> Command:
    parsed = parse(words, "-v -m -u -a -s -4 -6", "-n", ".+")
    names = [word if re.fullmatch(r"\d+(?:/(?:tcp|udp))?", word) else _path(word, caller) for word in parsed.operands]
    if parsed.has("-n") and not ({*parsed.values("-n")} <= {"tcp", "udp"} and all(map(str.isdigit, names))):
        raise Denied("sin aprobación, -n solo admite tcp o udp, y un puerto")
    return Command([*parsed.option_words, *names])


def _path(word: str, caller: Caller) -> str:
    """With no comma, after which `fuser` would read a host's name."""
    return matching(word if word.startswith("/") else f"{caller.folder}/{word}", "[^,]+")


def chronyc(words: list[str], caller: Caller) -> Command:
    parsed = parse(words, "-n -N -c -v -a", operand="tracking|sources|sourcestats|activity")
    if len(parsed.operands) != 1:
        raise Denied("sin aprobación solo se admiten tracking, sources, sourcestats y activity")
    after = [word for word in ("-a", "-v") if parsed.has(word)]
    return Command([*parsed.without(*after).words, *after])
