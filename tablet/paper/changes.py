"""What became of each result between two versions of a manuscript."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import partial
from typing import Literal

from tablet.latex.canonical import canonical, expanded
from tablet.latex.table import NO_MACROS
from tablet.latex.tokens import word
from tablet.paper.grounds import REFERENCE, Grounds, cited_in
from tablet.paper.manuscript import Paper, Result

_PROVED = {"theorem", "lemma", "proposition", "corollary", "claim"}
_ALIKE = 0.6
# Two different labels are a reason to doubt that two results are one.
_ALIKE_UNDER_ANOTHER_LABEL = 0.8
_COMPARISONS = 2500
_COMPARED_UNITS = 300


@dataclass(frozen=True)
class Cause:
    """A change to something that a statement rests on. The texts are LaTeX without macros."""

    name: str
    before: str
    """Empty where it is new."""
    after: str
    """Empty where it is gone."""


@dataclass(frozen=True)
class Change:
    change: Literal["same", "changed", "added", "removed"]
    """Of its own statement."""
    result: Result
    """As it is now, or as it was if it is removed."""
    old: Result | None
    through: tuple[Cause, ...] = ()
    """What has changed of the definitions, conventions and cited results that it rests on."""

    @property
    def as_cause(self) -> Cause:
        old, new = self.old, None if self.change == "removed" else self.result
        before, after = (expanded(r.statement, r.macros) if r else "" for r in (old, new))
        return Cause(self.result.name, before, after)


def compare(old: Sequence[Result], new: Sequence[Result]) -> tuple[Change, ...]:
    """The new results in order, and then those that were removed, by their statements alone."""
    return _compared(old, new, _said(old), _said(new), {})[0]


def compare_papers(old: Paper, new: Paper) -> tuple[Change, ...]:
    """As `compare`, and with what has changed below each result."""
    before, after = _said(old.results), _said(new.results)
    then, now = Grounds(old, before), Grounds(new, after)
    changes, renamed = _compared(old.results, new.results, before, after, _moved_labels(then, now))
    places = {id(result): place for place, result in enumerate(old.results)}
    became = {places[id(c.old)]: at for at, c in enumerate(changes[: len(after)]) if c.old}
    through: dict[int, dict[Cause, None]] = defaultdict(dict)

    def spread(make: Callable[[], Cause], was: int | None, place: int | None) -> None:
        above = set() if place is None else now.resting_on(place)
        if was is not None:
            above |= {became[other] for other in then.resting_on(was) if other in became}
        if above := {at for at in above if changes[at].old and at != place}:
            cause = make()
            for at in above:
                through[at][cause] = None

    for at, change in enumerate(changes):
        if change.change != "same":
            was = places[id(change.old)] if change.old else None
            spread(partial(getattr, change, "as_cause"), was, at if at < len(after) else None)
    for was, place in _changed_passages(then, now, renamed):
        texts = ("" if at is None else g.pieces[at].source for g, at in ((then, was), (now, place)))
        sources = [expanded(text, NO_MACROS) for text in texts]
        spread(partial(Cause, "A passage", *sources), was, place)
    return tuple(replace(change, through=tuple(through[at])) for at, change in enumerate(changes))


def _said(results: Sequence[Result]) -> list[str]:
    return [canonical(result.statement, result.macros) for result in results]


def _compared(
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
        texts = [_with_labels(text, labels) for text in before]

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


def _with_labels(said: str, renamed: Mapping[str, str]) -> str:
    def relabelled(reference: re.Match[str]) -> str:
        labels = cited_in(reference[0])
        return reference[1] + ascii(",".join(renamed.get(label, label) for label in labels))

    return REFERENCE.sub(relabelled, said) if renamed else said


def _moved_labels(then: Grounds, now: Grounds) -> dict[str, str]:
    """The new labels of the cited formulas, items and sections, which go by their text."""

    def texts(grounds: Grounds) -> dict[str, str]:
        paper, count = grounds.paper, len(grounds.paper.results)
        titles = {heading.anchor: word(heading.title) for heading in paper.blocks.headings}
        found = {label: titles[at] for label, (_, at) in paper.references.items() if at in titles}
        cited = ((label, at) for label, at in grounds.cited.items() if at >= count)
        return found | {label: grounds.pieces[at].said for label, at in cited}

    old, new = texts(then), texts(now)
    waiting: defaultdict[str, deque[str]] = defaultdict(deque)
    for label, text in new.items():
        if label not in then.paper.references:
            waiting[text].append(label)
    gone = (label for label in old if label not in now.paper.references)
    return {label: waiting[old[label]].popleft() for label in gone if waiting[old[label]]}


def _changed_passages(
    then: Grounds, now: Grounds, renamed: Mapping[str, str]
) -> Iterator[tuple[int | None, int | None]]:
    """The pieces outside results that only one paper has, by place, in pairs where they can be."""
    old = {at: _with_labels(p.said, renamed) for at, p in enumerate(then.pieces) if p.source}
    new = {at: piece.said for at, piece in enumerate(now.pieces) if piece.source}
    # A label may pass to another formula that the paper already had.
    for label, was in then.cited.items():
        place = now.cited.get(renamed.get(label, label))
        if was in old and place in new and old[was] != new[place]:
            yield was, place
    shared = {*old.values()} & {*new.values()}
    gone = [at for at in old if old[at] not in shared and then.pieces[at].users]
    come = [at for at in new if new[at] not in shared and now.pieces[at].users]

    def likeness(was: int, place: int) -> float:
        has_name = not then.pieces[was].names.isdisjoint(now.pieces[place].names)
        return has_name + _likeness(old[was], new[place], _ALIKE)

    is_few = len(gone) * len(come) <= _COMPARISONS
    pairs = _best_pairs([(likeness(was, at), at, was) for was in gone for at in come if is_few])
    yield from ((pairs.get(place), place) for place in come)
    yield from ((was, None) for was in gone if was not in pairs.values())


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
