"""`verify` with speed-ups, in tries as `comparing.py` has them.

A meaning hash covers the library by its content, so the export is never thin.
"""

import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from checker import cases, rules
from checker.check import Check
from checker.kernels import Kernel
from checker.modules import Modules, module_of
from checker.names import Name
from checker.programs import Programs
from checker.result import Verification
from checker.sandbox import Limits
from checker.speedups.builds import ReusedModules
from checker.speedups.replaying import FastReplay, blocks_under
from checker.speedups.selection import Selection, read_selection, select
from checker.speedups.session import Session, open_session
from checker.statements.constants import restricted
from checker.terms import Block, Export, walk
from checker.timeline import Timeline
from checker.verify import Run

_WITHIN_A_LEVEL = {"build-reuse", "parallel-replay", "ledger", "kernel-once"}


def verify_fast(
    timeline: Timeline,
    switches: Collection[str],
    files: Mapping[str, str],
    given: dict[str, Any],
    strict: bool,
    limits: Limits | None,
    stop: threading.Event | None,
    examine: bool,
) -> Run:
    with open_session(timeline, switches, False, limits, stop) as session:
        run = TabletLevels(session, files, [given], strict).last_try(0, examine)
    cases.keep("A tablet", None, files, switches, [given], [run.result()])
    return run


class TabletLevels:
    """Each of `checks` has the `targets`, `expect` and `axioms` of one `verify_tablet`."""

    def __init__(
        self,
        session: Session,
        files: Mapping[str, str],
        checks: Sequence[Mapping[str, Any]],
        strict: bool,
    ) -> None:
        self._session, self._files, self._checks, self._strict = session, files, checks, strict

    def __len__(self) -> int:
        return len(self._checks)

    def alone(self, level: int) -> Verification:
        return self.last_try(level).result()

    def last_try(self, level: int, examine: bool = False) -> Run:
        session, given = self._session, self._checks[level]
        switches = session.switches
        while switches & _WITHIN_A_LEVEL:
            run = _FastRun(session, switches, session.check([level]), examine)
            result = run.verify(self._files, **given, strict=self._strict)
            exact = not (run.reused and run.reused.unchecked)
            if result.verdict == "accepted" or (exact and run.decided(result)):
                return run
            run.check.log("Checking again with fewer speed-ups.")
            switches = frozenset() if exact else switches - {"kernel-once"}
        plain = Run(session.check([level]), examine)
        plain.verify(self._files, **given, strict=self._strict)
        return plain

    def together(self) -> dict[int, Verification]:
        """For levels that differ only in their targets. All are accepted, or none."""
        session = self._session
        run = _FastRun(session, session.switches, session.check(range(len(self))))
        targets = [target for given in self._checks for target in given["targets"]]
        joint = run.verify(
            self._files, **{**self._checks[0], "targets": targets}, strict=self._strict
        )
        if joint.verdict != "accepted" or not (run.selection and run.reused and run.fast):
            return {}
        # A module that runs code could tell that others are being built with it.
        if None in run.reused.stamps.values():
            return {}
        results, export, seconds = {}, run.selection.export, dict(run.fast.seconds)
        fixed = (*rules.STANDARD_AXIOMS, *run.extra)
        for level, given in enumerate(self._checks):
            own = given["targets"]
            if not all(run.selection.serves(module_of(node), fixed, [node]) for node in own):
                continue
            modules = walk(map(module_of, own), run.reused.graph.__getitem__)
            below = run.verified.intersection(map(run.reused.node, modules))
            axioms = [
                axiom
                for axiom in (*run.extra, *run.claimed)
                if axiom in export.constants and export.constants[axiom].kind == "axiom"
                if any(run.selection.serves(module_of(node), [axiom]) for node in own)
            ]
            results[level] = replace(
                joint,
                axioms=tuple(rules.axioms_under(export, own)),
                nodes={n: joint.nodes[n] if n in below else o.status for n, o in run.nodes.items()},
                hashes={node: joint.hashes[node] for node in own},
                closures={node: joint.closures[node] for node in own},
                claims={node: joint.claims[node] for node in own},
                statements=restricted(joint.statements, own, axioms),
            )
            needed = blocks_under(export, (*rules.PRIMITIVES, *fixed, *below))
            session.timeline.count(level, needed, seconds)
            seconds = {block: time for block, time in seconds.items() if block not in needed}
        return results


class _FastRun(Run):
    def __init__(
        self, session: Session, switches: Collection[str], check: Check, examine: bool = False
    ) -> None:
        super().__init__(check, examine)
        self._session, self._switches = session, switches
        self.reused: ReusedModules | None = None
        self.selection: Selection | None = None
        self.fast: FastReplay | None = None

    def decided(self, result: Verification) -> bool:
        """A limit met on several threads might not be met on one, and could hide a node."""
        return result.verdict == "rejected" and all(f.verdict == "rejected" for f, _ in self.faults)

    def open_modules(self, programs: Programs, files: Mapping[str, str]) -> Modules:
        self.reused = ReusedModules(self._session, self._switches, self.check, programs, files)
        return self.reused

    def export(
        self, programs: Programs, modules: Modules, built: Sequence[Name], roots: Sequence[Name]
    ) -> Export:
        assert self.reused
        joint, whole = len(self.check.levels) > 1, self.reused.unchecked
        if not joint and not whole:
            return super().export(programs, modules, built, roots)
        path = select(self.check, programs, modules.built, built, roots, whole, thin=False)
        self.selection = read_selection(self.check, path, thin=False)
        if joint:
            self.selection.require_scoped()
        return self.selection.export

    def replay(
        self,
        programs: Programs,
        kernels: Sequence[Kernel],
        export: Export,
        blocks: Sequence[Block],
        axioms: Collection[Name],
    ) -> None:
        self.fast = self.fast or FastReplay(
            self._session, self._switches, self.selection, self.reused
        )
        self.fast.replay(self.check, programs, kernels, export, blocks, axioms)
