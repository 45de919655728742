"""Rich Text Format, through striprtf."""

import re

from striprtf.striprtf import rtf_to_text

from houdi_common.notation import Mark, ends, row
from houdi_runner.documents.parts import Part, Reading

_TOKEN = re.compile(r"\\[\\{}]|\{(?:\\\*)?\s*\\(footnote|annotation|shptxt|header[lrf]?|footer[lrf]?)(?![a-z]) ?|[{}]")
_LABELS = {"footnote": "nota", "annotation": "comentario", "shptxt": "cuadro", "header": "encabezado", "footer": "pie"}
_CODE_PAGES = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}
_SWITCHES = {
    **dict.fromkeys(("strike", "striked"), Mark.STRUCK),
    "deleted": Mark.DELETED,
    "revised": Mark.INSERTED,
    "v": Mark.HIDDEN,
    **dict.fromkeys(("super", "up"), Mark.RAISED),
    **dict.fromkeys(("sub", "dn"), Mark.LOWERED),
}
_RESETS = {"plain": set(Mark), "nosupersub": {Mark.RAISED, Mark.LOWERED}}
_FORMATTING = re.compile(
    rf"\\[\\{{}}]|[{{}}]|\\({'|'.join([*_SWITCHES, *_RESETS])}|par|line|cell|row|trowd|clvmrg|cellx)(?![a-z])(-?\d*) ?"
)
_LINK = re.compile(r'HYPERLINK\s+"(https?://[^"\s]{1,300})"')
_CELL_END = "\ufde0"
"""striprtf's own is a bar, which a cell's text can have too."""


def read(data: bytes) -> Reading:
    # Bytes past ASCII are in the document's code page, which striprtf applies only to their escaped form.
    source = re.sub(rb"[\x80-\xff]", lambda byte: rb"\'%02x" % byte[0][0], data).decode("ascii")
    system = re.match(r"\{\\rtf1?\\(mac|pca?)\b", source)
    encoding = _CODE_PAGES[system[1]] if system else "cp1252"
    text = rtf_to_text(_with_marks(_with_asides(source)), encoding, errors="replace")  # type: ignore[no-untyped-call]
    lines = (row(line.split(_CELL_END)) if _CELL_END in line else line + "\n" for line in text.split("\n"))
    links = (f"[enlace] {address}\n" for address in dict.fromkeys(_LINK.findall(source)) if address not in text)
    return "", [Part("".join([*lines, *links]))]


def _with_marks(source: str) -> str:
    """striprtf drops all formatting, so what matters of it is written into the text."""
    groups: list[set[Mark]] = [set()]
    merged, cell = [False], 0

    def rewritten(token: re.Match[str]) -> str:
        nonlocal merged, cell
        word, before, text = token[1], groups[-1], token[0]
        if text == "{":
            groups.append(before)
        elif text == "}" and len(groups) > 1:
            groups.pop()
        elif word in _SWITCHES:
            is_off = token[2] in (("0", "1", "2", "3", "4") if word in ("up", "dn") else ("0",))  # Half points.
            groups[-1] = before - {_SWITCHES[word]} if is_off else before | {_SWITCHES[word]}
        elif word in _RESETS:
            groups[-1] = before - _RESETS[word]
        elif word in ("trowd", "clvmrg", "cellx"):
            merged = {"trowd": [False], "clvmrg": [*merged[:-1], True], "cellx": [*merged, False]}[word]
        elif word == "cell":
            text, cell = "[celda combinada]" * any(merged[cell : cell + 1]) + _CELL_END, cell + 1
        elif word == "row":
            cell = 0
        if groups[-1] == before and word not in ("par", "line", "cell", "row"):
            return text
        return ends(before)[1] + text + ends(groups[-1])[0]

    return _FORMATTING.sub(rewritten, source)


def _with_asides(source: str) -> str:
    """striprtf drops notes, text boxes and headers, so they are repeated at the end as ordinary paragraphs."""
    groups: list[tuple[str | None, int]] = []
    asides: list[str] = []
    for token in _TOKEN.finditer(source):
        if token[0].startswith("{"):
            groups.append((token[1], token.end()))
        elif token[0] == "}" and groups:
            kind, start = groups.pop()
            if kind:
                label = _LABELS.get(kind) or _LABELS[kind[:-1]]
                asides.append(rf"\par [{label}] {{{source[start : token.start()]}}}")
            if not groups:
                return source[: token.start()] + "".join(dict.fromkeys(asides)) + "}"
    return source
