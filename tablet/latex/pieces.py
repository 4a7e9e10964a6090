"""HTML in the making: inline markup as strings, with blocks between them."""

import re
from dataclasses import dataclass
from html import escape, unescape
from itertools import groupby

from tablet.latex.symbols import unicode


@dataclass(frozen=True)
class Block:
    html: str
    note: object = None
    """What the block is, for whoever asked for it."""


Piece = str | Block
BREAK = Block("")
"""The end of a paragraph."""

_FORMULA = re.compile(r'<span class="math( display)?">([^<]*)</span>')
_BLOCK_TAG = re.compile(r"</?(?:p|div|li|ul|ol|h\d|td|tr|br|pre|blockquote|table)\b[^>]*>")
_ONLY_ANCHORS = re.compile(r'(?:\s|<br>|<span id="[^"]*"></span>)*+')


def element(tag: str, html: str, style: str = "") -> str:
    return f'<{tag} class="{style}">{html}</{tag}>' if style else f"<{tag}>{html}</{tag}>"


def unknown(source: str) -> str:
    return element("span", escape(source), "unknown")


def wrapped(pieces: list[Piece], opening: str, closing: str) -> list[Piece]:
    """Each run of inline markup between the two tags."""
    result: list[Piece] = []
    for is_text, run in groupby(pieces, key=lambda piece: isinstance(piece, str)):
        if is_text:
            html = "".join(map(str, run))
            result.append(opening + html + closing if html.strip() else html)
        else:
            result += run
    return result


def paragraphs(pieces: list[Piece]) -> list[Block]:
    blocks = []
    for is_text, run in groupby(pieces, key=lambda piece: isinstance(piece, str)):
        if not is_text:
            blocks += [block for block in run if isinstance(block, Block) and block.html]
        elif html := "".join(map(str, run)).strip().removesuffix("<br>").strip():
            blocks.append(Block(html if _ONLY_ANCHORS.fullmatch(html) else element("p", html)))
    return blocks


def flow(pieces: list[Piece], head: str = "") -> str:
    """Block-level HTML, with `head` run in before the first words."""
    if head:
        start = next((n for n, p in enumerate(pieces) if p not in (BREAK, " ")), len(pieces))
        pieces = [head, " ", *pieces[start:]]
    return "".join(block.html for block in paragraphs(pieces))


def line(pieces: list[Piece]) -> str:
    """Inline HTML: blocks give up their own tags."""
    parts = (p if isinstance(p, str) else _BLOCK_TAG.sub(" ", p.html) + " " for p in pieces)
    return "".join(parts).strip()


def plain(html: str) -> str:
    """The text of HTML that we made."""

    def formula(match: re.Match[str]) -> str:
        text = escape(unicode(unescape(match[2])))
        return f" {text} " if match[1] else text

    html = _BLOCK_TAG.sub(" ", _FORMULA.sub(formula, html))
    html = html.replace('<span class="footnote">', " ")
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())
