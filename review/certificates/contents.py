"""The digests that tie a certificate to a tablet's files. Issuing and verifying both use these."""

import hashlib
from collections.abc import Iterable
from functools import partial
from typing import cast

from checker.currency import lean_inputs
from review import parts
from review.certificates import document
from review.certificates.document import File, Item, Kind
from review.items import Checklist, checklist
from review.parts import Part
from tablet import names
from tablet.edition import Edition
from tablet.lean.text import blank, comments_and_strings, without_spacing
from tablet.targets import Target


def item_of(part: Part) -> Item:
    kind, _, name = part.key.partition(":")
    return Item(cast(Kind, kind), "" if kind == "passage" else name, part.digest, part.text)


def modules_of(listed: Checklist) -> list[str]:
    items = map(item_of, (p for p in listed.whole.parts if p.key.startswith("lean:")))
    return list(dict.fromkeys(item.name for item in items))


def items_of(edition: Edition, listed: Checklist) -> tuple[Item, ...]:
    """A certified closure pins the Lean by its meaning, which a checkout alone does not give. So
    the Lean enters by the text that the check saw."""
    others = [p for p in listed.whole.parts if not p.key.startswith(("lean:", "latex:", "kernel:"))]
    of_target = {part.key: part for part in others}.values()
    return tuple(map(item_of, (*of_target, *parts.of_modules(edition, modules_of(listed)))))


def text_closure(edition: Edition, target: Target) -> tuple[str, ...]:
    return tuple(sorted(modules_of(checklist(edition, target))))


def vouched_for(targets: Iterable[document.Target]) -> set[str]:
    """The modules that are ratified or proved. One that declares an axiom may lie below none."""
    modules: set[str] = set()
    for target in targets:
        if target.ratification:
            modules.update(item.name for item in target.ratification.items if item.kind == "lean")
        if target.proof:
            modules.update(target.nodes)
    return modules


def files_below(edition: Edition, modules: Iterable[str]) -> tuple[File, ...]:
    """These modules' files, those that they import, and the project's own."""
    inputs = lean_inputs(dict.fromkeys(edition.files, ""))
    below = edition.graph.below(name for name in modules if name in edition.outline.modules)
    wanted = set(map(names.lean_file, below))
    paths = sorted(p for p in inputs if p in wanted or _is_the_projects(p))
    return tuple(edition.derived(("file", path), partial(_file, edition, path)) for path in paths)


def _is_the_projects(path: str) -> bool:
    return path == "lakefile.lean" or not path.endswith(".lean")


def _file(edition: Edition, path: str) -> File:
    text = edition.files[path]
    code = text.strip()
    if path.endswith(".lean"):
        bare = blank(text, comments_and_strings(text)[0], keep_lines=False)
        code = without_spacing("\n".join(line for line in bare.split("\n") if line.strip()))
    return File(path, *(hashlib.sha256(each.encode()).hexdigest() for each in (text, code)))
