"""LaTeX as HTML that is safe to put in a page, with formulas left for KaTeX."""

from tablet.latex.expansion import expand
from tablet.latex.links import Links
from tablet.latex.numbering import Numbering
from tablet.latex.pieces import Piece, flow, line, plain
from tablet.latex.table import Macros
from tablet.latex.typesetter import Typesetter

__all__ = ["Links", "local_references", "plain_text", "render", "render_inline"]


def render(source: str, macros: Macros, links: Links) -> str:
    return flow(_pieces(source, macros, links))


def render_inline(source: str, macros: Macros, links: Links) -> str:
    return line(_pieces(source, macros, links))


def plain_text(source: str, macros: Macros, links: Links | None = None) -> str:
    """One line, with accents and simple formulas in Unicode, and no control characters."""
    return plain(render(source, macros, links or Links()))


def local_references(source: str, macros: Macros) -> dict[str, tuple[str, str]]:
    """The labels of a text, for `Links.references` where its parts are rendered one by one."""
    return _numbered(source, macros, Links())[1]


def _numbered(
    source: str, macros: Macros, links: Links
) -> tuple[list[str], dict[str, tuple[str, str]]]:
    tokens = expand(source, macros)
    if "\\label" not in tokens:
        return tokens, {}
    numbering = Numbering(tokens, links.references)
    tokens = numbering.run()
    found = numbering.references.items()
    return tokens, {label: (number, "#" + anchor) for label, (number, anchor) in found}


def _pieces(source: str, macros: Macros, links: Links) -> list[Piece]:
    tokens, own = _numbered(source, macros, links)
    if own:
        links = Links(links.node, {**links.references, **own})
    return Typesetter(links).pieces(tokens)
