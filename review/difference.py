"""What has changed in an item since it was judged."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from review.items import Part

_TOKEN = re.compile(r"\\[A-Za-z]+|\w+|\S")
_LINE = re.compile(r"\S.*")
# Matching is cubic at worst. Longer texts are compared by lines, and then not at all.
_MOST_TOKENS = 300

_TITLES = {
    "lean": "The Lean of {}",
    "latex": "The LaTeX of {}",
    "paper": "The paper’s statement",
    "coverage": "The covering nodes",
    "axioms": "The extra axioms",
}


Tokens = list[re.Match[str]]
Runs = tuple[tuple[bool, str], ...]
"""A text in runs, each with whether it differs from the other text."""


@dataclass(frozen=True)
class Change:
    title: str
    subject: str
    """The module that it is in, if any."""
    before: Runs
    after: Runs


def changes(before: Iterable[Part], after: Iterable[Part]) -> list[Change]:
    old, new = {part.key: part for part in before}, {part.key: part for part in after}
    found = []
    for key in new | old:
        if key in old and key in new and old[key].digest == new[key].digest:
            continue
        side, _, name = key.partition(":")
        texts = (parts[key].text if key in parts else "" for parts in (old, new))
        subject = name if side in ("lean", "latex") else ""
        found.append(Change(_TITLES[side].format(name), subject, *_compared(*texts)))
    return found


def _compared(old: str, new: str) -> tuple[Runs, Runs]:
    for unit in (_TOKEN, _LINE):
        before, after = _middles(list(unit.finditer(old)), list(unit.finditer(new)))
        if max(len(before), len(after)) <= _MOST_TOKENS:
            matcher = SequenceMatcher(None, [t[0] for t in before], [t[0] for t in after], False)
            edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
            return (
                _runs(old, [before[i:j] for _, i, j, _, _ in edits]),
                _runs(new, [after[i:j] for _, _, _, i, j in edits]),
            )
    return _runs(old, [before]), _runs(new, [after])


def _middles(a: Tokens, b: Tokens) -> tuple[Tokens, Tokens]:
    """Without the start and the end that they share."""
    for _ in ("start", "end"):
        pairs = enumerate(zip(a, b, strict=False))
        shared = next((at for at, (x, y) in pairs if x[0] != y[0]), min(len(a), len(b)))
        a, b = a[shared:][::-1], b[shared:][::-1]
    return a, b


def _runs(text: str, differing: list[Tokens]) -> Runs:
    borders = [at for run in differing if run for at in (run[0].start(), run[-1].end())]
    spans = enumerate(pairwise([0, *borders, len(text)]))
    return tuple((place % 2 == 1, text[start:end]) for place, (start, end) in spans if end > start)
