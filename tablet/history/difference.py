"""How two texts differ: by lines, and within a changed line by words and symbols."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

SAME, OLD, NEW, GAP = "same", "old", "new", "gap"

_TOKEN = re.compile(r"\\[A-Za-z]+|\\\S|\w+|\S")
# Matching is cubic at worst. Past these sizes, all between the shared ends counts as changed.
_MOST_LINES = 3000
_MOST_TOKENS = 300
_PROOF_ROWS = 200
_PROOF_CONTEXT = 2
_STATEMENT_CONTEXT = 12


class Row(NamedTuple):
    kind: str
    runs: tuple[str, ...]
    """The line in pieces, of which every second one differs. A gap's says what is left out."""


Rows = tuple[Row, ...]
_Edit = tuple[int, int, int, int]


def of_statements(old: str, new: str) -> Rows:
    """Every change is shown, however many there are."""
    return tuple(_rows(old, new, _STATEMENT_CONTEXT, marked_lines=_MOST_LINES))


def of_proofs(old: str, new: str) -> Rows:
    rows = list(_rows(old, new, _PROOF_CONTEXT, marked_lines=3))
    if more := sum(row.kind in (OLD, NEW) for row in rows[_PROOF_ROWS:]):
        rows[_PROOF_ROWS:] = [_gap(more, "more changed")]
    return tuple(rows)


def _rows(old: str, new: str, context: int, marked_lines: int) -> Iterator[Row]:
    a, b = ([_legible(line) for line in text.split("\n") if line.strip()] for text in (old, new))
    position = 0
    for i, j, k, m in _edits(a, b, _MOST_LINES, junk=True):
        yield from _unchanged(a[position:i], context if position else 0, context)
        if 0 < j - i <= marked_lines and 0 < m - k <= marked_lines:
            yield from _marked("\n".join(a[i:j]), "\n".join(b[k:m]))
        else:
            yield from (Row(OLD, (line,)) for line in a[i:j])
            yield from (Row(NEW, (line,)) for line in b[k:m])
        position = j
    if a != b:
        yield from _unchanged(a[position:], context, 0)


def _legible(line: str) -> str:
    """With the characters that could hide or reorder text spelled out."""
    line = line.rstrip().expandtabs(2)
    if line.isprintable():
        return line
    return "".join(c if c.isprintable() else f"U+{ord(c):04X}" for c in line)


def _unchanged(lines: list[str], first: int, last: int) -> list[Row]:
    rows = [Row(SAME, (line,)) for line in lines]
    if (hidden := len(rows) - first - last) > 1:
        rows[first : first + hidden] = [_gap(hidden, "unchanged")]
    return rows


def _gap(count: int, what: str) -> Row:
    return Row(GAP, (f"{count:,} {what} line{'s' * (count != 1)}",))


def _edits(a: Sequence[str], b: Sequence[str], most: int, junk: bool) -> list[_Edit]:
    start = _shared(a, b)
    end = _shared(a[start:][::-1], b[start:][::-1])
    a, b = a[start : len(a) - end], b[start : len(b) - end]
    if max(len(a), len(b)) > most:
        return [(start, start + len(a), start, start + len(b))]
    return [
        (start + i, start + j, start + k, start + m)
        for what, i, j, k, m in SequenceMatcher(None, a, b, junk).get_opcodes()
        if what != "equal"
    ]


def _shared(a: Sequence[str], b: Sequence[str]) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((at for at, (x, y) in pairs if x != y), min(len(a), len(b)))


def _marked(old: str, new: str) -> Iterator[Row]:
    a, b = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    edits = _edits([t[0] for t in a], [t[0] for t in b], _MOST_TOKENS, junk=False)
    yield from _cut(OLD, old, [a[i:j] for i, j, _, _ in edits])
    yield from _cut(NEW, new, [b[k:m] for _, _, k, m in edits])


def _cut(kind: str, text: str, differing: list[list[re.Match[str]]]) -> list[Row]:
    borders = [at for run in differing if run for at in (run[0].start(), run[-1].end())]
    lines: list[list[str]] = [[]]
    for place, (start, end) in enumerate(pairwise([0, *borders, len(text)])):
        first, *rest = text[start:end].split("\n")
        lines[-1].append(first)
        for line in rest:
            words = line.lstrip()
            lines.append([line.removesuffix(words), words] if place % 2 else [line])
    return [Row(kind, tuple(runs)) for runs in lines]
