"""What the examiner is given: a closure's terms, cut out of the export and made safe to print."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import orjson

from checker import names, terms
from checker.modules import Modules
from checker.names import Name, Part
from checker.packages import Packages
from checker.statements.declarations import Binder, binders, code_of, declarations
from checker.statements.report import Statements
from checker.terms import Block, Constant, Export
from tablet.lean.module import LeanModule

_BINDERS = ("default", "implicit", "strictImplicit", "instImplicit")
_BRACKETS = ("(", "{", "⦃", "[")
_BINDING = (terms.LAMBDA, terms.FORALL, terms.LET)


@dataclass(frozen=True)
class Subject:
    job: dict[str, Any]
    """As `lean/Examiner/Loading.lean` reads it."""
    constants: dict[int, Name]
    """By their numbers in the job."""
    packages: Packages


def read_subject(
    export: Export,
    statements: Statements,
    modules: Modules,
    built: Collection[Name],
    files: Mapping[str, str],
) -> Subject:
    seen = statements.constants
    own = {name for name in seen if seen[name].module}
    blocks = [block for block in export.blocks if block.constants[0].name in own]
    tables = _Tables(export, own, [term for block in blocks for term in _terms_of(block)])
    library = sorted({name for constant in seen.values() for name in constant.mentions} - own)
    sources = _sources(built, files)
    imports = {m for text in sources.values() for m, _ in LeanModule(text, "").imports}
    imports = {"Init", *(names.join(module.split(".")) for module in imports)}
    written = {m: _parameters(sources.get(m, "")) for m in {seen[name].module for name in own}}

    def entries(block: Block) -> list[dict[str, Any]]:
        name = block.constants[0].name
        given = written[seen[name].module].get(names.join(written_parts(name)), ())
        return tables.block(block, seen[name].auxiliary, given)

    job = {
        "imports": [names.split(module) for module in sorted(imports) if module not in modules],
        "blocks": list(map(entries, blocks)),
        "library": list(map(tables.constant, library)),
        "axioms": [tables.constant(name) for name in seen if name not in own],
    }
    job |= {"names": tables.names, "levels": tables.levels, "literals": tables.literals}
    constants = {number: name for name, number in tables.constants.items()}
    return Subject(job | {"terms": tables.terms}, constants, modules.packages)


def written_parts(name: Name) -> list[Part]:
    """A private name without the module that Lean puts in front."""
    parts = names.split(name)
    return parts[parts.index(0) + 1 :] if parts[:1] == ["_private"] and 0 in parts[:-1] else parts


def _sources(built: Collection[Name], files: Mapping[str, str]) -> dict[Name, str]:
    """A package that lies inside the tablet has its folder in front of its modules' names."""
    found, wanted = {}, set(built)
    for file in sorted((f for f in files if f.endswith(".lean")), key=len, reverse=True):
        parts = file.removesuffix(".lean").split("/")
        for module in wanted.intersection(names.join(parts[i:]) for i in range(len(parts))):
            found[module] = files[file]
    return found


def _parameters(source: str) -> dict[Name, list[Binder]]:
    """Each declaration's parameters, where the text shows them all."""
    code, found = code_of(source), {}
    for declaration in declarations(code):
        given = binders(code, *declaration.span)[0]
        if not declaration.variables and all(b.bracket in _BRACKETS for b in given):
            found[declaration.name] = [replace(b, name=b.name.strip("«»")) for b in given]
    return found


def _terms_of(block: Block) -> Iterable[int]:
    for constant in block.constants:
        if constant.kind != "recursor":
            yield constant.type
        if constant.kind == "definition":
            yield constant.terms[0]


def _printable(part: Part) -> Part:
    """Lean prints a line break in a name as it is, and hides all that follows `_@`."""
    if part in ("_@", "_hyg"):
        return "made"
    return part if isinstance(part, int) else names.spell(part).removeprefix("«").removesuffix("»")


class _Tables:
    def __init__(self, export: Export, own: Collection[Name], roots: Sequence[int]) -> None:
        self._export = export
        self.names: list[list[Part]] = []
        self.constants: dict[Name, int] = {}
        self.levels: list[list[int]] = []
        self.literals: list[str] = []
        self.terms: list[list[int]] = []
        self._words: dict[Part, int] = {}
        self._levels: dict[int, int] = {}
        self._name_own(own)
        inside = sorted(export.under(roots))
        self._numbers = {term: i for i, term in enumerate(inside)}
        self._binders = _read_binders(export, {t for t in inside if export.tags[t] in _BINDING})
        self.terms += map(self._term, inside)

    def _name_own(self, own: Collection[Name]) -> None:
        """Each gets a name that no other has, and keeps its place under its type's name."""
        taken = set(self._export.constants).difference(own)
        chosen: dict[Name, list[Part]] = {}
        for name in sorted(own, key=lambda n: (n.startswith("_private"), len(n), n)):
            *before, last = written_parts(name) or [""]
            parts = chosen.get(names.join(names.split(name)[:-1]), list(map(_printable, before)))
            last = _printable(last)
            while names.join([*parts, last]) in taken:
                last = f"{last}'"
            chosen[name] = [*parts, last]
            taken.add(names.join(chosen[name]))
            self.constants[name] = self._add(chosen[name])

    def _add(self, parts: list[Part]) -> int:
        self.names.append(parts)
        return len(self.names) - 1

    def constant(self, name: Name) -> int:
        if name not in self.constants:
            self.constants[name] = self._add(names.split(name))
        return self.constants[name]

    def _word(self, word: Part) -> int:
        if word not in self._words:
            self._words[word] = self._add([str(_printable(word))])
        return self._words[word]

    def _level(self, root: int) -> int:
        rows, waiting = self._export.levels, [root]
        while root not in self._levels:
            tag, a, b = rows[waiting[-1]]
            below = {terms.SUCC: [a], terms.MAX: [a, b], terms.IMAX: [a, b]}.get(tag, [])
            if missing := [level for level in below if level not in self._levels]:
                waiting.append(missing[0])
                continue
            named = [self._word(self._export.names[a])] if tag == terms.PARAMETER else []
            self._levels[waiting.pop()] = len(self.levels)
            self.levels.append([tag, *named, *(self._levels[level] for level in below)])
        return self._levels[root]

    def _term(self, term: int) -> list[int]:
        e, number = self._export, self._numbers
        tag, a, b, c = e.tags[term], e.a[term], e.b[term], e.c[term]
        if tag == terms.APP:
            return [tag, number[a], number[b]]
        if tag in _BINDING:
            word, info, is_made = self._binders.get(term, ("x", 0, True))
            last = number[c] if tag == terms.LET else info
            return [tag, number[a], number[b], self._word(word), last, int(is_made)]
        if tag == terms.PROJECTION:
            return [tag, number[a], self.constant(e.names[b]), c]
        if tag == terms.CONSTANT:
            return [tag, self.constant(e.names[a]), *map(self._level, e.level_lists[b])]
        if tag in (terms.NUMBER, terms.TEXT):
            self.literals.append(e.literals[a])
            return [tag, len(self.literals) - 1]
        return [tag, self._level(a) if tag == terms.SORT else a]

    def _signature(self, constant: Constant) -> dict[str, Any]:
        return {"name": self.constant(constant.name), "type": self._numbers[constant.type]}

    def _renamed(self, term: int, given: Sequence[Binder]) -> int:
        """An export keeps one of two terms that differ only in their binders' names and brackets.
        Those of the source are better, and no choice of them alters a meaning."""
        chain = [term]
        while self.terms[chain[-1]][0] in (terms.LAMBDA, terms.FORALL):
            chain.append(self.terms[chain[-1]][2])
        rows = [self.terms[link] for link in chain[:-1]]
        present = iter([(self.names[row[3]][0], row[4]) for row in rows])
        wanted = [(binder.name, _BRACKETS.index(binder.bracket)) for binder in given]
        if len(rows) < len(wanted) or all(w in present for w in wanted if w[0] not in ("", "_")):
            return term
        term = chain[len(wanted)]
        for row, (word, info) in reversed(list(zip(rows, wanted, strict=False))):
            is_made = word in ("", "_")
            name = row[3] if is_made else self._word(word)
            self.terms.append([*row[:2], term, name, info, int(is_made)])
            term = len(self.terms) - 1
        return term

    def block(self, block: Block, auxiliary: bool, given: Sequence[Binder]) -> list[dict[str, Any]]:
        entries = []
        for c in block.constants:
            if c.kind in ("constructor", "recursor"):
                continue
            entry = self._signature(c) | {"kind": c.kind, "auxiliary": auxiliary}
            entry["universes"] = list(map(self._word, c.universes))
            if c.kind == "definition":
                value = self._renamed(self._numbers[c.terms[0]], given)
                entry |= {"value": value, "abbreviation": c.facts == (1,)}
            elif c.kind != "inductive":
                entry["type"] = self._renamed(self._numbers[c.type], given)
            else:
                made = [m for m in block.constants if m.kind == "constructor" and c.name in m.links]
                entry |= {
                    "parameters": c.facts[1],
                    "constructors": list(map(self._signature, made)),
                }
            entries.append(entry)
        return entries


def _read_binders(export: Export, wanted: Collection[int]) -> dict[int, tuple[Part, int, bool]]:
    """Each one's name, its brackets, and whether Lean made the name. No kernel needs these, so
    they are not kept in memory. The text has been read once, and is known to be well formed."""
    prefixes, found, last = [0], {}, max(wanted, default=-1)
    with export.path.open("rb") as file:
        for line in file:
            if line.startswith(b'{"app"'):
                continue
            record = orjson.loads(line)
            if "in" in record:
                prefixes.append((record.get("str") or record["num"])["pre"])
            elif record.get("ie", -1) > last:
                break
            elif record.get("ie") in wanted and "mdata" not in record:
                body = record.get("lam") or record.get("forallE") or record.get("letE")
                found[record["ie"]] = body["name"], body.get("binderInfo", "default")
    binders = {}
    for term, (at, info) in found.items():
        parts: list[Part] = []
        while at and len(parts) < 100:
            parts.append(export.bound_names[at])
            at = prefixes[at]
        binders[term] = (parts[-1] if parts else "x"), _BINDERS.index(info), "_hyg" in parts
    return binders
