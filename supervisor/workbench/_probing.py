"""The trusted check, as a run needs it: of the nodes that an edit can affect, open or not.

`verify_tablet` sets a node aside unchecked once it rests on a `sorry`, and calls that a rejection.
Here the kernels replay everything, so a bad proof is refused in the edit that brings it, and each
node then answers for the axioms that it adds itself. No result of this is ever a tablet's verdict.
"""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from checker import names as lean_names
from checker import result
from checker.check import Check, Report
from checker.kernels import Kernel
from checker.modules import Modules, module_of
from checker.names import Name
from checker.programs import Programs
from checker.rules import STANDARD_AXIOMS
from checker.speedups.builds import ReusedModules
from checker.speedups.replaying import FastReplay
from checker.speedups.session import Doubt, Session, open_session
from checker.statements import examining
from checker.statements.constants import restricted
from checker.statements.report import Statements
from checker.terms import Block, Export
from checker.timeline import Timeline
from checker.verify import Run
from supervisor.workbench import _frozen, _layout
from supervisor.workbench._sheets import Sheets
from supervisor.workbench.edits import CannotDecide, Fault, describe
from supervisor.workbench.findings import Answer, Finding, Question
from tablet import names
from tablet.lean.module import LeanModule
from tablet.nodes import OPEN, Node
from tablet.problems import line_at

# Not kernel-once: it builds a failing module twice, and failures are common here. The worker's own
# builds are stored too, so what an edit changed has mostly been built already.
SWITCHES = frozenset({"build-reuse", "parallel-replay", "ledger"})
_SORRY = "sorryAx"
_ERRORS = 5


Log = Callable[[str], None] | None


def reporter(log: Log) -> Report | None:
    return (lambda said: log(said["log"]) if "log" in said else None) if log else None


def lean_files(sheets: Sheets, tops: Collection[str]) -> dict[str, str]:
    """What building these modules takes, and no more."""
    paths = [names.lean_file(module) for module in sheets.below(tops)]
    # A package that lies inside the tablet is imported by another name than its path gives.
    paths += [path for path in sheets.lean if path.endswith(".lean")]
    return {path: sheets.files[path] for path in (*paths, *_layout.LAKE) if path in sheets.files}


def probe(question: Question, stop: threading.Event | None, log: Log) -> Answer:
    run = _ask(question, stop, log, examine=False)
    return run.settled or run.answer()


def printed(question: Question, stop: threading.Event | None, log: Log) -> Statements:
    """The prints and flags of the nodes that are asked about. Nothing is replayed for them."""
    run = _ask(question, stop, log, examine=True)
    if faults := run.failures():
        return Statements(failure="\n".join(describe(faults)))
    if run.subject is None:
        return run.statements
    sheets = question.sheets
    holes = sheets.reach.bits(name for name, lean in sheets.lean.items() if lean.has_hole)
    proved = [
        n for n in question.asked if not (sheets.reach.below[n] | sheets.reach.bit(n)) & holes
    ]
    check, pin = Check(reporter(log), stop), sheets.files.get("lean-toolchain")
    return examining.examine(check, pin, run.subject, run.statements, proved)


def _ask(question: Question, stop: threading.Event | None, log: Log, examine: bool) -> "_Run":
    files = lean_files(question.sheets, question.asked)
    timeline = Timeline(["An edit"], SWITCHES, reporter(log))
    with timeline.running(), open_session(timeline, SWITCHES, False, None, stop) as session:
        for speedups in (session, None):
            run = _Run(question, session.check([0]), speedups, examine)
            run.verify(files, None, {}, (), strict=False)
            if not any(isinstance(fault, Doubt) for fault, _ in run.faults):
                break
        if session.stop.is_set():
            raise CannotDecide("The check was stopped.")
    return run


class _Run(Run):
    def __init__(
        self, question: Question, check: Check, session: Session | None, examine: bool
    ) -> None:
        super().__init__(check, examine)
        self._question, self._sheets, self._session = question, question.sheets, session
        self._only_prints = examine
        self._fast = FastReplay(session, SWITCHES) if session else None
        self._added: dict[Name, frozenset[Name]] = {}
        self._seals: dict[str, str] = {}
        self.settled: Answer | None = None

    def choose(self, *_: object) -> None:
        self.covering = list(self._question.asked)
        kinds = {n: self._sheets.kind(n) if n in self._sheets.nodes else "" for n in self.covering}
        self.nodes = {n: Node(n, kind, OPEN, (), (), (), ()) for n, kind in kinds.items()}
        for text in sorted({text for listed in self._sheets.axioms.values() for text in listed}):
            with suppress(ValueError):
                self.claimed.append(lean_names.parse(text))

    def open_modules(self, programs: Programs, files: Mapping[str, str]) -> Modules:
        if self._session is None:
            return super().open_modules(programs, files)
        return ReusedModules(self._session, SWITCHES, self.check, programs, files)

    def settle(
        self, programs: Programs, kernels: Sequence[Kernel], modules: Modules, built: Sequence[Name]
    ) -> bool:
        """It can only find nodes in order. Whatever is amiss is left for the whole export."""
        # Another kernel must get the library's text, and a package's constant has no one meaning.
        is_special = kernels or modules.packages.lean_path or self.claimed or self._only_prints
        frozen = _frozen.recall(self._sheets.files.store, self.covering)
        if self.faults or is_special or len(frozen) < len(self.covering) or not self._session:
            return False
        try:
            self.settled = self._against(frozen, self._session, programs, modules, built)
        except result.Fault:
            self.check.poll()
        return self.settled is not None

    def _against(
        self,
        frozen: Mapping[str, _frozen.Frozen],
        session: Session,
        programs: Programs,
        modules: Modules,
        built: Sequence[Name],
    ) -> Answer | None:
        check, sheets, covering = self.check, self._sheets, self._question.covering
        with check.step("export"):
            selection, self.owners = _frozen.thin_export(
                session, check, programs, modules, built, self.covering
            )
        self._trace(selection.export, modules)
        self._seal(selection.export)
        is_open = {node: _SORRY in self._added.get(node, ()) for node in self.covering}
        if (
            self._seals != {node: each.seal for node, each in frozen.items()}
            or set(self.extra) - {_SORRY}
            or any(is_open[node] and not sheets.lean[node].has_hole for node in self.covering)
            or any(map(self._hidden_imports, self.covering))
            or not all(frozen[node].statements for node in covering)
        ):
            return None
        fast, export = FastReplay(session, SWITCHES, selection), selection.export
        with check.step("replay"):
            fast.replay(check, programs, (), export, export.blocks, (*STANDARD_AXIOMS, _SORRY))
        for block, axioms in fast.axioms.items():
            if _SORRY in axioms and block.constants[0].name not in (_SORRY, *self.owners):
                return None
        return Answer(
            {n: Finding(f.meaning, f.statement, f.closure, is_open[n]) for n, f in frozen.items()},
            {node: Statements.from_json(frozen[node].statements) for node in covering},
        )

    def export(
        self, programs: Programs, modules: Modules, built: Sequence[Name], roots: Sequence[Name]
    ) -> Export:
        export = super().export(programs, modules, built, roots)
        self._trace(export, modules)
        self._seal(export)
        return export

    def _seal(self, export: Export) -> None:
        present = (n for n in self.covering if n in self.owners and n in export.constants)
        kinds = {node: self.nodes[node].kind for node in present}
        self._seals = _frozen.seals(self.check, export, self.owners, kinds)

    def _trace(self, export: Export, modules: Modules) -> None:
        """The axioms under each constant, other than through a node that answers for them."""

        def answers(name: Name, user: Name) -> bool:
            owners = self.owners.get(name, ())
            node = modules.node(owners[0]) if owners else None
            is_foreign = node is not None and owners != self.owners.get(user)
            return is_foreign and (name == node or self._sheets.lean[str(node)].has_hole)

        axioms = (name for name, constant in export.constants.items() if constant.kind == "axiom")
        self.extra = sorted(set(axioms).difference(STANDARD_AXIOMS))
        self._added = {axiom: frozenset([axiom]) for axiom in self.extra}
        for block in export.blocks:
            user = block.constants[0].name
            tainted = [n for n in self._added.keys() & block.mentions if not answers(n, user)]
            if tainted:
                under = self._added.get(user, frozenset()).union(
                    *map(self._added.__getitem__, tainted)
                )
                self._added.update((constant.name, under) for constant in block.constants)

    def replay(
        self,
        programs: Programs,
        kernels: Sequence[Kernel],
        export: Export,
        blocks: Sequence[Block],
        axioms: Collection[Name],
    ) -> None:
        if self._only_prints:
            return None
        if self._fast is None:
            return super().replay(programs, kernels, export, blocks, axioms)
        return self._fast.replay(self.check, programs, kernels, export, blocks, axioms)

    def answer(self) -> Answer:
        findings, loose = self._failures()
        failed = set(findings)
        for module in self.covering:
            if module in self.claims and (module in self.verified or module in self._misstated):
                findings[module] = self._finding(module)
            elif (
                module == names.PREAMBLE and not loose and not failed & self._sheets.below([module])
            ):
                findings[module] = Finding(meaning="built")
        below = self._sheets.below(self._question.covering)
        seen = self.statements.constants
        axioms = [
            axiom
            for axiom in self.claimed
            if axiom not in self.owners or names.module_of_import(self.owners[axiom][0]) in below
        ]
        covering = [n for n in self._question.covering if n in seen and n in findings]
        # Which axioms a proof rests on is no part of a statement, and would change its digest.
        stated = {n: replace(restricted(self.statements, [n], axioms), axioms={}) for n in covering}
        frozen = {
            n: _frozen.Frozen(self._seals[n], f.meaning, f.statement, f.closure, stated.get(n))
            for n, f in findings.items()
            if n in self._seals and f.meaning and not f.faults and not self.claimed
        }
        _frozen.freeze(self._sheets.files.store, frozen)
        return Answer(findings, stated, loose)

    def failures(self) -> list[Fault]:
        findings, loose = self._failures()
        own = ((names.lean_file(module), found.faults) for module, found in findings.items())
        return [*loose, *(Fault(file, *row) for file, rows in own for row in rows)]

    @property
    def _misstated(self) -> dict[str | None, str]:
        """These are refused for what they are, and can still be imported."""
        kinds = ("statement", "axiom")
        return {node: str(fault) for fault, node in self.faults if fault.reason in kinds}

    def _failures(self) -> tuple[dict[str, Finding], list[Fault]]:
        findings: dict[str, Finding] = {}
        loose = []
        errors = self.modules.errors if self.modules else []
        for fault, node in self.faults:
            own = [e for e in errors if str(fault).startswith(f"{e.file} does not build")]
            if _is_of_the_machine(fault, node, bool(own)):
                raise CannotDecide(f"The checker could not decide: {fault}")
            if node in self.claims and fault.reason in ("statement", "axiom"):
                continue
            rule = "build" if fault.reason in ("build", "limit") else "kernel"
            module = names.module_of_file(own[0].file) if own else node
            said = [(error.line, rule, f"column {error.column}: {error.message}") for error in own]
            said = said[:_ERRORS] or [(self._line(module), rule, str(fault))]
            if module and fault.verdict == "rejected" and (own or module in self.covering):
                findings[module] = Finding(faults=said)
            else:
                file = names.lean_file(module) if module else "Tablet"
                loose += [Fault(file, *row) for row in said]
        return findings, loose

    def _line(self, node: str | None) -> int:
        if node not in self._sheets.lean:
            return 1
        lean = LeanModule(self._sheets.files[file := names.lean_file(node)], file, node)
        return line_at(lean.text, lean.principal.start) if lean.principal else 1

    def _hidden_imports(self, node: str) -> list[str]:
        if not isinstance(self.modules, ReusedModules):
            return []
        read = set(map(names.module_of_import, self.modules.graph[module_of(node)]))
        return sorted(read.intersection(self._sheets.imports) - set(self._sheets.imports[node]))

    def _finding(self, node: str) -> Finding:
        sheets, members = self._sheets, self.closures[node].constants
        added = self._added.get(node, frozenset())
        faults = [("kernel", self._misstated[node])] if node in self._misstated else []
        if _SORRY in added and not sheets.lean[node].has_hole:
            message = (
                f"{node} looks finished, but the kernel finds that it rests on a sorry. "
                "Prove that step, or write `sorry` there openly."
            )
            faults.append(("kernel", message))
        own = [node, *(member.name for member in members if member.node == node)]
        if any(_SORRY in self.statements.constants[name].mentions for name in own):
            faults.append(("5", f"What {node} states or defines holds a sorry."))
        if unclaimed := sorted(added.difference([_SORRY], self.claimed)):
            message = (
                f"{node} rests on the axiom {unclaimed[0]}. Only {', '.join(STANDARD_AXIOMS)} "
                "are allowed, so no tactic may trust the compiler, as bv_decide does."
            )
            faults.append(("kernel", message))
        if hidden := self._hidden_imports(node):
            faults.append(("4", f"Write its import of {hidden[0]} as a plain `import` line."))
        is_definition = sheets.kind(node) == "definition"
        return Finding(
            meaning=self.hashes[node],
            statement=self.hashes[node] if is_definition else self.claims[node].type_hash,
            closure=sorted({member.node for member in members if member.node} - {node}),
            is_open=_SORRY in added,
            faults=[(self._line(node), rule, message) for rule, message in faults],
        )


def _is_of_the_machine(fault: result.Fault, node: str | None, has_errors: bool) -> bool:
    """A limit that is passed, or a crash on one node's text, is the edit's doing. A build that
    fails with no error in the text, as on a full disk, is not."""
    of_a_build = fault.reason == "build" and node is not None
    if fault.verdict == "rejected":
        return of_a_build and not has_errors
    return fault.reason != "limit" and not of_a_build
