"""A manuscript's results, labels and macros. Nothing is rendered here: it runs at each import."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tablet.folder import Unreadable
from tablet.latex import limits
from tablet.latex.expansion import expand
from tablet.latex.table import NO_MACROS, Macros
from tablet.latex.tokens import BLANK, FAILED, Cursor, join, scan, strip, without_comments, word
from tablet.latex.vocabulary import commands
from tablet.paper.inputs import Read, Reader
from tablet.paper.outline import Found, Heading, Outline
from tablet.problems import Problem

_NOTES = commands("thanks footnote inst thanksref fnref corref orcidlink orcidID email")


@dataclass(frozen=True)
class Result:
    label: str | None
    kind: str
    """The printed name, in lower case."""
    number: str
    """Empty where it has none."""
    title: str | None
    statement: str
    """LaTeX, without comments or its own label."""
    file: str
    line: int
    anchor: str
    macros: Macros = NO_MACROS
    """Those that `title` and `statement` are to be read with."""
    offset: int = 0
    """Of the character in `file` at which it begins."""

    @property
    def name(self) -> str:
        """As printed, such as "Theorem 1.2"."""
        return f"{self.kind.capitalize()} {self.number}".strip()


@dataclass(frozen=True)
class Blocks:
    """The numbered body, for `tablet.paper.html` alone."""

    tokens: tuple[str, ...] = ()
    headings: tuple[Heading, ...] = ()
    heads: tuple[tuple[list[str], list[str] | None], ...] = ()
    """Each result's printed name and title."""


@dataclass(frozen=True)
class Paper:
    main: str
    title: str = ""
    authors: str = ""
    macros: Macros = NO_MACROS
    """Those of the preamble, and any other that the body adds."""
    results: tuple[Result, ...] = ()
    references: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """For each label, its printed number and its anchor."""
    blocks: Blocks = field(default=Blocks(), repr=False)
    problems: tuple[Problem, ...] = ()
    files: tuple[str, ...] = ()
    """The main file, and all that it reads."""

    def result_named(self, label: str) -> Result | None:
        """By its label, or by a name such as "Theorem 1.1"."""
        printed = label.replace("~", " ").casefold()
        named = [r for r in self.results if r.number and r.name.casefold() == printed]
        labelled = [result for result in self.results if result.label == label]
        return next(iter(labelled or (named if len(named) == 1 else [])), None)


def read_paper(main: str, read: Read, root: str | None = None) -> Paper:
    """`read` gives a file's text, or None. It is asked for nothing outside the folder `root`.

    That is by default the first folder in `main`: a revised manuscript in `paper/revision/` may
    share files with the rest of `paper/`.
    """
    try:
        text = read(main)
        fault = "The manuscript is missing." if text is None else ""
    except Unreadable as error:
        text, fault = None, str(error)
    if text is not None and len(text) > limits.CHARACTERS:
        text, fault = None, f"It is longer than the limit of {limits.CHARACTERS:,} characters."
    if text is None:
        return Paper(main, problems=(Problem(main, 1, fault),))
    reader = Reader(
        main, text, read, main.rpartition("/")[0].split("/")[0] if root is None else root
    )
    tokens = reader.run()
    reader.finish()
    outline = Outline(tokens, reader.places)
    body = outline.run()
    references = {
        label: (_resolved(number, outline.references), anchor)
        for label, (number, anchor) in outline.references.items()
    }
    authors = [_front(tokens, ", ") for tokens in outline.front["\\author"]]
    return Paper(
        main=main,
        title=_front((outline.front["\\title"] or [[]])[-1], " "),
        authors=", ".join(filter(None, authors)),
        macros=Macros({**reader.table, **(reader.preamble or NO_MACROS).table}),
        results=tuple(_result(found, references) for found in outline.results),
        references=references,
        blocks=Blocks(
            tuple(body),
            tuple(outline.headings),
            tuple((found.style.printed, found.title) for found in outline.results),
        ),
        problems=tuple(dict.fromkeys(reader.problems + outline.problems)),
        files=tuple(reader.files),
    )


def _resolved(number: str, references: Mapping[str, tuple[str, str]]) -> str:
    r"""A restated theorem is often numbered by a `\ref` to the first."""
    return re.sub(r"\\ref\*?\{([^{}]*)\}", lambda m: references.get(m[1], (m[1], ""))[0], number)


def _front(tokens: list[str], line_break: str) -> str:
    cursor = Cursor(tokens)
    lines: list[list[str]] = [[]]
    while cursor.more():
        token = cursor.next()
        if token in _NOTES:
            cursor.skip("[{")
        elif token in ("\\\\", "\\and", "\\And", "\\AND"):
            cursor.skip_length()
            lines.append([])
        else:
            lines[-1].append(token)
    return line_break.join(filter(None, (" ".join(join(line).split()) for line in lines)))


def _result(found: Found, references: Mapping[str, tuple[str, str]]) -> Result:
    title, statement, macros = _statement(found)
    return Result(
        label=found.labels[0] if found.labels else None,
        kind=_kind(found.style.printed),
        number=_resolved(found.target.number, references),
        title=title or None,
        statement=_unlabelled(statement, found.labels),
        file=found.begin.source.name,
        line=found.begin.line,
        anchor=found.target.anchor,
        macros=macros,
        offset=found.begin.source.offsets[found.begin.start],
    )


def _kind(printed: list[str]) -> str:
    text = word(printed)
    if re.search(r"[\\{~$]", text):
        # Rare, and the tables of symbols are slow to load.
        from tablet.latex.html import plain_text

        text = plain_text(text, NO_MACROS)
    return text.lower().rstrip(".:") or "result"


def _statement(found: Found) -> tuple[str, str, Macros]:
    """The author's own source where it says just what LaTeX read there, else what LaTeX read."""
    begin, end, body = found.begin, found.end, strip(found.body)
    if end and end.source is begin.source and begin.end <= end.start:
        source = begin.source
        cursor = Cursor(source.tokens[begin.end : end.start])
        written = None
        if source.tokens[begin.start].startswith("\\begin{restatable"):
            written = cursor.optional()
            cursor.skip("{{")
        title = word(cursor.optional() if written is None else written)
        text = source.text[source.offsets[begin.end + cursor.at] : source.offsets[end.start]]
        text = without_comments(text)
        failed = any(token[0] == FAILED for token in body)
        if failed or _inked(expand(text, begin.macros)) == _inked(body):
            if _inked(expand(title, begin.macros)) != _inked(found.title or []):
                title = word(found.title)
            return title, text, begin.macros
    return word(found.title), join(body), NO_MACROS


def _inked(tokens: list[str]) -> str:
    return "".join([token for token in tokens if token not in BLANK])


def _unlabelled(source: str, labels: list[str]) -> str:
    tokens, offsets = scan(source)
    cursor, own = Cursor(tokens), set(labels)
    parts, start = [], 0
    while cursor.more():
        at = cursor.at
        if cursor.next() == "\\label":
            cursor.optional()
            if word(cursor.argument()) in own:
                # A label on a line of its own leaves no empty line, which would end a paragraph.
                before = source[start : offsets[at]]
                alone = cursor.peek() in BLANK and source[offsets[cursor.at]] == "\n"
                parts.append(before.rstrip() if alone else before)
                start = offsets[cursor.at]
    lines = ("".join(parts) + source[start:]).strip().split("\n")
    return "\n".join(line.rstrip() for line in lines)
