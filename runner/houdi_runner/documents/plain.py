"""Files that are text already."""

import json
import re

from houdi_common.decoding import SPREADSHEET_PAGES, declared_in_markup, decode, without_holes
from houdi_common.limits import documents as limits
from houdi_runner.documents.parts import Part, Reading, Unreadable, paginated
from houdi_runner.documents.sheets import delimited

_UNKNOWN = (
    "no es un documento que sepa leer. Leo PDF, Word, Excel, PowerPoint, OpenDocument, RTF, HTML, correos, imágenes "
    "y texto."
)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")
_ESCAPED = re.compile(r"\\\\|\\u(?!00[0-9])([0-9a-fA-F]{4})")
_LOG_SHARE = 0.9
"""Of the limit on text, which counts it as JSON."""


def read(data: bytes, extension: str) -> Reading:
    data = without_holes(data)
    text = _COLOUR_CODE.sub("", decode(data, declared_in_markup(data[:200]), SPREADSHEET_PAGES).text)
    sample = text[:8_000].rstrip("\0\x1a")
    if len(re.findall(r"[\x00-\x06\x0e-\x19\x1c-\x1e]", sample)) > 2 + len(sample) / 50:
        raise Unreadable(_UNKNOWN)
    if extension in ("csv", "tsv") or (extension == "xls" and not text.startswith("<")):
        return "", [delimited.from_csv(text.rstrip("\0\x1a"))]
    if extension in ("json", "jsonl"):
        # Many programs write "año" as "a\u00f1o", in which nobody would find it.
        text = _ESCAPED.sub(lambda match: chr(int(match[1], 16)) if match[1] else match[0], text)
    return ("", [Part(_end_of(text))]) if extension == "log" else paginated(text)


def _end_of(log: str) -> str:
    """As much as fits, since what matters in a log is its latest lines."""
    tail = log[-limits.TEXT_BYTES :]
    fits = int(_LOG_SHARE * limits.TEXT_BYTES * len(tail) / len(json.dumps(tail, ensure_ascii=False).encode()))
    if len(log) <= fits or not (start := log.find("\n", -fits) + 1):
        return log
    lines = log.count("\n", 0, start)
    return f"[Es tan largo que omití las primeras {lines} líneas. Sigue el final.]\n{log[start:]}"
