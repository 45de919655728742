"""A domain: a subject that the router tells apart, and that groups `/help` and the model's tools."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from houdi.actions.claim import Claim

SYSTEM = "system"
"""The domain of Houdi itself, and the only one that the core declares."""


@dataclass(frozen=True)
class Domain:
    name: str
    """Stored, so it never changes."""
    title: str
    words: str = ""
    """A pattern for the start of folded words. A message with one is worth offering this domain's tools for."""
    corpus: Path | None = None
    """Sentences for `scripts/train_router.py`. With none, its requests are told by their likeness to examples."""
    hint: str = ""
    """What it covers, for the model, if its name does not say."""
    claims: Sequence[Claim] = ()
    served_by_the_usual: bool = False
    """The tools that are always offered do most of it, so an order alone does not bring the rest."""
    answered_from_the_prompt: bool = False
    """The model often needs no tool for it, so using none teaches the router nothing."""
    stands_in_for: Sequence[str] = ()
    """Domains whose work its tools can do too, so using them does not tell the two apart."""
    needs_shell_mode: bool = False
    on_several_hosts: bool = False
