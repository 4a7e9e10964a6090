"""What has changed in an item since it was judged."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

from review.items import Part

_TOKEN = re.compile(r"\\[A-Za-z]+\s*|\w+\s*|\S\s*|\s+")
# Matching is quadratic at worst. Longer texts are compared by lines.
_MOST_TOKENS = 3000

_TITLES = {
    "lean": "The Lean of {}",
    "latex": "The LaTeX of {}",
    "paper": "The paper’s statement",
    "coverage": "The covering nodes",
    "axioms": "The extra axioms",
}


@dataclass(frozen=True)
class Change:
    title: str
    how: str
    """`changed`, `added` or `removed`."""
    pieces: tuple[tuple[str, str], ...]
    """The text in runs, each marked `same`, `del` or `ins`."""


def changes(before: Iterable[Part], after: Iterable[Part]) -> list[Change]:
    old, new = {part.key: part for part in before}, {part.key: part for part in after}
    found = []
    for key in new | old:
        if key in old and key in new and old[key].digest == new[key].digest:
            continue
        side, _, name = key.partition(":")
        how = "added" if key not in old else "removed" if key not in new else "changed"
        texts = (parts[key].text if key in parts else "" for parts in (old, new))
        found.append(Change(_TITLES[side].format(name), how, _pieces(*texts)))
    return found


def _pieces(old: str, new: str) -> tuple[tuple[str, str], ...]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    if max(len(before), len(after)) > _MOST_TOKENS:
        before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    bare = [token.strip() for token in before], [token.strip() for token in after]
    pieces = []
    for tag, i, j, k, m in SequenceMatcher(None, *bare, autojunk=False).get_opcodes():
        if tag == "equal":
            pieces.append(("same", "".join(after[k:m])))
        else:
            pieces += [("del", "".join(before[i:j])), ("ins", "".join(after[k:m]))]
    return tuple(piece for piece in pieces if piece[1])
