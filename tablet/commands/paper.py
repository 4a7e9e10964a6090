"""`trellis paper`: a manuscript's results, and what changed since an earlier version."""

import argparse
import json
import os
import shutil
import sys
import textwrap
from collections import Counter
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from tablet.folder import Unreadable, read_inside
from tablet.latex import limits
from tablet.latex.html import Links, plain_text
from tablet.latex.table import NO_MACROS
from tablet.latex.tokens import neutral
from tablet.paper.changes import Cause, compare_papers
from tablet.paper.manuscript import Paper, Result, read_paper
from tablet.paper.sources import why_no_manuscript
from tablet.problems import Problem
from trellis_web.errors import Refusal

_Row = tuple[Result, str | None, Result | None, tuple[Cause, ...]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the manuscript's main .tex file")
    parser.add_argument("--since", metavar="OLD", help="an earlier version to compare it with")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: argparse.Namespace) -> int:
    paper = _open(args.file)
    problems = list(paper.problems)
    rows: list[_Row] = [(result, None, None, ()) for result in paper.results]
    old = None if args.since is None else _open(args.since)
    if old is not None:
        rows = [(c.result, c.change, c.old, c.through) for c in compare_papers(old, paper)]
        problems += [replace(p, message=f"In the old version: {p.message}") for p in old.problems]
    if args.json:
        results = [result_as_json(*row) for row in rows]
        print(json.dumps({"results": results, "problems": list(map(asdict, problems))}, indent=2))
    else:
        text = neutral("\n".join(_report(paper, old, rows, problems)))
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding))
    return 0


def _open(name: str) -> Paper:
    path = Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111 (it must not raise)
    shown = _one_line(name)
    if os.path.isdir(path):  # noqa: PTH112 (it must not raise)
        raise Refusal(f"{shown} is a folder. Give the manuscript's main .tex file.")
    root = next(
        (
            folder
            for folder in path.parents
            if folder.name == "paper" and (folder.parent / "Tablet").is_dir()
        ),
        path.parent,
    )
    main = path.relative_to(root).as_posix()
    try:
        text = read_inside(root, main)
    except Unreadable as error:
        raise Refusal(f"{shown}: {error}") from error
    if text is None:
        raise Refusal(f"There is no file {shown}.")
    if cause := why_no_manuscript(text):
        raise Refusal(f"{shown} {cause}. Give the manuscript's main .tex file.")
    if len(text) > limits.CHARACTERS:
        raise Refusal(f"{shown} is longer than the limit of {limits.CHARACTERS:,} characters.")
    return read_paper(main, partial(read_inside, root), root="")


def result_as_json(
    result: Result, change: str | None, old: Result | None, through: tuple[Cause, ...]
) -> dict[str, object]:
    was = old and {"label": old.label, "number": old.number, "statement": old.statement}
    since = {"old": was, "through": list(map(asdict, through))} if change else {}
    return {
        "label": result.label,
        "kind": result.kind,
        "title": result.title,
        "statement": result.statement,
        "change": change,
        "number": result.number,
        "file": result.file,
        "line": result.line,
        **since,
    }


def _report(
    paper: Paper, old: Paper | None, rows: list[_Row], problems: list[Problem]
) -> list[str]:
    heading = [plain_text(part, NO_MACROS) for part in (paper.title, paper.authors) if part]
    lines = [*heading, ""] if heading else []
    for result, change, was, through in rows:
        home = old if old and change == "removed" else paper
        name = f"{result.kind.title()} {plain_text(result.number, NO_MACROS)}".strip()
        if result.title:
            name += f" ({_text(result.title, result, home)})"
        label = f"  [{result.label}]" if result.label else ""
        mark = f"{change:8}" if change else ""
        lines.append(_one_line(f"{mark}{name}{label}  {result.file}:{result.line}"))
        if was and was.label and was.label != result.label:
            lines.append(_one_line(f"    Its label was {was.label}."))
        for cause in through:
            words = plain_text(cause.after or cause.before, NO_MACROS)
            lines += _wrapped(f"rests on a change: {cause.name}: {words}")
        if change == "changed" and was and old:
            lines += _wrapped("was: " + _text(was.statement, was, old))
            lines += [*_wrapped("now: " + _text(result.statement, result, home)), ""]
        elif change != "same":
            lines += [*_wrapped(_text(result.statement, result, home)), ""]
    if lines and lines[-1]:
        lines.append("")
    counts = Counter(change for _, change, _, _ in rows if change)
    total = f"{len(paper.results)} result{'s' * (len(paper.results) != 1)}"
    lines.append(", ".join([total, *(f"{count} {change}" for change, count in counts.items())]))
    if problems:
        lines += ["", "Problems:", *(f"  {_one_line(str(problem))}" for problem in problems)]
    return lines


def _text(source: str, result: Result, paper: Paper) -> str:
    return plain_text(source, result.macros, Links(references=paper.references))


def _wrapped(text: str) -> list[str]:
    width = min(max(shutil.get_terminal_size().columns, 40), 100)
    return textwrap.wrap(text, width, initial_indent="    ", subsequent_indent="    ")


def _one_line(text: str) -> str:
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)
