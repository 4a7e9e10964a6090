"""A file of LaTeX without its comments and spacing. No macro is expanded, and none need be known.

Ratifications store a digest of these units, so their rules are fixed for `basis.VERSION`. That is
why they share nothing with `tablet.latex`, which learns more with each release.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

_VERBATIM = r"[BL]?[vV]erbatim\*?|lstlisting|minted|alltt"
_LENGTH = r"\s*+-?[\d.]*+\s*+(?:pt|em|ex|mm|cm|in|mu|\\baselineskip)\s*+"
_TO_NEXT_LINE = r"(?:\n[ \t]*+(?!\n))?"
# Whatever is left open runs to the end of the text or line, so that nothing is scanned twice.
LITERAL = (
    r"\\(?:[vV]erb\*?|lstinline)(?P<bar>[^A-Za-z\s*{\[]).*?(?:(?P=bar)|(?=\n)|\Z)"
    r"|\\(?:url|href|nolinkurl|path|lstinline)\{[^{}\n]{0,2000}+\}"
)
_UNIT = (
    r"(?P<blank>\s++)|(?P<word>[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*+)|(?P<number>\d++(?:\.\d++)?)"
    r"|(?P<raw>\\begin\s*+\{(?P<env>VERBATIM)\}(?s:.*?)(?:\\end\s*+\{(?P=env)\}|\Z)"
    rf"|{LITERAL})"
    r"|(?P<edge>\\(?:begin|end)\s*+\{[^{}\\#%\n]{1,64}\})"
    rf"|(?P<length>\\[hv]space\*?\s*+\{{{_LENGTH}\}})"
    r"|(?P<command>\\(?:[A-Za-z]++|(?s:.)))COMMENT|\$\$|."
)
_OWN_VERBATIM = re.compile(
    r"\\(?:lstnewenvironment|DefineVerbatimEnvironment|newtcblisting)\s*+\{(\w{1,64})\}"
)
_REDEFINED = re.compile(
    r"\\(?:[gex]?def|let|[A-Za-z]{0,20}(?:[cC]ommand|[eE]nvironment|theorem)|includecomment)\*?"
    r"\s*+\{?\s*+(\\?[A-Za-z]++|\\.|~)"
)
_PLAIN_PERCENT = re.compile(r"\\(?:catcode\s*+(?:`\\?%|37\b)|@makeother\s*+\{?\\%)")
_SPACING = r"""\, \; \: \! \> \/ \- ~ \quad \qquad \enspace \thinspace \hfill \vfill \smallskip
    \medskip \bigskip \noindent \indent \par \newpage \clearpage \allowbreak \hspace \vspace"""
_DISPLAY = re.compile(
    r"\\(begin|end)\{(equation|align|alignat|flalign|gather|multline|eqnarray|(display)?math)\*?\}"
)
_TEXT_IN_MATHS = re.compile(r"\\(text[a-z]*|[a-z]*box|emph|(short)?intertext|tag|label|[a-z]*ref)")
# A longer run of letters in a formula may be a word in the argument of the author's own macro.
_LONGEST_PRODUCT = 3


class Unit(NamedTuple):
    text: str
    lead: str
    """The spacing before it, to show it by."""
    offset: int
    depth: int
    """How many braces are open before it."""
    in_maths: bool


class Lexer:
    """For the files of one paper, any of which may give a comment or a space another meaning."""

    def __init__(self, texts: Collection[str], packages: Collection[str] = ()) -> None:
        redefined = {name for text in texts for name in _REDEFINED.findall(_uncommented(text))}
        self._spacing = {*_SPACING.split(), "\\ "} - redefined
        self._hides_comment = "comment" not in redefined
        self._keeps_percent = any(map(_PLAIN_PERCENT.search, map(_uncommented, texts)))
        own = {name for text in (*texts, *packages) for name in _OWN_VERBATIM.findall(text)}
        self._verbatim = "|".join([_VERBATIM, *sorted(own), *["comment"] * self._hides_comment])

    def units(self, text: str) -> Iterator[Unit]:
        modes, lead, depth = [""], "", 0
        last = ""
        for kind, unit, offset in self._cut(text):
            if kind == "blank":
                lead = lead if lead.endswith(" ") else f"{lead} "
                # No formula goes on past an empty line.
                modes[-1] = "" if unit.count("\n") > 1 and "$" in modes[-1] else modes[-1]
                continue
            if (unit[:7] if kind == "length" else unit) in self._spacing:
                lead += f"{unit} " if unit[-1].isalpha() else unit
                continue
            mode = modes[-1]
            if mode and kind == "word" and len(unit) <= _LONGEST_PRODUCT:
                pieces = list(unit)
            else:
                pieces = ["$", "$"] if unit == "$$" else [unit]
            for piece in pieces:
                yield Unit(piece, lead, offset, depth, bool(mode))
                lead = ""
            if unit == "{":
                modes.append("" if _TEXT_IN_MATHS.fullmatch(last) else mode)
            elif unit == "}" and depth:
                modes.pop()
            elif kind != "word":
                modes[-1] = _mode_after(unit, mode)
            depth, last = len(modes) - 1, unit

    def _cut(self, text: str) -> Iterator[tuple[str, str, int]]:
        is_plain = self._keeps_percent or _PLAIN_PERCENT.search(_uncommented(text))
        comment = "" if is_plain else rf"|(?P<comment>%.*+{_TO_NEXT_LINE})"
        pattern = _UNIT.replace("COMMENT", comment).replace("VERBATIM", self._verbatim)
        held = "", "", 0
        for found in re.finditer(pattern, text):
            kind, unit = found.lastgroup or "", found[0]
            if kind == "comment" or (found["env"] == "comment" and self._hides_comment):
                continue
            if kind == "edge":
                unit = "".join(unit.split())
            elif kind == "command" and unit[1].isspace():
                unit = "\\ "
            elif not unit.isascii():
                unit = unicodedata.normalize("NFC", unit)
            # A comment swallows the end of its line, and so joins what stands around it.
            if kind == held[0] and kind in ("word", "number"):
                held = kind, held[1] + unit, held[2]
                continue
            if held[1]:
                yield held
            held = kind, unit, found.start()
        if held[1]:
            yield held


def _uncommented(text: str) -> str:
    return re.sub(r"(?m)^[ \t]*+%.*+", "", text)


def _mode_after(unit: str, mode: str) -> str:
    """A mode is what opened the formula, and is empty in text."""
    if unit in ("$", "$$"):
        return "$" if (mode, unit) == ("$", "$$") else "" if mode else unit
    if unit in ("\\(", "\\[", "\\)", "\\]"):
        return unit if unit[1] in "([" else ""
    if display := _DISPLAY.fullmatch(unit):
        return unit if display[1] == "begin" else ""
    return mode
