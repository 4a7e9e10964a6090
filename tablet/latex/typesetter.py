"""Typesetting environments."""

from html import escape

from tablet.latex import formulas, limits
from tablet.latex.counters import Items, integer
from tablet.latex.links import Links
from tablet.latex.pieces import BREAK, Block, Piece, element, flow, unknown, wrapped
from tablet.latex.prose import Prose, omitted
from tablet.latex.styles import DECLARATIONS
from tablet.latex.tokens import Cursor, split, strip, word
from tablet.latex.vocabulary import DISPLAYS, FLOATS, LISTS, THEOREMS

_TABLES = {"tabular": "[", "longtable": "[", "tabular*": "{[", "tabularx": "{["}
PICTURES = {"tikzpicture", "picture", "pspicture", "pgfpicture"}
_TRANSPARENT = {
    **dict.fromkeys(
        (
            *("document", "center", "flushleft", "flushright", "framed", "small", "footnotesize"),
            *("subequations", "sloppypar", "samepage", "appendices", "appendix", "landscape"),
            *("frontmatter", "shaded", "singlespace", "scriptsize", "large"),
            *("toappendix", "textAtEnd"),
        ),
        "",
    ),
    **dict.fromkeys(("mdframed", "tcolorbox"), "["),
    **dict.fromkeys(("multicols", "spacing", "otherlanguage", "adjustbox"), "{"),
    "minipage": "[[[{",
}
_BARE_MATHS = {"aligned", "gathered", "cases", "array", "pmatrix", "bmatrix", "split", "tikzcd"}


class Typesetter(Prose):
    def __init__(self, links: Links) -> None:
        super().__init__(links)
        self._level = 0
        self._resumed = 0
        self.handlers["\\caption"] = self._caption
        self.handlers["\\includegraphics"] = self._graphics

    def environment(self, name: str, tokens: list[str]) -> list[Piece]:
        cursor = Cursor(tokens)
        if name in DISPLAYS or name == "math":
            return self.formula(tokens, name if name != "math" else "")
        if name in _BARE_MATHS:
            return self.formula([f"\\begin{{{name}}}", *tokens, f"\\end{{{name}}}"], "[")
        if name in LISTS:
            return self._list(name, cursor)
        if name in _TABLES:
            cursor.skip(_TABLES[name])
            return [self._table(cursor)]
        if name in PICTURES:
            return [omitted("A picture is not drawn here.")]
        if name in FLOATS:
            cursor.skip("[{{" if name.startswith("wrap") else "[{" if "sub" in name else "[")
            return [self._float(self.pieces(cursor.rest()))]
        if name in ("quote", "quotation", "verse", "displayquote"):
            return [Block(element("blockquote", flow(self.pieces(tokens))))]
        if name == "abstract":
            return [Block(element("div", flow(self.pieces(tokens)), "abstract"), "abstract")]
        if name == "thebibliography":
            return self._bibliography(cursor)
        if name in ("proof", "proof*"):
            title = self.line(cursor.optional() or ["Proof"]).removesuffix(".")
            head = element("span", title + ".", "proof-head")
            return [Block(element("div", flow(self.pieces(cursor.rest()), head), "proof"))]
        if printed := THEOREMS.get(name.rstrip("*")):
            return [Block(self.result(printed, cursor.optional(), cursor.rest()))]
        if name in _TRANSPARENT:
            cursor.skip(_TRANSPARENT[name])
            return [BREAK, *self.pieces(cursor.rest()), BREAK]
        if tags := DECLARATIONS.get("\\" + name):
            return wrapped(self.pieces(tokens), *tags)
        edges = unknown(f"\\begin{{{name}}}"), unknown(f"\\end{{{name}}}")
        return [BREAK, edges[0], " ", *self.pieces(tokens), " ", edges[1], BREAK]

    def result(self, name: str, title: list[str] | None, body: list[str], anchor: str = "") -> str:
        """`name` is HTML."""
        head = f"{name} ({self.line(title)})".strip() if title else name
        html = flow(self.pieces(body), element("span", head + ".", "result-head") if head else "")
        identity = f' id="{escape(anchor)}"' if anchor else ""
        return f'<div class="result"{identity}>{html}</div>'

    def _list(self, name: str, cursor: Cursor) -> list[Piece]:
        settings = cursor.optional()
        cursor.skip("{{" if name == "list" else "")
        before, *items = split(cursor.rest(), "\\item")
        numbers = Items(settings, self._level, self._resumed) if "enum" in name else None
        found = self.pieces(before)
        self._level += numbers is not None
        rows = []
        for item in items:
            cursor = Cursor(item)
            label = cursor.optional()
            if label is None and numbers:
                label = numbers.next()
            head = element("span", self.line(label), "item-label") if label else ""
            html = flow(self.pieces(cursor.rest()), head)
            rows.append(element("li", html, "" if label is None else "labelled"))
        if numbers:
            self._level -= 1
            self._resumed = numbers.count
        return [*found, Block(element("ol" if numbers else "ul", "".join(rows)))]

    def _table(self, cursor: Cursor) -> Block:
        aligns = formulas.columns(cursor.argument()).replace("|", "")
        rows = []
        for tokens in split(cursor.rest(), "\\\\", "\\tabularnewline"):
            row = Cursor(strip(tokens))
            row.skip_length()
            cells = [
                self._cell(Cursor(cell), n, aligns) for n, cell in enumerate(split(row.rest(), "&"))
            ]
            if any(filled for _, filled in cells):
                rows.append(element("tr", "".join(html for html, _ in cells)))
        return Block(element("div", element("table", "".join(rows)), "tabular"))

    def _cell(self, cursor: Cursor, column: int, aligns: str) -> tuple[str, bool]:
        while any(map(cursor.take, ("\\hline", "\\toprule", "\\midrule", "\\cmidrule"))):
            if cursor.tokens[cursor.at - 1] == "\\cmidrule":
                cursor.optional("(", ")")
                cursor.argument()
        attributes = {"c": ' class="center"', "r": ' class="right"'}.get(aligns[column:][:1], "")
        if cursor.take("\\multicolumn"):
            span = min(max(integer(cursor.argument()) or 1, 1), limits.NESTING)
            attributes = f' class="center" colspan="{span}"'
            cursor.argument()
        html = self.line(cursor.rest())
        return f"<td{attributes}>{html}</td>", bool(html)

    def _float(self, pieces: list[Piece]) -> Block:
        """A figure that we cannot draw is one `omitted` box with its caption."""
        opening = '<div class="omitted">'
        drawn = [p for p in pieces if not (isinstance(p, Block) and p.html.startswith(opening))]
        if len(drawn) == len(pieces):
            return Block(element("div", flow(pieces), "float"))
        inner = [p.html for p in pieces if isinstance(p, Block) and p.html.startswith(opening)]
        notes = "".join(dict.fromkeys(html[len(opening) : -len("</div>")] for html in inner))
        return Block(element("div", notes + flow(drawn), "omitted"))

    def _caption(self, _: str, cursor: Cursor) -> list[Piece]:
        cursor.skip("*[")
        return [Block(element("p", self.line(cursor.argument()), "caption"))]

    def _graphics(self, _: str, cursor: Cursor) -> list[Piece]:
        cursor.skip("*[")
        name = element("code", escape(word(cursor.argument())))
        return [omitted(f"The picture {name} is not drawn here.")]

    def _bibliography(self, cursor: Cursor) -> list[Piece]:
        cursor.argument()
        rows = []
        for item in split(cursor.rest(), "\\bibitem")[1:]:
            cursor = Cursor(item)
            cursor.optional()
            key = element("span", f"[{escape(word(cursor.argument()))}]", "item-label")
            rows.append(element("li", flow(self.pieces(cursor.rest()), key), "labelled"))
        return [Block(element("ul", "".join(rows), "bibliography"), "bibliography")]
