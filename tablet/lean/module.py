"""The Lean side of a node: its imports, its statement and proof, and the text of its meaning."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from tablet.lean.commands import PROOFS, Command, split_commands, statement_end
from tablet.lean.text import NAME, Span, blank, comments_and_strings, parts
from tablet.problems import Problem, line_at

_IMPORT = re.compile(
    rf"\s*(?:(?:module|prelude)\s+)*(?:(?:public|meta)\s+)*import\s+(?:all\s+)?({NAME.pattern})"
)
_BODY = re.compile(r"--\s*BODY\s*")
_NODE_MARKER = re.compile(r"--\s*\[TABLET NODE:.*\]\s*")
_BODY_OPENING = re.compile(r"(?::=\s*by|:=|\bby|\bwhere)\Z")
_HOLE = re.compile(r"(?<![\w'.])(?:_root_\.)?(?:sorry|sorryAx|admit)(?![\w'!?])")
# A longer proof may need more time, which says nothing about the statement.
_EFFORT_OPTION = re.compile(
    r"set_option\s+(?:(?:synthInstance\.)?max\w+|linter\.[\w.]+)\s+\w+(?:\s+in\b)?"
)


@dataclass(frozen=True)
class LeanModule:
    """A file's text, taken apart on demand. `node` is empty for the preamble and its like."""

    text: str
    file: str
    node: str = ""

    @cached_property
    def _hidden(self) -> tuple[list[Span], list[Span]]:
        return comments_and_strings(self.text)

    @cached_property
    def code(self) -> str:
        comments, strings = self._hidden
        return blank(self.text, comments + strings)

    @cached_property
    def _import_lines(self) -> list[re.Match[str]]:
        found: list[re.Match[str]] = []
        while match := _IMPORT.match(self.code, found[-1].end() if found else 0):
            found.append(match)
        return found

    @property
    def imports(self) -> list[tuple[str, int]]:
        """Each imported module, with its line."""
        return [(".".join(parts(m[1])), line_at(self.text, m.start(1))) for m in self._import_lines]

    @property
    def _imports_end(self) -> int:
        return self._import_lines[-1].end() if self._import_lines else 0

    @cached_property
    def commands(self) -> list[Command]:
        return split_commands(self.code)

    @cached_property
    def principal(self) -> Command | None:
        """The declaration named like the node, else the one that holds the marker."""
        declared = [command for command in self.commands if command.name and self.node]
        named = [command for command in declared if command.name == self.node]
        marked = [c for c in declared if any(c.start < at < c.end for at, _ in self._markers)]
        return next(iter(named or marked or declared), None)

    @property
    def carries_proof(self) -> bool:
        return self.principal is not None and self.principal.keyword in PROOFS | {"instance"}

    @property
    def has_hole(self) -> bool:
        return ("sorry" in self.code or "admit" in self.code) and bool(_HOLE.search(self.code))

    def _line_comments(self, pattern: re.Pattern[str]) -> list[Span]:
        return [
            (start, end)
            for start, end in self._hidden[0]
            if pattern.fullmatch(self.text, start, end)
            and not self.text[self.text.rfind("\n", 0, start) + 1 : start].strip()
        ]

    @cached_property
    def _markers(self) -> list[Span]:
        return self._line_comments(_BODY)

    @cached_property
    def _split(self) -> tuple[int, int] | None:
        """Where the statement ends and where its marker stands, if one is in its right place."""
        principal = self.principal
        inside = [
            at for at, _ in self._markers if principal and principal.start < at < principal.end
        ]
        if principal is None or not inside:
            return None
        head = self.code[: inside[0]].rstrip()
        opening = _BODY_OPENING.search(head, max(0, len(head) - 200))
        if opening is None:
            return None
        if principal.keyword not in PROOFS or opening[0] == "where":
            return opening.start(), inside[0]
        # After `let x :=` the statement goes on, and a marker there would fold the rest away.
        if statement_end(self.code, principal.start, len(head)) is None:
            return None
        return opening.start(), inside[0]

    @cached_property
    def lemmas(self) -> list[Command]:
        """The theorems beside the principal declaration. Most serve its proof and nothing else."""
        return [c for c in self.commands if c.keyword in PROOFS and c is not self.principal]

    def statement_of(self, lemma: Command) -> Span:
        return lemma.start, statement_end(self.code, lemma.start, lemma.end) or lemma.end

    def meaning(self, cited: Collection[str] = ()) -> str:
        """All that a reviewer must read: the file without imports, comments and theorems' proofs.

        Of the further theorems, only the statements of the `cited` ones stay. An instance stays
        whole, since its text does not tell a proof from data.
        """
        dropped = [(0, self._imports_end), *self._hidden[0]]
        if self._split and self.principal and self.principal.keyword in PROOFS:
            dropped.append((self._split[0], self.principal.end))
        for lemma in self.lemmas:
            start = self.statement_of(lemma)[1] if lemma.short_name in cited else lemma.start
            dropped.append((start, lemma.end))
        for command in self.commands:
            if option := _EFFORT_OPTION.match(self.code, command.start):
                dropped.append(option.span())
        kept = blank(self.text, dropped, keep_lines=False)
        lines = (line.rstrip() for line in kept.split("\n"))
        return "\n".join(filter(None, lines))

    @cached_property
    def shown_lines(self) -> tuple[list[int], list[int]]:
        """The numbers of the statement's lines and the proof's, without imports and markers."""
        lines = self.text.split("\n")
        markers = self._line_comments(_NODE_MARKER) + (self._markers if self._split else [])
        skipped = {line_at(self.text, start) for start, _ in markers}
        # Code may share the last import's line.
        if self._import_lines:
            last = line_at(self.text, self._imports_end)
            shared = self.code[self._imports_end :].partition("\n")[0].strip()
            skipped.update(range(1, last if shared else last + 1))
        border = len(lines) + 1
        if self._split and self.principal and self.principal.keyword in PROOFS:
            border = line_at(self.text, self._split[1])

        def tidy(numbers: range) -> list[int]:
            kept: list[int] = []
            for number in numbers:
                follows_text = bool(kept and lines[kept[-1] - 1].strip())
                if number not in skipped and (lines[number - 1].strip() or follows_text):
                    kept.append(number)
            return kept[:-1] if kept and not lines[kept[-1] - 1].strip() else kept

        return tidy(range(1, border)), tidy(range(border, len(lines) + 1))

    @property
    def problems(self) -> list[Problem]:
        found = [
            (command.start, f"It declares the axiom {command.name}, which nothing proves.")
            for command in self.commands
            if command.keyword == "axiom"
        ]
        comments, strings = self._hidden
        if comments and comments[-1][1] == len(self.text):
            last = self.text[comments[-1][0] :]
            if last.startswith("/-") and not last.endswith("-/"):
                found.append((comments[-1][0], "This comment is never closed."))
        if strings and strings[-1][1] == len(self.text):
            found.append((strings[-1][0], "This string is never closed."))
        if self.node:
            found += self._node_faults()
        return [Problem(self.file, line_at(self.text, at), message) for at, message in found]

    def _node_faults(self) -> list[tuple[int, str]]:
        if self.principal is None:
            return [(0, f"It has no declaration. One named {self.node} was expected.")]
        found = [(at, "A second `-- BODY` marker.") for at, _ in self._markers[1:2]]
        if self.principal.name != self.node:
            message = f"It declares {self.principal.name}, where {self.node} was expected."
            found.append((self.principal.start, message))
        if not self._markers:
            message = "No `-- BODY` marker ends the statement, so all of the file counts as it."
            found.append((self.principal.start, message))
        elif self._split is None:
            message = (
                "This `-- BODY` is not at the statement's end, so all of the file counts as it."
            )
            found.append((self._markers[0][0], message))
        return found
