"""What there is to judge in a target, and the hash that a judgement of it is pinned to.

An item's pin covers all that its meaning rests on. So a change to one definition stales its own
approval, those of the definitions above it, and the targets'. It covers no proof.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from tablet.edition import Edition
from tablet.latex.canonical import canonical, expanded
from tablet.latex.macros import Macros
from tablet.lean.text import parts as name_parts
from tablet.lean.text import without_spacing
from tablet.targets import Target

PROVISIONAL = "provisional"
STATEMENT, NODE, AXIOM, TARGET = "statement", "node", "axiom", "target"


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


@dataclass(frozen=True)
class Part:
    """One text that a reviewer is shown."""

    key: str
    """Such as `lean:IsPrime`, `latex:IsPrime`, `paper:thm:main`, `coverage` or `axioms`."""
    digest: str
    """Of the text without comments or spacing."""
    text: str


@dataclass(frozen=True)
class Item:
    kind: str
    name: str
    parts: tuple[Part, ...]

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.name}"

    @cached_property
    def pin(self) -> str:
        return _digest([PROVISIONAL, 1, sorted((part.key, part.digest) for part in self.parts)])


@dataclass(frozen=True)
class Checklist:
    target: Target
    whole: Item
    """The target itself, which is ratified or sent back."""
    items: tuple[Item, ...]
    """Its statement, its closure in reading order, and its extra axioms."""


def checklist(edition: Edition, target: Target) -> Checklist:
    return edition.derived(("checklist", target), lambda: _checklist(edition, target))


def _checklist(edition: Edition, target: Target) -> Checklist:
    graph = edition.graph
    closure = graph.closure(target.nodes)
    below = graph.below(target.nodes)
    claims = edition.outline.axioms
    claimed = sorted(
        {axiom for node in claims if not node or node in below for axiom in claims[node]}
    )
    axioms = [_axiom(edition, name) for name in claimed]

    result = edition.result_for(target)
    paper = ("", "", Macros())
    if result:
        # A theorem that becomes a conjecture has changed.
        paper = (f"{result.kind} {result.title or ''}", result.statement, result.macros)
    stated = (
        _latex_part(f"paper:{target.label}", *paper),
        _plain_part("coverage", [*target.nodes, *(f"{name} (missing)" for name in target.missing)]),
        *_parts_of(edition, [*target.nodes, *closure]),
    )
    assumed = [_plain_part("axioms", claimed), *(p for axiom in axioms for p in axiom.parts[1:])]
    definitions = [
        Item(NODE, name, _parts_of(edition, [name, *sorted(graph.meaning([name]))]))
        for name in closure
    ]
    return Checklist(
        target,
        whole=Item(TARGET, target.label, tuple(dict.fromkeys([*stated, *assumed]))),
        items=(Item(STATEMENT, target.label, stated), *definitions, *axioms),
    )


def declaring_modules(edition: Edition, axiom: str) -> list[str]:
    words = {name_parts(axiom)[0], name_parts(axiom)[-1]}
    return [name for name, facts in edition.outline.facts.items() if words & set(facts.declares)]


def _axiom(edition: Edition, name: str) -> Item:
    modules = declaring_modules(edition, name)
    stated = _parts_of(edition, [*edition.graph.closure(modules), *modules])
    return Item(AXIOM, name, (_plain_part("axioms", [name]), *stated))


def _parts_of(edition: Edition, modules: Iterable[str]) -> tuple[Part, ...]:
    def sides(name: str) -> list[Part]:
        return edition.derived(("parts", name), lambda: _sides(edition, name))

    return tuple(part for name in modules for part in sides(name))


def _sides(edition: Edition, module: str) -> list[Part]:
    meaning = edition.meaning(module)
    sides = [Part(f"lean:{module}", _digest(without_spacing(meaning)), meaning)]
    if tex := edition.tex(module):
        sides.append(_latex_part(f"latex:{module}", tex.title, tex.statement, edition.macros))
    return sides


def _latex_part(key: str, title: str, statement: str, macros: Macros) -> Part:
    # A title is shown with the statement, and may well say "assuming the Riemann hypothesis".
    digest = _digest([canonical(title, macros), canonical(statement, macros)])
    heading = f"({expanded(title, macros).strip()})\n" if title.strip() else ""
    return Part(key, digest, heading + expanded(statement, macros).strip())


def _plain_part(key: str, names: Iterable[str]) -> Part:
    ordered = sorted(names)
    return Part(key, _digest(ordered), "\n".join(ordered))
