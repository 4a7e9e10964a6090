"""Finding a manuscript's front matter, headings and results, and numbering them as LaTeX does."""

from dataclasses import dataclass, field

from tablet.latex import limits
from tablet.latex.counters import integer
from tablet.latex.numbering import Numbering, Scope, Target
from tablet.latex.tokens import MARK, PAR, Cursor, begun, ended, lex, options, short, word
from tablet.latex.vocabulary import HEADINGS, THEOREMS, commands
from tablet.paper.inputs import Place
from tablet.problems import Problem

RESULT, RESTATED, HEADING, END = (MARK + name for name in ("result ", "again ", "heading ", "end "))
_FRONT = commands("title author date thanks address email curraddr affil affiliation institute")
_BOOKS = ("book", "report", "amsbook", "memoir", "scrbook", "scrreprt")


@dataclass(frozen=True)
class Style:
    printed: list[str]
    counter: str
    """Empty where it is not numbered."""


@dataclass
class Found:
    style: Style
    target: Target
    title: list[str] | None
    body: list[str]
    begin: Place
    end: Place | None
    stop: int
    """The index of the token that ends it."""
    labels: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Heading:
    level: int
    number: str
    anchor: str
    title: list[str]


class Outline(Numbering):
    def __init__(self, tokens: list[str], places: dict[int, Place]) -> None:
        super().__init__(tokens, {})
        self.places = places
        self.results: list[Found] = []
        self.headings: list[Heading] = []
        self.front: dict[str, list[list[str]]] = {name: [] for name in _FRONT}
        self.problems: list[Problem] = []
        self.styles = {name: Style([printed], name) for name, printed in THEOREMS.items()}
        self._ends = _ends(tokens, places)
        self._open: list[tuple[int, Scope]] = []
        self._restatable: dict[str, int] = {}
        self._shared: dict[str, str] = {}
        self._depth = 3
        self._appendix = False
        self._place: Place | None = None
        self._seen: set[str] = set()
        self.handlers |= {
            **dict.fromkeys(HEADINGS, self._heading),
            **dict.fromkeys(_FRONT, self._front),
            **dict.fromkeys(commands("newtheorem spnewtheorem newmdtheoremenv"), self._newtheorem),
            **dict.fromkeys(commands("numberwithin counterwithin counterwithout"), self._within),
            "\\declaretheorem": self._declaretheorem,
            "\\newaliascnt": self._alias,
            "\\newcounter": self._newcounter,
            "\\documentclass": self._class,
            "\\appendix": self._begin_appendix,
            "\\begin{appendices}": self._begin_appendix,
            "\\begin{document}": self._document,
            "\\setcounter": self._setcounter,
        }

    def run(self) -> list[str]:
        cursor, tokens = self.cursor, self.cursor.tokens
        while self._open or cursor.more():
            stop = self.results[self._open[-1][0]].stop if self._open else len(tokens)
            at = cursor.at
            while at < stop and tokens[at][0] != "\\":
                at += 1
            self.out += tokens[cursor.at : at]
            cursor.at = at
            if at >= stop:
                if self._open:
                    self._close()
                continue
            token = cursor.next()
            if place := self.places.get(cursor.at - 1):
                self._place, self.counters.macros = place, place.macros
            if token in self._restatable:
                cursor.take("*")
                self.out.append(f"{RESTATED}{self._restatable[token]}")
            else:
                self.step(token)
        return self.out

    def equation(self, labels: list[str]) -> str:
        return self.next_equation()

    def label(self, label: str, target: Target | None) -> None:
        if label in self._seen:
            self._report(f"The label {label} is used twice.")
        self._seen.add(label)
        if self._open and target is (found := self.results[self._open[-1][0]]).target:
            found.labels.append(label)
        super().label(label, target or Target("passage", ""))

    def begin(self, name: str, token: str) -> None:
        cursor, at = self.cursor, self.cursor.at - 1
        title, command = None, ""
        if name in ("restatable", "restatable*"):
            title = cursor.optional()
            name, command = word(cursor.argument()), "\\" + word(cursor.argument())
            self.styles.setdefault(name, Style(lex(name), name))
        style = self.styles.get(name)
        if style is None and name.endswith("*") and name[:-1] in self.styles:
            style = Style(self.styles[name[:-1]].printed, "")
        if style is None or at not in self.places:
            super().begin(name, token)
        elif len(self.results) >= limits.RESULTS or len(self._open) >= 8:
            self._report(f"The limit is {limits.RESULTS:,} results, nested 8 deep.", once=True)
            super().begin(name, token)
        else:
            if command:
                self._restatable[command] = len(self.results)
            self._result(at, style, cursor.optional() if title is None else title)

    def _result(self, at: int, style: Style, title: list[str] | None) -> None:
        cursor, labels = self.cursor, []
        keys = options(title)
        if "name" in keys or "label" in keys:
            title = keys.get("name")
            labels = [word(keys["label"])] if "label" in keys else []
        elif title and "\\label" in title:
            start = title.index("\\label")
            rest = Cursor(title[start + 1 :])
            labels = [word(rest.argument())]
            title = title[:start] + rest.rest()
        stop = self._ends.get(at)
        end = None if stop is None else self.places.get(stop)
        if stop is None:
            stop = cursor.at
            while stop < len(cursor.tokens) and not _interrupts(cursor.tokens[stop], self.styles):
                stop += 1
        counter = self._shared.get(style.counter, style.counter)
        number = self.counters.step(counter) if counter else ""
        if "\\the" + style.counter in self.counters.macros.table:
            number = self.counters.printed(style.counter)
        kind = "".join(token for token in style.printed if token[0] != "\\")
        target = Target(kind, number, self.anchor(kind, number or str(len(self.results) + 1)))
        body = cursor.tokens[cursor.at : stop]
        scope = Scope("", target)
        self.out.append(f"{RESULT}{len(self.results)}")
        self._open.append((len(self.results), scope))
        self.results.append(Found(style, target, title, body, self.places[at], end, stop))
        self.scopes.append(scope)
        for label in labels:
            self.label(label, target)

    def _close(self) -> None:
        index, scope = self._open.pop()
        while self.scopes.pop() is not scope:
            pass
        found = self.results[index]
        if found.end and self.cursor.at == found.stop:
            self.cursor.at += 1
        self.out.append(f"{END}{index}")

    def _report(self, message: str, once: bool = False) -> None:
        repeated = once and self.problems and self.problems[-1].message == message
        if self._place and len(self.problems) < limits.PROBLEMS and not repeated:
            self.problems.append(Problem(self._place.source.name, self._place.line, message))

    def _heading(self, token: str) -> None:
        level, starred = HEADINGS[token], self.cursor.take("*")
        if level > 3:
            self.out.append(token)
            return
        self.cursor.optional()
        title = Cursor(self.cursor.argument())
        number = "" if starred or level > self._depth else self.counters.step(token[1:])
        kind = "section" if level > 0 else token[1:]
        kind = "appendix" if self._appendix and number else kind
        anchor = self.anchor(kind, number or word(title.tokens))
        self.scopes[-1].target = target = Target(kind, number, anchor)
        words = []
        while title.more():
            if (token := title.next()) == "\\label":
                self.label(word(title.argument()), target)
            else:
                words.append(token)
        self.out.append(f"{HEADING}{len(self.headings)}")
        self.headings.append(Heading(level, number, anchor, words))

    def _front(self, token: str) -> None:
        self.cursor.skip("*[")
        self.front[token].append(self.cursor.argument())

    def _newtheorem(self, token: str) -> None:
        cursor = self.cursor
        starred = cursor.take("*")
        cursor.optional()
        name, shared = word(cursor.argument()), word(cursor.optional())
        printed, parent = cursor.argument(), word(cursor.optional())
        cursor.skip("{{" if token == "\\spnewtheorem" else "")
        self._declare(name, printed, shared, parent, not starred)

    def _declaretheorem(self, _: str) -> None:
        before, names = self.cursor.optional(), word(self.cursor.argument())
        keys = options(before) | options(self.cursor.optional())

        def setting(*spellings: str) -> list[str]:
            return next((keys[key] for key in spellings if key in keys), [])

        for name in map(str.strip, names.split(",")[: limits.NESTING]):
            self._declare(
                name,
                setting("name", "title", "heading") or lex(name.capitalize()),
                word(setting("sibling", "numberlike", "sharenumber")),
                word(setting("numberwithin", "parent", "within")),
                word(setting("numbered")) != "no",
            )

    def _declare(
        self, name: str, printed: list[str], shared: str, parent: str, numbered: bool
    ) -> None:
        # LaTeX refuses a second declaration, and goes on with the first.
        if "\\" + name in self._seen:
            return
        self._seen.add("\\" + name)
        # LyX declares `\protect\lemmaname`, and says only later what that is.
        printed = [
            token[1:-4].capitalize() if token[0] == "\\" and token[1:].endswith("name") else token
            for token in short(printed)
            if token not in ("\\protect", "\\name")
        ]
        self.styles[name] = Style(printed, name if numbered else "")
        if shared and shared != name:
            self._shared[name] = self._shared.get(shared, shared)
        elif parent:
            self.counters.parents[name] = self._shared.get(parent, parent)

    def _alias(self, _: str) -> None:
        name, shared = word(self.cursor.argument()), word(self.cursor.argument())
        self._shared[name] = self._shared.get(shared, shared)

    def _newcounter(self, _: str) -> None:
        name = word(self.cursor.argument())
        self.counters.set(name, 0)
        if parent := word(self.cursor.optional()):
            self.counters.parents[name] = parent

    def _within(self, token: str) -> None:
        self.cursor.skip("*[")
        name, parent = word(self.cursor.argument()), word(self.cursor.argument())
        if token == "\\counterwithout":
            self.counters.parents.pop(name, None)
        else:
            self.counters.parents[name] = parent

    def _setcounter(self, token: str) -> None:
        start = self.cursor.at
        if word(self.cursor.argument()) == "secnumdepth":
            self._depth = integer(self.cursor.argument()) or 0
        else:
            self.cursor.at = start
            self.count(token, self.cursor)

    def _class(self, _: str) -> None:
        self.cursor.optional()
        if word(self.cursor.argument()) in _BOOKS:
            self._depth = 2
            below = ("section", "equation", "figure", "table")
            self.counters.parents |= dict.fromkeys(below, "chapter")

    def _begin_appendix(self, token: str) -> None:
        top = self.counters.parents.get("section", "section")
        self.counters.set(top, 0)
        self.counters.styles[top] = "\\Alph"
        self._appendix = True
        self.out.append(token)

    def _document(self, _: str) -> None:
        """Of the preamble only an abstract is kept, which some classes want there."""
        if not self.results and not self.headings:
            before = Cursor(self.out)
            before.until("", "\\begin{abstract}")
            abstract = before.environment("abstract")
            self.out[:] = ["\\begin{abstract}", *abstract, "\\end{abstract}"] if abstract else []
            self.references.clear()


def _interrupts(token: str, styles: dict[str, Style]) -> bool:
    name = begun(token)
    return token == PAR or token in HEADINGS or name == "proof" or name in styles


def _ends(tokens: list[str], places: dict[int, Place]) -> dict[int, int]:
    """For each environment that is closed, where. Of two with one end, the later gets it."""
    ends = {}
    unclosed: dict[str, list[int]] = {}
    for at in sorted(places):
        token = tokens[at] if at < len(tokens) else ""
        if name := begun(token):
            unclosed.setdefault(name, []).append(at)
        elif starts := unclosed.get(ended(token) or ""):
            ends[starts.pop()] = at
    return ends
