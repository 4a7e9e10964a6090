"""What became of each result between two versions of a manuscript."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal

from tablet.latex.canonical import canonical, expanded
from tablet.latex.vocabulary import REFERENCES
from tablet.paper.manuscript import Result

_REFERENCE = re.compile(rf"((?:{'|'.join(map(re.escape, sorted(REFERENCES)))})(?: \*)? )'([^']*)'")
_PROVED = {"theorem", "lemma", "proposition", "corollary", "claim"}
_ALIKE = 0.6
# Two different labels are a reason to doubt that two results are one.
_ALIKE_UNDER_ANOTHER_LABEL = 0.8
_COMPARISONS = 2500
_COMPARED_UNITS = 300


@dataclass(frozen=True)
class Cause:
    """A change to the paper. The texts are LaTeX, without macros unless it has a `place`."""

    name: str
    before: str
    """Empty where it is new."""
    after: str
    """Empty where it is gone."""
    place: str = ""
    """The file and line of a passage that is given as it is written."""


@dataclass(frozen=True)
class Change:
    change: Literal["same", "changed", "added", "removed"]
    """Of its own statement."""
    result: Result
    """As it is now, or as it was if it is removed."""
    old: Result | None
    through: tuple[Cause, ...] = ()
    """What else has changed that it may rest on."""
    likely: int = 0
    """So many at the start of `through` are found to bear on it."""
    more: int = 0
    """How many changes a long `through` leaves out."""

    @cached_property
    def as_cause(self) -> Cause:
        old, new = self.old, None if self.change == "removed" else self.result
        before, after = (expanded(r.statement, r.macros) if r else "" for r in (old, new))
        return Cause(self.result.name, before, after)


def compare(old: Sequence[Result], new: Sequence[Result]) -> tuple[Change, ...]:
    """The new results in order, and then those that were removed, by their statements alone."""
    return matched(old, new, statements(old), statements(new), {})[0]


def statements(results: Sequence[Result]) -> list[str]:
    return [canonical(result.statement, result.macros) for result in results]


def matched(
    old: Sequence[Result],
    new: Sequence[Result],
    before: list[str],
    after: list[str],
    moved: Mapping[str, str],
) -> tuple[tuple[Change, ...], dict[str, str]]:
    """Also gives the new name of each label that has one."""
    pairs: dict[int, int] = {}

    def renamed() -> dict[str, str]:
        labels = ((old[was].label, new[now].label) for now, was in pairs.items())
        return {**moved, **{was: now for was, now in labels if was and now and was != now}}

    # A reference to a result whose label was renamed still means the same result.
    texts = before
    for pair in (_pair_equal, _pair_equal, _pair_alike):
        pair(old, new, texts, after, pairs)
        labels = renamed()
        texts = [with_labels(text, labels) for text in before]

    def is_same(was: int, now: int) -> bool:
        kinds = {old[was].kind, new[now].kind}
        return texts[was] == after[now] and (len(kinds) == 1 or all(map(_is_proved, kinds)))

    changes = [
        Change("same" if is_same(pairs[now], now) else "changed", result, old[pairs[now]])
        if now in pairs
        else Change("added", result, None)
        for now, result in enumerate(new)
    ]
    gone = _unpaired(old, set(pairs.values()))
    return (*changes, *(Change("removed", old[was], old[was]) for was in gone)), labels


def _is_proved(kind: str) -> bool:
    """Also "main theorem" and "theorem a"."""
    return not _PROVED.isdisjoint(kind.split())


def with_labels(said: str, renamed: Mapping[str, str]) -> str:
    def relabelled(reference: re.Match[str]) -> str:
        labels = reference[2].encode().decode("unicode_escape", "replace").split(",")
        return reference[1] + ascii(",".join(renamed.get(label, label) for label in labels))

    return _REFERENCE.sub(relabelled, said) if renamed else said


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
    """An edited result with no label to go by."""
    olds, news = _unpaired(old, set(pairs.values())), _unpaired(new, set(pairs))
    if len(olds) * len(news) > _COMPARISONS:
        return

    def likeness(was: int, now: int) -> float:
        a, b = old[was], new[now]
        if a.kind != b.kind and not (_is_proved(a.kind) and _is_proved(b.kind)):
            return 0
        is_doubtful = (a.label and b.label) or a.kind != b.kind
        least = _ALIKE_UNDER_ANOTHER_LABEL if is_doubtful else _ALIKE
        return bool(a.title and a.title == b.title) + _likeness(before[was], after[now], least)

    pairs |= _best_pairs([(likeness(was, now), now, was) for now in news for was in olds])


def _likeness(a: str, b: str, least: float) -> float:
    """Zero below `least`."""
    units = (text.split()[:_COMPARED_UNITS] for text in (a, b))
    matcher = SequenceMatcher(None, next(units), next(units), autojunk=False)
    return ratio if matcher.quick_ratio() >= least and (ratio := matcher.ratio()) >= least else 0


def _best_pairs(scores: list[tuple[float, int, int]]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    for score, now, was in sorted(scores, key=lambda one: -one[0]):
        if score and now not in pairs and was not in pairs.values():
            pairs[now] = was
    return pairs
