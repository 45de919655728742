"""Finding a file in the workspace by roughly its name."""

import re
import stat
from collections import deque
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from houdi_common.limits import documents as limits
from houdi_common.text import fold
from houdi_runner.workspace.folder import Workspace

_SAME_NAME, _SAME_WORDS, _HAS_THE_WORDS, _MISSPELLED, _RESEMBLES = 5, 4, 3, 2, 1
_FILLERS = ("el", "la", "los", "las", "de", "del", "mi")
_MOST_CANDIDATES = 10


class Found(NamedTuple):
    path: Path | None
    """The one file that is surely meant."""
    candidates: list[Path]
    """Or else, those that might be."""
    searched_all: bool


def find(workspace: Workspace, name: str) -> Found:
    wanted, (files, searched_all) = Path(fold(name)), _files(workspace)
    ranked = [(rank, when, path) for path, when in files if (rank := _rank(wanted, Path(fold(str(path)))))]
    ranked.sort(reverse=True)
    best = [path for rank, _, path in ranked if rank == ranked[0][0]]
    # A better match may be among the files that were not seen.
    if len(best) == 1 and ranked[0][0] > (_RESEMBLES if searched_all else _HAS_THE_WORDS):
        return Found(best[0], [], searched_all)
    return Found(None, best[:_MOST_CANDIDATES], searched_all)


def _files(workspace: Workspace) -> tuple[list[tuple[Path, float]], bool]:
    """The shallowest first, without links or hidden folders; and whether they are all."""
    files, room = [], limits.FILES_SEARCHED
    folders, crowded = deque([Path()]), deque[Path]()
    share = limits.FILES_SEARCHED // 50
    while (folders or crowded) and room > 0:
        # The rest of a crowded folder waits for all the others, or one cache would hide every document.
        folder, start, end = (folders.popleft(), 0, share) if folders else (crowded.popleft(), share, share + room)
        with suppress(OSError):
            entries = list(islice(workspace.children(folder), start, end))
            room -= len(entries)
            crowded += [folder] * (not start and len(entries) == share)
            for path, status in (entry for entry in entries if not entry[0].name.startswith((".", "~$"))):
                if stat.S_ISDIR(status.st_mode):
                    folders.append(path)
                elif stat.S_ISREG(status.st_mode):
                    files.append((path, status.st_mtime))
    return files, room > 0


def _rank(wanted: Path, path: Path) -> int:
    if path.parts[-len(wanted.parts) :] == wanted.parts:
        return _SAME_NAME
    suffix = wanted.suffix if re.fullmatch(r"\.[a-z]\w{0,4}", wanted.suffix) else ""
    asked, words = _words(wanted.name.removesuffix(suffix)), _words(path.stem)
    if not asked:
        return 0
    if asked == words:
        rank = _SAME_WORDS
    elif set(asked) <= set(words):
        rank = _HAS_THE_WORDS
    # A number is never a typo: the 2025 report is not the 2026 one.
    elif all(any(a == w or (a.isalpha() and _is_near(a, w)) for w in words) for a in asked):
        rank = _MISSPELLED
    else:
        return _RESEMBLES if fuzz.token_set_ratio(" ".join(asked), " ".join(words)) >= 70 else 0
    in_its_folder = set(wanted.parent.parts) - {"workspace"} <= set(path.parent.parts)
    return rank if suffix in ("", path.suffix) and in_its_folder else _RESEMBLES


def _is_near(asked: str, word: str) -> bool:
    return fuzz.ratio(asked, word) >= 85 or (len(asked) >= 5 and word.startswith(asked))


def _words(name: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]+|\d+", name) if word not in _FILLERS]
