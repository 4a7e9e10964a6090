"""LaTeX source that may be shown to those who should not read its authors' notes."""

import re
from collections import Counter

from tablet.latex import unprinted
from tablet.latex.canonical import expanded
from tablet.latex.expansion import expand
from tablet.latex.table import Macros
from tablet.latex.tokens import lex, without_comments

_COMMAND = re.compile(r"\\begin\s*+\{[^{}]*+\}|\\[A-Za-z@]++")
_MAY_HIDE = re.compile(
    r"(?i)\\(?:if(?!f\b)|[gex]?def|let\b|csname|[a-z]*(?:command|environ|comment))"
)


def printed(source: str, macros: Macros) -> str:
    """Without comments. If any other word of it is not printed, its macros are expanded too."""
    text = without_comments(source)
    used = {"".join(command.split()) for command in _COMMAND.findall(text)}
    if used.isdisjoint(unprinted.NAMES) and not (
        used & macros.table.keys() or _MAY_HIDE.search(text)
    ):
        return text
    written, kept = (
        Counter(token for token in tokens if token[0].isalnum())
        for tokens in (lex(text), expand(text, macros))
    )
    return text if written <= kept else expanded(text, macros)
