"""Whatever the input, nothing raises, and the HTML holds only our own markup."""

import re
from html.parser import HTMLParser

from hypothesis import given, settings
from hypothesis import strategies as st

from tablet.latex.canonical import canonical, expanded
from tablet.latex.html import Links, plain_text, render, render_inline
from tablet.latex.macros import read_macros
from tablet.latex.node import read_node_tex
from tablet.paper.html import render_paper
from tablet.paper.manuscript import read_paper

COMMANDS = (
    "a b def edef let newcommand newenvironment NewDocumentCommand csname endcsname expandafter"
    " iffalse iftrue ifx if else fi noderef ref cref cite label url href verb item section emph"
    " bf footnote caption tag text intertext multicolumn hyperref newtheorem input bibitem title"
    " includegraphics begin end theequation setcounter sout H ( ) [ ] \\ ' %"
)
ENVIRONMENTS = "theorem proof align equation enumerate tabular figure verbatim document restatable"
PARTS = [
    *(f"\\{name}" for name in COMMANDS.split()),
    *(f"\\{name}{{" for name in COMMANDS.split()),
    *(f"\\{edge}{{{name}}}" for name in ENVIRONMENTS.split() for edge in ("begin", "end")),
    *"{}}}}[]$$&#%*^_~, \n\0\1\2x1",
    *("#1", "\n\n", "<b>", '" x="', "'", "&lt;", "https://example.org/", "javascript:"),
]
sources = st.lists(st.sampled_from(PARTS) | st.text(max_size=2), max_size=30).map("".join)

TAGS = {"p", "div", "span", "a", "em", "i", "strong", "code", "pre", "u", "del", "sup", "sub"}
TAGS |= {"ul", "ol", "li", "table", "tr", "td", "blockquote", "h2", "h3", "h4"}
VALUES = {
    "class": r"[a-z -]+",
    "id": r"[\w-]+",
    "href": r"/n/|#[\w-]+|https?://[^\s\"<>]+",
    "rel": "noopener noreferrer",
    "colspan": r"\d+",
}


class Checker(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = []

    def handle_starttag(self, tag, attrs):
        assert tag in TAGS or tag == "br"
        for name, value in attrs:
            assert re.fullmatch(VALUES[name], value, re.IGNORECASE)
        if tag != "br":
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag


def check(source):
    links = Links(lambda name: "/n/" if len(name) % 2 else None)
    macros, _ = read_macros(source, "header.tex")
    paper = read_paper("main.tex", {"main.tex": source}.get)
    passages = render_paper(paper, links)
    pages = [render(source, macros, links), render_inline(source, macros, links)]
    for page in pages + [passage.html for passage in passages]:
        checker = Checker()
        checker.feed(page)
        checker.close()
        assert checker.open == []
    assert len({passage.anchor for passage in passages}) == len(passages)
    assert not re.search("[\0-\x1f]", plain_text(source, macros))
    assert canonical(source, macros) == canonical(source, read_macros(source, "other.tex")[0])
    assert "\2" not in expanded(source, macros)
    assert all(problem.line >= 1 for problem in read_node_tex(source, "A.tex").problems)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(sources)
def test_any_input_gives_only_our_own_markup(source):
    check(source)
