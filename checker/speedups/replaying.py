"""Lean's kernel on several threads, on top of the library, and without what the ledger holds."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from checker import names
from checker.check import Check
from checker.fingerprints import digest
from checker.kernels import Kernel
from checker.names import Name
from checker.programs import Programs
from checker.replay import ask_lean, replay
from checker.result import Fault
from checker.rules import STANDARD_AXIOMS
from checker.speedups.builds import ReusedModules
from checker.speedups.ledger import Ledger, add_keys
from checker.speedups.selection import Selection, is_stub, job_file
from checker.speedups.session import CORES, Doubt, Session, checker_version
from checker.terms import Block, Export, walk

_HELD, _CHECK, _CHECK_BOUNDED = range(3)
# What a tactic has the kernel allocate counts against the 200 million that a command may take.
_BUILD_BEATS = 150_000_000


def blocks_under(export: Export, roots: Iterable[Name]) -> set[Block]:
    present = export.constants.keys() & set(roots)
    return {export.block_of[name] for name in walk(present, export.mentions)}


class FastReplay:
    """`selection` is that of the export, unless the plain exporter wrote it."""

    def __init__(
        self,
        session: Session,
        switches: Collection[str],
        selection: Selection | None = None,
        modules: ReusedModules | None = None,
    ) -> None:
        self._session, self._switches = session, switches
        self._selection, self._modules = selection, modules
        self._threads = CORES if "parallel-replay" in switches else 1
        self._keys = selection.keys if selection else {}
        self._beats: dict[Block, int] = {}
        self._whole: dict[Name, set[Block]] = {}
        """All that is declared by each module that was built without the kernel."""
        if selection and modules:
            self._whole = {m: set() for m in modules.unchecked if m in selection.modules}
            for name, block in selection.export.block_of.items():
                for module in self._whole.keys() & selection.modules_of(name):
                    self._whole[module].add(block)
        self._bounded: set[Block] = set().union(*self._whole.values())
        self.axioms: dict[Block, frozenset[Name]] = {}
        self.seconds: dict[Block, float] = {}

    def replay(
        self,
        check: Check,
        programs: Programs,
        kernels: Sequence[Kernel],
        export: Export,
        blocks: Sequence[Block],
        axioms: Collection[Name],
    ) -> None:
        """As the plain `replay`. Lean's kernel also checks all that it was spared in the build."""
        try:
            self._require_all_spared()
            replay(check, programs, kernels, export, blocks, axioms, self._lean, self._threads)
            self._require_short_tactics()
        except Fault:
            if self._whole:
                self._session.give_up("kernel-once")
            raise
        if self._modules:
            self._modules.confirm(self._whole)

    def _require_all_spared(self) -> None:
        for module, blocks in self._whole.items():
            assert self._modules
            kinds = {c.name: c.kind for block in blocks for c in block.constants}
            # Lean prints a name with fewer «» than we do.
            kinds |= {".".join(map(str, names.split(name))): kind for name, kind in kinds.items()}
            for name, times in Counter(self._modules.unchecked[module].spared).items():
                kind = kinds.get(
                    name.removesuffix("._unsafe_rec").replace("«", "").replace("»", "")
                )
                if kind is None or (times > 1 and "_proof_" in name):
                    raise Doubt(f"{module} threw {name} away, unchecked")

    def _require_short_tactics(self) -> None:
        for module, blocks in self._whole.items():
            if sum(self._beats[block] for block in blocks) > _BUILD_BEATS:
                raise Doubt(f"a normal build of {module} might run out of heartbeats")

    def _lean(
        self, check: Check, programs: Programs, export: Export, blocks: Sequence[Block]
    ) -> dict[Block, float]:
        bounded = self._bounded
        needed = {*blocks, *blocks_under(export, (block.constants[0].name for block in bounded))}
        stubs = [block for block in export.blocks if block in needed and is_stub(block)]
        own = [block for block in export.blocks if block in needed and not is_stub(block)]
        # On top of the library the kernel could run its compiled code. The plain one has none.
        if stubs and export.constants.keys() & {"Lean.reduceBool", "Lean.reduceNat"}:
            raise Doubt("the proof trusts the compiler")
        ledger = None
        if "ledger" in self._switches:
            add_keys(export, self._keys, check.poll)
            toolchain = self._session.name_of(check.toolchain)
            scope = digest(checker_version(), programs.digest, toolchain)
            ledger = Ledger(self._session.ledger, scope, self._keys)
        held = ledger.held(own, bounded) if ledger else {}

        library = [stub.constants[0].name for stub in stubs]
        job = {
            "imports": list(map(names.split, self._library_modules(library))),
            "library": list(map(names.split, library)),
            "threads": self._threads,
            "modes": [
                _HELD if b in held else _CHECK_BOUNDED if b in bounded else _CHECK for b in own
            ],
        }
        # The sandbox has no search path, so the only modules to be found are the toolchain's.
        answer = ask_lean(check, programs, export, own, job_file(check, job))

        for stub, traced in zip(stubs, answer["axioms"], strict=True):
            self.axioms[stub] = frozenset(map(names.join, traced))
            if not self.axioms[stub] <= {*STANDARD_AXIOMS, "sorryAx"}:
                raise Doubt(f"{stub.constants[0].name} trusts the compiler")
        self.seconds = {}
        for block, (nanoseconds, beats) in zip(own, answer["costs"], strict=True):
            if block in held:
                self.axioms[block], self._beats[block] = held[block]
                continue
            below = (self.axioms[export.block_of[name]] for name in block.mentions)
            itself = frozenset(c.name for c in block.constants if c.kind == "axiom")
            self.axioms[block], self._beats[block] = itself.union(*below), beats
            self.seconds[block] = nanoseconds / 1e9
        if ledger and self.seconds:
            ledger.enter({b: (self.axioms[b], self._beats[b]) for b in self.seconds}, bounded)
        return self.seconds

    def _library_modules(self, library: Sequence[Name]) -> list[Name]:
        """Only those that the stubs need, which is often a small part of what was imported."""
        selection = self._selection
        modules = sorted({selection.modules_of(name)[0] for name in library} if selection else ())
        if any(module.partition(".")[0] not in ("Init", "Std", "Lean") for module in modules):
            raise Doubt("the export takes a module for the library's")
        if not all(str(part).isidentifier() for m in modules for part in names.split(m)):
            raise Doubt("a module of the library has an unusual name")
        return modules
