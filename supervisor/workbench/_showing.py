"""The checker's own checks of a version: for a judge, for ratification, and at the end."""

import threading
from collections.abc import Callable, Mapping, Sequence

from checker.result import Verification
from checker.statements.report import Statements
from checker.verify import verify_tablet
from review import certified
from supervisor.workbench import _layout
from supervisor.workbench._probing import SWITCHES, lean_files, reporter
from supervisor.workbench._sheets import Sheets
from supervisor.workbench._store import Files, digest
from supervisor.workbench.edits import CannotDecide

Log = Callable[[str], None] | None

_PRINT, _CLOSURE, _LIBRARY, _FLAGS = 20_000, 16_000, 6_000, 20


def _covering(files: Files) -> list[str]:
    return list(dict.fromkeys(n for nodes in _layout.read_coverage(files).values() for n in nodes))


def final_check(
    files: Files,
    expect: Mapping[str, str],
    axioms: Sequence[str],
    stop: threading.Event | None,
    log: Log,
) -> Verification:
    if unpinned := [node for node in _covering(files) if node not in expect]:
        # The checker would take such a node as it is stated.
        message = f"{unpinned[0]} covers a target, but no meaning was ratified for it."
        return Verification(verdict="rejected", reason="statement", message=message)
    return verify_tablet(
        files, expect=expect, axioms=axioms, examine=True, report=reporter(log), stop=stop
    )


def examine(files: Files, stop: threading.Event | None, log: Log) -> Verification:
    return _examined(files, _covering(files), stop, log)


def _examined(
    files: Mapping[str, str], nodes: Sequence[str], stop: threading.Event | None, log: Log
) -> Verification:
    result = verify_tablet(
        files, targets=nodes, switches=SWITCHES, examine=True, report=reporter(log), stop=stop
    )
    if result.verdict == "undecided" or (stop and stop.is_set()):
        raise CannotDecide(f"The checker could not decide: {result.message}")
    return result


def show(files: Files, node: str, stop: threading.Event | None, log: Log) -> str:
    sheets = Sheets(files)
    if node not in sheets.nodes:
        return f"There is no node {node}."
    needed = lean_files(sheets, [node])
    key = "shown " + digest(node, sorted(files.manifest[path] for path in needed))
    if (text := files.store.get(key)) is None:
        result = _examined(needed, [node], stop, log)
        if node not in result.statements.constants:
            return f"The kernel has not seen {node}. {result.message}"
        text = _described(result.statements, node)
        if not result.statements.failure:
            files.store.put({key: text})
    return str(text)


def _within(limit: int, texts: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for text in texts:
        if (limit := limit - len(text)) < 0:
            cut = [f"{text[:limit]} …"] if not kept else []
            return [*kept, *cut, f"({len(texts) - len(kept)} left out or cut short, for length)"]
        kept.append(text)
    return kept


def _described(statements: Statements, node: str) -> str:
    def prints(constants: Sequence[str]) -> list[str]:
        return [statements.constants[n].printed for n in certified.shown(statements, constants)]

    modules = certified.by_module(statements, [node])
    own = modules.pop(node, [])
    # The nearest first, since the farthest are the ones to leave out.
    closure = [text for constants in reversed(modules.values()) for text in prints(constants)]
    edge = certified.edge(statements, [*own, *(name for c in modules.values() for name in c)])
    library = [
        " ".join(f"{c.signature}{f' := {c.value}' if c.value else ''}".split())[:300]
        for c in map(statements.library.__getitem__, edge)
    ]
    flags = [f"- {flag.declaration} [{flag.code}]: {flag.message}" for flag in statements.flags]
    sections = [
        (f"{node}, as the kernel has it:", "\n\n".join(_within(_PRINT, prints(own)))),
        ("Nothing could be printed:", statements.failure),
        ("Its certified closure in the tablet:", "\n\n".join(_within(_CLOSURE, closure))),
        ("The library's constants at its edge:", "\n".join(_within(_LIBRARY, library))),
        ("Flags, of what a reader could misread:", "\n".join(flags[:_FLAGS]) or "none"),
    ]
    return "\n\n".join(f"{heading}\n{text}" for heading, text in sections if text)
