"""What the router sees of a text: its words, and the runs of letters inside them, which survive typos and dialects."""

import re
import unicodedata
import zlib
from itertools import pairwise

from houdi_common.limits import router as limits

_PLACEHOLDERS = [
    (re.compile(pattern), f" {name} ")
    for name, pattern in (
        ("_url", r"(?:https?://|www\.)\S+"),
        ("_mail", r"(?<!\S)[^\s@]+@\S+"),
        ("_memo", r"(?<!\S)(?:agents|soul|user|heartbeat|memory|continuity)\.md\b"),
        ("_doc", r"(?<!\S)\S+\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf)\b"),
        ("_file", r"(?<!\S)\S+\.(?:txt|md|csv|tsv|json|ya?ml|xml|html?|log|zip|gz|tar|png|jpe?g|py|sh|bak|conf)\b"),
        ("_time", r"\b\d{1,2}:\d\d"),
        ("_path", r"(?<!\S)(?=\S*[a-z])[\w.~-]*/\S*"),
        ("_n", r"\d+"),
    )
]
_WORD = re.compile(r"[a-z_]{1,24}")
_STEM_LETTERS = 5
SHORTHAND = {
    "q": "que",
    "k": "que",
    "ke": "que",
    "x": "por",
    "d": "de",
    "pa": "para",
    "xq": "porque",
    "pq": "porque",
    "mnn": "manana",
    "mna": "manana",
    "msj": "mensaje",
    "tb": "tambien",
    "tmb": "tambien",
    "hs": "horas",
}


def words(text: str) -> list[str]:
    """Lower case and no accents, with a placeholder for each address, file name and number."""
    plain = unicodedata.normalize("NFKD", text[: limits.HEARD_CHARS].replace("¿", " ").casefold())
    plain = plain.encode("ascii", "ignore").decode()
    if not plain.replace(" ", "").isalpha():
        for pattern, placeholder in _PLACEHOLDERS:
            plain = pattern.sub(placeholder, plain)
    return [SHORTHAND.get(word, word) for word in _WORD.findall(plain)[: limits.SCORED_WORDS]]


def stems(tokens: list[str]) -> list[str]:
    return [token[:_STEM_LETTERS] for token in tokens]


def lexical(tokens: list[str]) -> list[str]:
    """Words, stems, pairs, and the opening: "recuérdame mandar el correo" is about its first verb."""
    short = stems(tokens)
    found = [
        *(f"w {token}" for token in tokens),
        *(f"s {stem}" for stem in short),
        *(f"p {first} {second}" for first, second in pairwise(["^", *short, "$"])),
        *(f"o {stem}" for stem in short[:3]),
    ]
    return list(dict.fromkeys(found))


def letters(tokens: list[str]) -> list[str]:
    padded = [f"<{token}>" for token in tokens if len(token) > 2 and token[0] != "_"]
    runs = (word[at : at + size] for word in padded for size in (4, 5) for at in range(len(word) - size + 1))
    return list(dict.fromkeys(runs))


def weight(group: list[str]) -> float:
    """Of each feature of a group, so that long and short texts score on one scale."""
    return float(max(len(group), 1) ** -0.5)


def fingerprint(feature: str) -> str:
    """Stands for a feature in what is learned from people, which must not hold their words."""
    return f"{zlib.crc32(feature.encode()) & 0xFFFFFF:x}"
