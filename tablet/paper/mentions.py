"""The files that a manuscript may read, going by its source text alone.

In doubt a file counts. These rules are fixed for `basis.VERSION`.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from tablet.paper.units import LITERAL
from tablet.paper.versions import FOLDER, inward, own_folder

How = Literal["text", "package", "data"]

_READS = re.compile(
    rf"\\\\|\\%|%.*+|{LITERAL}"
    r"|\\(?P<command>[A-Za-z@]{0,30}?(?:[iI]nput|[iI]nclude|[iI]mport|[fF]ile|[lL]oad|[rR]ead"
    r"|[pP]ackage|documentclass|documentstyle|addplot|csv|tikzfig)[A-Za-z@]*+)"
)
_ARGUMENT = re.compile(
    r"(?:\s|%.*+|\*|\[[^\]]{0,2000}+\]|(?:table|file)(?=[\s\[{])){0,200}+"
    r"(?:\{(?P<braced>[^{}]{0,2000}+)\}|(?P<bare>[\w./-]{1,500}+)(?![\\#]))"
)
_SPLICES = re.compile(r"@?input|include|subfile(include)?|InputIfFileExists|(sub)?(import|\w+from)")
_PACKAGES = re.compile(r"usepackage|RequirePackage\w*|LoadClass\w*|document(class|style)")
_ENDINGS: dict[How, tuple[str, ...]] = {
    "text": (".tex", ""),
    "package": (".sty", ".cls"),
    "data": ("", ".tex", ".tikz", ".pdf", ".png", ".jpg", ".jpeg", ".eps"),
}
# The bibliography, and what LaTeX itself writes.
_NO_PART = (".bbl", ".bib", ".bst", ".aux", ".toc", ".lof", ".lot")
_LATEX = (".tex", ".ltx", ".sty", ".cls", ".clo", ".def", ".cfg", ".tikz", ".pgf", ".inc")
_WHOLE_DOCUMENT = re.compile(r"(?m)^[^%\n]*?\\documentclass\s*+(\[[^\]]*+\])?\s*+\{(?!s[ut][ba])")


class Mention(NamedTuple):
    end: int
    """Where the command ends, with its arguments."""
    path: str
    is_in_place: bool
    """Whether the file's text stands for the command."""


class Mentions:
    """`files` is asked for nothing outside `root`, and is listed only if a macro names an input."""

    def __init__(self, main: str, files: Mapping[str, str], root: str) -> None:
        self._main, self._files, self._root = main, files, root
        self.texts = {main: files.get(main, "")}
        """The main file, and each that it may read."""
        self.latex = {main}
        """Those that are LaTeX. In the others `%` and spacing may mean anything."""
        self.of: dict[str, list[Mention]] = {}
        self._patterns: set[str] = set()
        self._waiting = [main]
        for path in self._waiting:
            self.of[path] = list(self._found_in(path))

    def _found_in(self, path: str) -> Iterator[Mention]:
        for found in _READS.finditer(self.texts[path]):
            if not (command := found["command"]) or command == "includeonly":
                continue
            how: How = "package" if _PACKAGES.fullmatch(command) else "data"
            how = "text" if _SPLICES.fullmatch(command) else how
            is_import = how == "text" and bool(re.search("import|from", command))
            count = 3 if how == "data" else 1 + is_import
            names, end = _arguments(self.texts[path], found.end(), count)
            if is_import:
                names = [posixpath.join(*names)]
            elif how == "package":
                names = [name for name in names[0].split(",") if name.strip()] or [""]
            for name in map(str.strip, names):
                if name and not re.search(r"[\\#]", name):
                    for other in self._named(name, _ENDINGS[how], path):
                        self._add(other, how != "data")
                        is_in_place = how == "text" or other not in self.latex
                        yield Mention(end, other, is_in_place)
                elif how != "data":
                    self._add_any(name, how)

    def _add(self, path: str, is_latex: bool) -> None:
        self.texts.setdefault(path, self._files[path])
        if (is_latex or path.endswith(_LATEX)) and path not in self.latex:
            self.latex.add(path)
            self._waiting.append(path)

    def _named(self, name: str, endings: tuple[str, ...], within: str) -> list[str]:
        here, own = posixpath.dirname(within), own_folder(self._main)
        folders = (posixpath.dirname(self._main), here, self._root)
        stems = [posixpath.normpath(posixpath.join(folder, name)) for folder in folders]
        choices = [stems]
        if own:
            inner = (f"{own}/{inward(name)}", stems[1])
            choices.insert(0, [stem for stem in inner if stem.startswith(f"{own}/")])
        for choice in choices:
            paths = dict.fromkeys(stem + ending for stem in choice for ending in endings)
            if found := [path for path in paths if self._may_count(path) and path in self._files]:
                return found
        return []

    def _may_count(self, path: str) -> bool:
        is_outside = path.startswith("/") or path.split("/")[0] == ".."
        is_inside = not is_outside and (not self._root or path.startswith(f"{self._root}/"))
        return is_inside and path != self._main and not path.endswith(_NO_PART)

    def _add_any(self, name: str, how: How) -> None:
        """A macro makes up part of this name, so it may be that of any file that ends alike."""
        last = posixpath.basename(name)
        tail = re.split(r"\\[A-Za-z@]*+\s*+|#+\d?", last)[-1]
        endings = _ENDINGS[how] if how == "package" else ("",) if "." in tail else _LATEX
        pattern = f"{re.escape(tail)}(?:{'|'.join(map(re.escape, endings))})\\Z"
        if pattern in self._patterns:
            return
        self._patterns.add(pattern)
        own = own_folder(self._main)
        for path in sorted(filter(re.compile(pattern).search, self._files)):
            is_ours = path.startswith(f"{own}/") if own else not path.startswith(FOLDER)
            if is_ours and self._may_count(path):
                text = self._files.get(path)
                if text is not None and not _WHOLE_DOCUMENT.search(text):
                    self._add(path, True)


def _arguments(text: str, at: int, most: int) -> tuple[list[str], int]:
    """With where they end. One that cannot be made out is empty."""
    names: list[str] = []
    while len(names) < most and (found := _ARGUMENT.match(text, at)):
        if found["bare"] and (names or most > 1):
            break
        names.append(re.sub(r"%.*+\s*+", "", found["bare"] or found["braced"]).strip().strip('"'))
        at = found.end()
    return names or [""], at
