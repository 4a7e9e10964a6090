"""What became of each result between two versions of a manuscript."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from tablet.latex.canonical import canonical
from tablet.paper.manuscript import Result

_PROVED = {"theorem", "lemma", "proposition", "corollary", "claim"}
_REFERENCE = re.compile(r"(\\(?:|c|C|auto)ref )('[^']*')")
_ALIKE = 0.6
_COMPARISONS = 900
_COMPARED_UNITS = 300


@dataclass(frozen=True)
class Change:
    change: Literal["same", "changed", "added", "removed"]
    result: Result
    """As it is now, or as it was if it is removed."""
    old: Result | None


def compare(old: Sequence[Result], new: Sequence[Result]) -> tuple[Change, ...]:
    """The new results in order, and then those that were removed."""
    before = [canonical(result.statement, result.macros) for result in old]
    after = [canonical(result.statement, result.macros) for result in new]
    pairs: dict[int, int] = {}
    _pair_equal(old, new, before, after, pairs)
    # A reference to a result whose label was renamed still means the same result.
    renamed = {ascii(old[was].label): ascii(new[now].label) for now, was in pairs.items()}
    before = [_REFERENCE.sub(lambda m: m[1] + renamed.get(m[2], m[2]), text) for text in before]
    _pair_equal(old, new, before, after, pairs)
    _pair_alike(old, new, before, after, pairs)

    def is_same(was: int, now: int) -> bool:
        kinds = {old[was].kind, new[now].kind}
        return before[was] == after[now] and (len(kinds) == 1 or kinds <= _PROVED)

    changes = [
        Change("same" if is_same(pairs[now], now) else "changed", result, old[pairs[now]])
        if now in pairs
        else Change("added", result, None)
        for now, result in enumerate(new)
    ]
    gone = _unpaired(old, set(pairs.values()))
    return (*changes, *(Change("removed", old[was], old[was]) for was in gone))


def _unpaired(results: Sequence[Result], paired: set[int]) -> list[int]:
    return [index for index in range(len(results)) if index not in paired]


def _pair_equal(
    old: Sequence[Result],
    new: Sequence[Result],
    before: list[str],
    after: list[str],
    pairs: dict[int, int],
) -> None:
    keys: list[Callable[[Result, str], Hashable]] = [
        lambda result, text: result.label and (result.label, text),
        lambda result, _: result.label,
        lambda result, text: (result.kind, text),
        lambda _, text: text,
    ]
    for key in keys:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for was in _unpaired(old, set(pairs.values())):
            waiting[key(old[was], before[was])].append(was)
        for now in _unpaired(new, set(pairs)):
            found = key(new[now], after[now])
            if found and waiting[found]:
                pairs[now] = waiting[found].popleft()


def _pair_alike(
    old: Sequence[Result],
    new: Sequence[Result],
    before: list[str],
    after: list[str],
    pairs: dict[int, int],
) -> None:
    """An edited result with no label to go by. Two different labels mean two different results."""
    taken = set(pairs.values())
    olds, news = _unpaired(old, taken), _unpaired(new, set(pairs))
    if len(olds) * len(news) > _COMPARISONS:
        return
    scores = []
    for now in news:
        matcher = SequenceMatcher(None, [], after[now].split()[:_COMPARED_UNITS], autojunk=False)
        for was in olds:
            if old[was].kind == new[now].kind and not (old[was].label and new[now].label):
                matcher.set_seq1(before[was].split()[:_COMPARED_UNITS])
                if matcher.quick_ratio() >= _ALIKE and (ratio := matcher.ratio()) >= _ALIKE:
                    scores.append((-ratio, now, was))
    for _, now, was in sorted(scores):
        if now not in pairs and was not in taken:
            pairs[now] = was
            taken.add(was)
