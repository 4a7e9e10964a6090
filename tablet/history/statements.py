"""A statement as it is compared and shown: without comments or spacing, its macros expanded."""

from collections.abc import Collection

from tablet.history.records import Part, digest
from tablet.latex.canonical import canonical, expanded
from tablet.latex.macros import Macros
from tablet.lean.module import LeanModule
from tablet.lean.text import without_spacing


def of_lean(lean: LeanModule, cited: Collection[str]) -> Part:
    meaning = lean.meaning(cited)
    return Part(digest(without_spacing(meaning)), meaning)


def of_latex(kind: str | None, title: str | None, statement: str, macros: Macros) -> Part:
    title = title or ""
    named = f" ({expanded(title, macros)})" if title.strip() else ""
    return Part(
        digest(kind, canonical(title, macros), canonical(statement, macros)),
        f"{(kind or 'statement').capitalize()}{named}.\n{expanded(statement, macros)}",
    )
