"""Expanding a manuscript with the files that it reads, and noting where each part stands."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass

from tablet.folder import Unreadable
from tablet.latex import limits
from tablet.latex.conditionals import CHOICES
from tablet.latex.expansion import Expander
from tablet.latex.stream import Source
from tablet.latex.table import NO_MACROS, Macros
from tablet.latex.tokens import PAR, lex, split, word
from tablet.latex.vocabulary import HEADINGS
from tablet.paper.versions import inward, own_folder

Read = Callable[[str], str | None]
# Files of the TeX distribution that preambles commonly read.
_STANDARD = {"glyphtounicode", "xy", "xypic", "amssym", "amssym.def", "epsf", "pdfcolor"}
# Authors often send copies of these along, and we know what they mean better than we can read it.
_KNOWN_PACKAGES = (
    "amsmath amssymb amsfonts amsthm amsopn amstext mathtools bm natbib cite hyperref cleveref url"
    " enumitem enumerate thmtools thm-restate etoolbox ifthen xcolor graphicx"
)


@dataclass(frozen=True)
class Place:
    source: Source
    start: int
    end: int
    """The tokens of `source` that gave this one, perhaps through a macro."""
    macros: Macros

    @property
    def line(self) -> int:
        return self.source.line(self.start)


class Reader(Expander):
    def __init__(self, main: str, text: str, read: Read, root: str) -> None:
        super().__init__(Source(main, text), NO_MACROS)
        self.places: dict[int, Place] = {}
        """For headings and the edges of environments, by their index in the output."""
        self.preamble: Macros | None = None
        self.files = {main: None}
        """Those that were read, in order."""
        self._read = read
        self._own_folder = own_folder(main)
        self._folder = posixpath.dirname(main)
        self._root = root
        self._reading = [main]
        self._packages = set(_KNOWN_PACKAGES.split())
        self._inputs = 0
        self._characters = len(text)
        self.handlers |= {
            **dict.fromkeys(("\\input", "\\include", "\\subfile"), self._input),
            **dict.fromkeys(("\\import", "\\subimport"), self._input),
            **dict.fromkeys(("\\usepackage", "\\RequirePackage"), self._package),
            **dict.fromkeys(HEADINGS, self._placed),
            "\\bibliography": self._bibliography,
            "\\label": self._placed,
            "\\end{document}": self._end,
            "\\begin{document}": self._begin,
            "\\documentclass": self._class,
        }

    def environment(self, token: str) -> None:
        if not self.is_apart:
            self.places[len(self.out)] = Place(
                self.source, self.start, self.source.at, self.snapshot()
            )

    def _placed(self, token: str) -> None:
        self.environment(token)
        self.out.append(token)

    def _class(self, token: str) -> None:
        if len(self._reading) > 1 and self.preamble is not None:
            self.optional()
            self.until("\\begin{document}")
        else:
            self.out.append(token)

    def _begin(self, token: str) -> None:
        if self.preamble is None:
            self.preamble = self.snapshot()
            self.out.append(token)

    def _end(self, _: str) -> None:
        self.pending.clear()
        self.source.at = len(self.source.tokens)

    def _input(self, command: str) -> None:
        self.skip_blanks()
        if self.peek() == "{":
            tokens = self.argument()
        else:
            tokens = []
            while (token := self.peek()) and token not in (" ", PAR, "}") and token[0] != "\\":
                tokens.append(self.next())
        name = word(self.expand(tokens)).strip('"')
        if command.endswith("import"):
            name = posixpath.join(name, word(self.expand(self.argument())))
        names = [name] if name.endswith(".tex") else [name + ".tex", name]
        if not self._follow(names, f"{command}{{{name}}}") and name not in _STANDARD:
            shown = name if "." in posixpath.basename(name) else names[0]
            self.report(f"{command}{{{name}}} is not read: the file {shown} is missing.")
            self.out += ["\\input", "{", *lex(name), "}"]

    def _package(self, command: str) -> None:
        self.optional()
        for part in split(self.argument(), ","):
            name = word(part)
            if name not in self._packages:
                self._packages.add(name)
                self._follow([name + ".sty"], f"{command}{{{name}}}")

    def _bibliography(self, command: str) -> None:
        names = self.argument()
        compiled = posixpath.splitext(posixpath.basename(self._reading[0]))[0] + ".bbl"
        if not self._follow([compiled], command):
            self.out += [command, "{", *names, "}"]

    def _follow(self, names: list[str], what: str) -> bool:
        """False where there is no such file. Any other fault is reported here."""
        self._inputs += 1
        folders = dict.fromkeys([self._folder, posixpath.dirname(self.source.name), self._root])
        paths = [posixpath.normpath(posixpath.join(f, name)) for f in folders for name in names]
        if self._own_folder:
            here = posixpath.dirname(self.source.name)
            own = [f"{self._own_folder}/{inward(name)}" for name in names]
            own += [posixpath.normpath(posixpath.join(here, name)) for name in names]
            paths = [path for path in own if path.startswith(f"{self._own_folder}/")] + paths
        inside = [path for path in paths if self._is_inside(path)]
        fault = ""
        if not inside or names[0].startswith(("~", "|")) or names[0][1:2] == ":":
            fault = "It leads outside the manuscript's folder."
        elif self._inputs > limits.INPUTS or len(self._reading) > limits.INPUT_DEPTH:
            fault = f"The limit is {limits.INPUTS:,} inputs, {limits.INPUT_DEPTH} deep."
        elif self.is_apart:
            fault = "It stands inside a definition."
        else:
            for path in inside:
                try:
                    text = self._read(path)
                except Unreadable as error:
                    fault = str(error)
                    break
                if text is not None:
                    fault = self._enter(path, text)
                    break
            else:
                return False
        if fault:
            self.report(f"{what} is not read. {fault}")
        return True

    def _is_inside(self, path: str) -> bool:
        if path.startswith("/") or path.split("/")[0] == "..":
            return False
        return not self._root or path.startswith(self._root + "/")

    def _enter(self, path: str, text: str) -> str:
        if path in self._reading:
            return f"{path} is already being read, so the inputs form a cycle."
        self._characters += len(text)
        if self._characters > limits.CHARACTERS:
            self._inputs = limits.INPUTS
            return f"The manuscript is longer than the limit of {limits.CHARACTERS:,} characters."
        self._reading.append(path)
        self.files[path] = None
        if path.endswith(".sty"):
            self._include_package(Source(path, text))
        else:
            self.include(Source(path, text))
        self._reading.pop()
        return ""

    def _include_package(self, source: Source) -> None:
        """A package is written in more of TeX than we follow, so its faults are likely ours."""
        before = dict(self.table)
        problems, groups, conditions = len(self.problems), len(self.groups), len(self.conditions)
        self.include(source)
        del self.problems[problems:], self.groups[groups:], self.conditions[conditions:]
        self.maths = ""
        self.budget -= len(before)
        new = [name for name, macro in self.table.items() if before.get(name) is not macro]
        # What rests on LaTeX's internals is better left with its usual meaning, or its name.
        for _ in range(limits.INPUT_DEPTH):
            opaque = [name for name in new if name in self.table and self._is_opaque(name)]
            if not opaque:
                break
            for name in opaque:
                if name.startswith("\\begin{"):
                    self.define("\\end" + name[6:], None)
                elif name.startswith("\\end{"):
                    self.define("\\begin" + name[4:], None)
                self.define(name, None)

    def _is_opaque(self, name: str) -> bool:
        macro = self.table[name]
        return any(
            "@" in token[1:] and token != "\\@" and token not in self.table and token not in CHOICES
            for token in (macro.alias, *macro.body)
        )
