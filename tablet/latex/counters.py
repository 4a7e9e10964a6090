"""LaTeX's counters, and how they are printed."""

import re
from collections import Counter

from tablet.latex.table import NO_MACROS
from tablet.latex.tokens import Cursor, join, lex, options, short, word
from tablet.latex.vocabulary import commands

STYLES = commands("arabic roman Roman alph Alph")
_NUMERALS = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_SHORT_STYLES = {"1": "\\arabic", "a": "\\alph", "A": "\\Alph", "i": "\\roman", "I": "\\Roman"}
_DEFAULT_ITEMS = [lex(r"\arabic*."), lex(r"(\alph*)"), lex(r"\roman*."), lex(r"\Alph*.")]
_LONGEST = 60


def styled(style: str, value: int) -> str:
    text = str(value)
    if style.lower() == "\\alph" and 0 < value <= 26:
        text = chr(ord("a") + value - 1)
    elif style.lower() == "\\roman" and 0 < value < 4000:
        text = ""
        for size, numeral in _NUMERALS:
            count, value = divmod(value, size)
            text += numeral * count
    return text.upper() if style[1].isupper() else text


def integer(tokens: list[str] | None) -> int | None:
    text = word(tokens)
    return int(text) if re.fullmatch("[-+]?[0-9]{1,9}", text) else None


class Items:
    """The labels of an `enumerate`, whose options may be those of enumitem or of enumerate."""

    def __init__(self, settings: list[str] | None, level: int, resumed: int = 0) -> None:
        found = options(settings)
        start = integer(found.get("start"))
        self.count = resumed if "resume" in found else 0 if start is None else start - 1
        self.is_default = False
        self.pattern = short(found.get("label", found.get("label*", [])))
        if not self.pattern:
            self.pattern = self._short(next(iter(found))) if not next(iter(found.values())) else []
        if not self.pattern:
            self.pattern, self.is_default = _DEFAULT_ITEMS[level % 4], True

    @staticmethod
    def _short(text: str) -> list[str]:
        if re.fullmatch(r"[a-z]{3,}\*?", text):
            return []
        pattern: list[str] = []
        depth, placed = 0, False
        for token in short(lex(text[:_LONGEST])):
            depth += (token == "{") - (token == "}")
            if not placed and not depth and token[-1] in _SHORT_STYLES and len(token) <= 2:
                pattern += filter(None, [token[:-1], _SHORT_STYLES[token[-1]], "*"])
                placed = True
            else:
                pattern.append(token)
        return pattern if placed else []

    def next(self) -> list[str]:
        self.count += 1
        cursor = Cursor(self.pattern)
        label = []
        while cursor.more():
            token = cursor.next()
            if token in STYLES:
                cursor.argument()
                token = styled(token, self.count)
            label.append(token)
        return label


class Counters:
    def __init__(self) -> None:
        self.values: Counter[str] = Counter()
        self.parents = {
            "subsection": "section",
            "subsubsection": "subsection",
            "paragraph": "subsubsection",
        }
        self.styles = {"part": "\\Roman"}
        self.macros = NO_MACROS
        r"""Those in force, which may redefine a counter's `\the...`."""
        self._stepped: dict[str, int] = {}
        self._clock = 0
        self._fuel = 0

    def value(self, name: str) -> int:
        # A step resets the counters below it. They find that out here, so that a step stays cheap.
        above = name
        for _ in range(8):
            above = self.parents.get(above, "")
            if self._stepped.get(above, 0) > self._stepped.get(name, 0):
                return 0
        return self.values[name]

    def set(self, name: str, value: int) -> None:
        self.values[name] = value
        above = self.parents.get(name, "")
        self._stepped[name] = max(self._stepped.get(name, 0), self._latest(above))

    def _latest(self, name: str) -> int:
        latest = 0
        for _ in range(8):
            latest = max(latest, self._stepped.get(name, 0))
            name = self.parents.get(name, "")
        return latest

    def step(self, name: str) -> str:
        self.values[name] = self.value(name) + 1
        self._clock += 1
        self._stepped[name] = self._clock
        return self.printed(name)

    def printed(self, name: str) -> str:
        self._fuel = _LONGEST
        return self._printed(name)[:_LONGEST]

    def _printed(self, name: str) -> str:
        self._fuel -= 2
        if self._fuel < 0:
            return ""
        if macro := self.macros.table.get("\\the" + name):
            return self._format([macro.alias] if macro.alias else short(macro.body))
        own = styled(self.styles.get(name, "\\arabic"), self.value(name))
        return f"{self._printed(self.parents[name])}.{own}" if name in self.parents else own

    def _format(self, tokens: list[str]) -> str:
        cursor = Cursor(tokens)
        parts = []
        while cursor.more():
            token = cursor.next()
            if token in STYLES:
                token = styled(token, self.value(word(cursor.argument())))
            elif token.startswith("\\the") and token != "\\theta":
                token = self._printed(token[4:])
            parts.append(token)
        return join(filter(None, parts))
