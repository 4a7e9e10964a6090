"""Checking a new proof against a statement that the kernel has read before.

A meaning hash covers the library by content, and exporting and reading the library is half of a
small check. But one toolchain has one library. So if a statement, and all of the tablet that it
rests on, is term for term what it was, its hashes are too, and a thin export will do for the proof.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from checker.check import Check
from checker.closure import meaning_mentions
from checker.fingerprints import Fingerprints, digest
from checker.modules import Modules
from checker.names import Name
from checker.programs import Programs
from checker.rules import PRIMITIVES, STANDARD_AXIOMS
from checker.speedups.selection import Selection, is_stub, read_selection, select
from checker.speedups.session import Doubt, Session, checker_version
from checker.terms import Export, walk
from supervisor.workbench._store import Store

Owners = Mapping[Name, Sequence[Name]]


class Frozen(NamedTuple):
    """What a whole export showed of a node's statement."""

    seal: str
    meaning: str
    statement: str
    closure: Sequence[str]
    statements: Any
    """As JSON, if the node covered a target."""


def freeze(store: Store, frozen: Mapping[str, Frozen]) -> None:
    store.put({f"frozen {node}": list(each) for node, each in frozen.items()})


def recall(store: Store, nodes: Collection[str]) -> dict[str, Frozen]:
    """The latest for each name. It counts only for a statement that has its seal."""
    found = store.get_all(f"frozen {node}" for node in nodes)
    return {key.removeprefix("frozen "): Frozen(*row) for key, row in found.items()}


def seals(check: Check, export: Export, owners: Owners, kinds: Mapping[str, str]) -> dict[str, str]:
    """For each node in `kinds`, a hash that is the same in a whole export and in a thin one."""
    prints = Fingerprints(export)

    def meant_by(name: Name) -> Collection[Name]:
        return [other for other in meaning_mentions(export, name) if other in owners]

    def sealed(name: Name) -> tuple[bytes, list[Name]]:
        constant = export.constants[name]
        view = prints.signature if constant.kind == "theorem" else prints.constant
        return view(constant), list(owners[name])

    scope = checker_version(), check.toolchain.key
    return {
        node: digest(scope, kind, [sealed(name) for name in sorted(walk([node], meant_by))]).hex()
        for node, kind in kinds.items()
    }


def thin_export(
    session: Session,
    check: Check,
    programs: Programs,
    modules: Modules,
    built: Sequence[Name],
    nodes: Sequence[str],
) -> tuple[Selection, dict[Name, list[Name]]]:
    """With the modules that declare each constant of the tablet. Raises `Doubt`."""
    path = select(check, programs, modules.built, built, (*STANDARD_AXIOMS, *nodes), (), thin=True)
    selection = read_selection(check, path, True, session.outputs)
    blocks = selection.export.block_of
    owners = {name: selection.modules_of(name) for name in blocks if not is_stub(blocks[name])}
    if owners.keys() & {*PRIMITIVES, *STANDARD_AXIOMS} or not owners.keys() >= set(nodes):
        raise Doubt("a name is not whose it should be")
    if not all(module in modules for found in owners.values() for module in found):
        raise Doubt("a constant is neither the tablet's nor the library's")
    return selection, owners
