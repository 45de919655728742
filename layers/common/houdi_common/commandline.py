"""Command lines, parsed by POSIX quoting rules into what the runner can wire with no shell.

Supported: `|`, `&&`, `||`, `;`, `<`, `>`, `>>`, `2>`, `2>&1`, `&>`, globs, `~` and `cd`. Whatever else a shell would
expand is refused rather than passed on literally, so that a line never means less than its author thought.
The brain and the runner both parse with this module, so the preview and the execution cannot disagree.
"""

import glob
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from houdi_common.limits import host as limits


class Unsupported(Exception):
    """Its text, in Spanish, says what is wrong with the command and what to write instead."""


class NeedsBash(Unsupported):
    """Nothing is wrong with it, for a profile that has a shell and every program."""


@dataclass(frozen=True)
class Word:
    text: str
    pattern: str | None = None
    """Its glob, with the quoted parts escaped, if it has unquoted wildcards."""
    from_home: bool = False
    """It starts with an unquoted `~`."""


@dataclass(frozen=True)
class Redirection:
    stream: int
    mode: str
    """`<`, `>`, `>>`, or `>&` to join the stream that `target` numbers."""
    target: Word


@dataclass
class Program:
    words: list[Word] = field(default_factory=list)
    redirections: list[Redirection] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.words[0].text

    @property
    def writes_files(self) -> bool:
        return any(r.mode in (">", ">>") and r.target.text != "/dev/null" for r in self.redirections)


@dataclass
class Pipeline:
    after: str
    """How it follows the one before: `;`, `&&` or `||`."""
    programs: list[Program]


@dataclass(frozen=True)
class CommandLine:
    text: str
    pipelines: list[Pipeline]

    @property
    def programs(self) -> list[Program]:
        return [program for pipeline in self.pipelines for program in pipeline.programs]


_OPERATOR = re.compile(r"&&|\|\||[012]?>&[12](?![^\s|&;])|&>>?|[12]?>>|<<|[012]?[<>]|[|;&()\n]")
_PIECE = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\ \t\n'"\\|&;<>()]+)""", re.DOTALL)
_BLANK = re.compile(r"(?:[ \t]|\\\n)+|#[^\n]*")
_EXPANSION = re.compile(r"\$[\w{(?$@*#!]|`")
_BRACES = re.compile(r"\{[^{},]*(,|\.\.)[^{}]*\}")
_KEYWORDS = frozenset({"for", "while", "until", "if", "case", "function", "select", "{", "[[", "!"})
_BUILTINS = frozenset({"export", "source", ".", "alias", "set", "unset", "eval", "exec"})
_NO_EXPANSION = (
    "No hay shell: no se expanden variables ($X) ni sustituciones ($(…), `…`). "
    "Escribe el valor, u obtenlo antes con otro comando; un $ literal va entre comillas simples."
)
_REFUSED_OPERATORS = {
    "&": "No se admite «&»: los comandos no quedan en segundo plano. Ejecútalo normalmente, aunque tarde.",
    "<<": "No se admite «<<». Para escribir un archivo usa printf '…' > archivo.",
    "(": "No se admiten paréntesis sin comillas. Escápalos, como \\( y \\), o separa los comandos.",
}


def parse_plan(commands: list[str]) -> list[CommandLine]:
    check_size(commands)
    return [parse(command) for command in commands]


def check_size(commands: list[str]) -> None:
    """Of command lines or of scripts."""
    if not 0 < len(commands) <= limits.PLAN_COMMANDS:
        raise Unsupported(f"Un plan lleva entre 1 y {limits.PLAN_COMMANDS} comandos.")
    if sum(map(len, commands)) > limits.PLAN_CHARS:
        raise Unsupported(f"El plan es demasiado largo: admite hasta {limits.PLAN_CHARS} caracteres.")
    if any("\0" in command for command in commands):
        raise Unsupported("El comando contiene un carácter nulo.")


def parse(text: str) -> CommandLine:
    if len(text) > limits.COMMAND_CHARS:
        raise Unsupported(f"El comando es demasiado largo: admite hasta {limits.COMMAND_CHARS} caracteres.")
    if "\0" in text:
        raise Unsupported("El comando contiene un carácter nulo.")
    pipelines = [Pipeline(";", [Program()])]
    tokens = _tokens(text)
    for token in tokens:
        program = pipelines[-1].programs[-1]
        if isinstance(token, Word):
            program.words.append(token)
        elif "<" in token or ">" in token:
            program.redirections += _redirections(token, tokens)
        elif token == "\n" and program == Program():
            continue
        elif token == "|":
            pipelines[-1].programs.append(Program())
        else:
            pipelines.append(Pipeline(";" if token == "\n" else token, [Program()]))
    if len(pipelines) > 1 and pipelines[-1] == Pipeline(";", [Program()]):
        pipelines.pop()
    line = CommandLine(text, pipelines)
    _check(line)
    return line


def _check(line: CommandLine) -> None:
    if len(line.programs) > limits.COMMAND_PROGRAMS:
        raise Unsupported(f"Una línea une hasta {limits.COMMAND_PROGRAMS} programas.")
    for program in line.programs:
        if not program.words or not program.name:
            raise Unsupported("Falta un programa: el comando está vacío o le sobra un operador (|, &&, ;).")
        if program.name in _KEYWORDS | _BUILTINS:
            raise NeedsBash(f"«{program.name}» es del shell, y no hay shell. Usa programas, como find o xargs.")
        if re.match(r"\w+=", program.name):
            raise NeedsBash(f"No se admite asignar variables («{program.name}»). Usa las opciones del programa.")
    if any(len(p.programs) > 1 and program.name == "cd" for p in line.pipelines for program in p.programs):
        raise Unsupported("«cd» no puede ir en una tubería. Usa cd carpeta && comando.")


def _redirections(operator: str, tokens: Iterator[Word | str]) -> list[Redirection]:
    if ">&" in operator:
        return [Redirection(int(operator[:-3] or 1), ">&", Word(operator[-1]))]
    target = next(tokens, None)
    if not isinstance(target, Word):
        raise Unsupported(f"Falta el archivo después de «{operator}».")
    mode = operator.lstrip("012&")
    if operator[0] == "&":
        return [Redirection(1, mode, target), Redirection(2, ">&", Word("1"))]
    return [Redirection(int(operator[0]) if operator[0].isdigit() else int(mode != "<"), mode, target)]


def _tokens(text: str) -> Iterator[Word | str]:
    position = 0
    while position < len(text):
        if blank := _BLANK.match(text, position):
            position = blank.end()
        elif operator := _OPERATOR.match(text, position):
            if refusal := _REFUSED_OPERATORS.get(operator[0].replace(")", "(")):
                raise NeedsBash(refusal)
            position = operator.end()
            yield operator[0]
        else:
            word, position = _word(text, position)
            yield word


def _word(text: str, start: int) -> tuple[Word, int]:
    position, literal, pattern, bare = start, "", "", ""
    while piece := _PIECE.match(text, position):
        single, double, escaped, plain = piece.groups()
        position = piece.end()
        if plain is not None:
            if _EXPANSION.search(plain) or (plain.endswith("$") and text[position : position + 1] in ("(", "'")):
                raise NeedsBash(_NO_EXPANSION)
            literal, pattern, bare = literal + plain, pattern + plain.replace("[^", "[!"), bare + plain
            continue
        if double is not None:
            if _EXPANSION.search(re.sub(r"(?s)\\.", " ", double)):
                raise NeedsBash(_NO_EXPANSION)
            quoted = re.sub(r'\\([$`"\\])|\\\n', lambda match: match[1] or "", double)
        else:
            quoted = single if single is not None else escaped.strip("\n")
        literal, pattern, bare = literal + quoted, pattern + glob.escape(quoted), bare + "_"
    if text[position : position + 1] in ("'", '"', "\\"):
        raise Unsupported("Hay unas comillas sin cerrar, o una barra invertida al final.")
    if re.search(r"\[.*\[:\w+:\]", bare):
        raise NeedsBash("Los comodines no admiten clases como [:digit:]. Usa un rango, como [0-9], o comillas.")
    if _BRACES.search(bare):
        raise NeedsBash("No se expanden las llaves, como {a,b}. Escribe cada nombre, o ponlas entre comillas.")
    return Word(
        literal, pattern if re.search(r"[*?]|\[.+\]", bare) else None, bool(re.match(r"~(/|$)", bare))
    ), position
