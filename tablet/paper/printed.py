"""The numbers that LaTeX itself printed, from the `.aux` file that it left."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tablet.latex import limits
from tablet.latex.tokens import Cursor, lex, word
from tablet.paper.inputs import Reader
from tablet.paper.outline import Found

_LINE = re.compile(r"(?m)^\\(?:newlabel\{.{0,2000}|@input\{(.{1,500})\})")
# Packages write these for themselves, and a run gives the last to a result that had no label.
_NOT_THE_AUTHORS = re.compile(
    r".*@.*|tocindent.*|(Very)?Last[pP]age.*|TotPages|First[pP]age.*|thmt.*|.*-apx.*|axp.*"
    r"|.*[pP]r[aA]t[eE]nd.*|lastpage|firstpage|.*-cref|result:[0-9]+"
)
_WRAPPERS = re.compile(r"\\(?:relax|upshape|unskip|ignorespaces|protect|@?mbox|hbox)\b ?|[{}]")


def aux_name(main: str) -> str:
    return posixpath.splitext(posixpath.basename(main))[0] + ".aux"


def read_aux(reader: Reader, name: str) -> dict[str, str] | None:
    """Each label's number, in order. None where there is no such file."""
    text = reader.text_of(name)
    return None if text is None else dict(_labels(reader, text, 1))


def _labels(reader: Reader, text: str, depth: int) -> Iterator[tuple[str, str]]:
    for line in _LINE.finditer(text):
        if not line[1]:
            cursor = Cursor(lex(line[0])[1:])
            label, number = word(cursor.argument()), word(Cursor(cursor.argument()).argument())
            if not _NOT_THE_AUTHORS.fullmatch(label):
                yield label, _plain(number)
        elif depth < limits.INPUT_DEPTH and line[1].endswith(".aux"):
            yield from _labels(reader, reader.text_of(line[1]) or "", depth + 1)


def _plain(number: str) -> str:
    """Without what packages put around it. Empty where that cannot be told from the number."""
    number = re.sub(r" ?(\\nobreakspace|~) ?", " ", number)
    number = re.sub(r"\\M@TitleReference\{([^{}]*)\}.*", r"\1", number)
    number = re.sub(r"\\axp@forward@link\{[^{}]*\}", "", number)
    number = number if "$" in number else _WRAPPERS.sub("", number)
    return "" if "@" in number else number.strip()[:60]


def is_current(numbers: dict[str, str], labels: set[str], results: Sequence[Found]) -> bool:
    """Whether it has just the paper's labels, and its numbers leave room for the paper's results.

    The times of files are of no use: git and uploads do not keep them.
    """
    if not numbers or numbers.keys() != {x for x in labels if not _NOT_THE_AUTHORS.fullmatch(x)}:
        return False
    fixed = [found for found in results if found.style.counter and found.is_in_order]
    places = {label: place for place, label in enumerate(numbers)}
    order = [places[label] for found in fixed if (label := label_of(found, numbers))]
    if order != sorted(order):
        return False
    last: dict[str, tuple[tuple[str, int], int]] = {}
    for found in fixed:
        label, name = label_of(found, numbers), found.environment
        before, between = last.get(name, (("", 0), 0))
        now = _parts(numbers[label]) if label else None
        if now and now[0] == before[0] and before[1] < now[1] <= before[1] + between:
            return False
        last[name] = (now, 0) if now else (before, between + 1)
    return True


def label_of(found: Found, numbers: dict[str, str]) -> str | None:
    return next((label for label in found.labels if numbers.get(label)), None)


def fill_in(results: Sequence[Found], numbers: dict[str, str]) -> None:
    """Numbers the results without a label that just fill the gap between two that have one."""
    counted = [found for found in results if found.style.counter and found.is_in_order]
    ends = [(at, numbers[x]) for at, f in enumerate(counted) if (x := label_of(f, numbers))]
    for (start, low), (stop, high) in pairwise(ends):
        first, last = _parts(low), _parts(high)
        inside = counted[start + 1 : stop]
        names = {found.environment for found in (counted[start], counted[stop])}
        # Two environments may count apart, and fill a gap by chance.
        is_one = len(names) == 1
        if is_one and first and last and last == (first[0], first[1] + stop - start):
            for value, found in enumerate(inside, first[1] + 1):
                if found.doubt:
                    found.target.number, found.doubt = f"{first[0]}{value}", None


def _parts(number: str) -> tuple[str, int] | None:
    """`2.` and 13 for 2.13."""
    found = re.fullmatch(r"(.*?)([0-9]{1,9})", number)
    return (found[1], int(found[2])) if found else None
