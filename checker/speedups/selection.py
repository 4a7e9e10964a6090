"""An export that is thin, or serves several modules, or holds all that some modules declare.

A thin export names a constant of the toolchain's library and leaves its content out. Such a stub
equals only the stub of the same name, and the replay looks that name up in the real library.
"""

import io
import pickle
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import orjson

from checker import names, terms
from checker.check import Check, last_words
from checker.export import LINE_BYTES, Reader
from checker.exporting import Built
from checker.fingerprints import digest
from checker.names import Name
from checker.programs import PROGRAM, Programs
from checker.rules import PRIMITIVES
from checker.sandbox import Mount
from checker.speedups.ledger import Keys, add_keys
from checker.speedups.session import Doubt, checker_version
from checker.speedups.store import Store
from checker.terms import Block, Constant, Export

# No name is spelled with a space in front, so no declaration has these universes.
_STUB = (" library",)
_CHUNK = 1 << 20
_WORTH_KEEPING = range(1 << 16, 1 << 29)


def is_stub(block: Block) -> bool:
    return block.constants[0].universes == _STUB


class _ThinReader(Reader):
    def _declaration(self, kind: str, body: Any) -> None:
        if kind != "library":
            return super()._declaration(kind, body)
        if (self.export.tags[0], self.export.a[0]) != (terms.SORT, 0):
            raise ValueError("its first term is not Prop")
        stub = Constant(str(body["kind"]), self.name(body["name"]), _STUB, 0, (), (), ())
        return self._add((stub,), (self.line,), recursive=False)


@dataclass(frozen=True)
class Selection:
    """Which module declares what is the exporter's word. It decides only what counts as whose."""

    export: Export
    keys: Keys
    """The ledger's keys, as far as they are known."""
    modules: Sequence[Name]
    imports: Sequence[Sequence[int]]
    owners: dict[Name, list[int]]

    def modules_of(self, name: Name) -> list[Name]:
        return [self.modules[owner] for owner in self.owners[name]]

    @cached_property
    def _seen_from(self) -> list[int]:
        """For each module, itself and all that it imports, as bits."""
        seen: list[int] = []
        for number, imports in enumerate(self.imports):
            seen.append(1 << number)
            for other in imports:
                seen[number] |= seen[other] if other < number else 0
        return seen

    def _sees(self, module: int, name: Name) -> bool:
        return any(self._seen_from[module] >> owner & 1 for owner in self.owners[name])

    def require_scoped(self) -> None:
        """No module may use a constant that it would lack if it were imported alone."""
        for block in self.export.blocks:
            for owner in self.owners[block.constants[0].name]:
                if self.modules[owner].partition(".")[0] in ("Init", "Std", "Lean"):
                    continue
                used = (*block.mentions, *(c.name for c in block.constants))
                if not all(self._sees(owner, name) for name in used):
                    raise Doubt(f"{self.modules[owner]} uses what it does not import")

    def serves(self, module: Name, roots: Iterable[Name], own: Iterable[Name] = ()) -> bool:
        """Whether `module` alone would export the same `roots`, and itself declares `own`."""
        if module not in self.modules:
            return False
        number = self.modules.index(module)
        present = self.export.constants.keys() & {*PRIMITIVES, *roots}
        return all(self._sees(number, name) for name in present) and all(
            self.owners.get(name) == [number] for name in own
        )


def job_file(check: Check, job: dict[str, Any]) -> tuple[Mount, str]:
    folder = check.new_folder()
    (folder / "job.json").write_bytes(orjson.dumps(job))
    return Mount(folder, "/trellis/job"), "/trellis/job/job.json"


def select(
    check: Check,
    programs: Programs,
    built: Built,
    modules: Sequence[Name],
    roots: Sequence[Name],
    whole: Collection[Name],
    thin: bool,
) -> Path:
    """Exports the primitives, `roots`, and all that the modules `whole` declare."""
    listed = {"modules": modules, "roots": (*PRIMITIVES, *roots), "whole": sorted(whole)}
    job = {key: list(map(names.split, value)) for key, value in listed.items()}
    mount, path = job_file(check, {**job, "thin": thin})
    text = check.new_folder() / "export.ndjson"
    outcome = check.run(
        "The export",
        [*built.prefix, PROGRAM, "select", path],
        work=built.work,
        mounts=[*built.mounts, programs.mount, mount],
        env=built.env,
        stdout=text,
    )
    if outcome.exit_code != 0:
        raise Doubt(f"the export failed: {last_words(outcome)}")
    return text


def read_selection(check: Check, path: Path, thin: bool, store: Store | None = None) -> Selection:
    """With a `store`, the lower part of a thin export is parsed and hashed only once."""
    try:
        listing = orjson.loads(_cut_last_line(path))
        with path.open("rb") as file:
            reader, keys = _beneath(check, path, file, store) if thin else (Reader(path), {})
            reader.read(file, check.poll)
        reader.finish()
        modules = [names.join(parts) for parts in listing["modules"]]
        numbers = range(len(modules))
        imports = [[numbers.index(i) for i in row] for row in listing["imports"]]
        owners = {reader.name(n): [numbers.index(i) for i in row] for n, *row in listing["owners"]}
        if len(imports) != len(modules) or not all(map(owners.get, reader.export.constants)):
            raise ValueError("a constant has no module")
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise Doubt("the export is malformed") from error
    return Selection(reader.export, keys, modules, imports, owners)


def _cut_last_line(path: Path) -> bytes:
    """What is left is an export that any kernel can read."""
    size = path.stat().st_size
    with path.open("r+b") as file:
        for reach in (_CHUNK, LINE_BYTES):
            file.seek(max(0, size - reach))
            _, found, line = file.read()[:-1].rpartition(b"\n")
            if found:
                file.truncate(size - len(line) - 1)
                return line
    raise ValueError("it has no last line")


def _beneath(
    check: Check, path: Path, file: io.BufferedReader, store: Store | None
) -> tuple[Reader, Keys]:
    """Reads as far as the blank line. The result depends on those bytes alone."""
    seen, size, last = sha256(), 0, b""
    while chunk := file.read(_CHUNK):
        end = (last + chunk).find(b"\n\n")
        part = chunk if end < 0 else chunk[: end + 1 - len(last)]
        seen.update(part)
        size, last = size + len(part), chunk[-1:]
        if end >= 0:
            break
    key = digest("beneath", checker_version(), seen.digest())
    store = store if size in _WORTH_KEEPING else None
    if store and (kept := store.get_own([key]).get(key)):
        # A pickle is code, so it never leaves this machine. Only the lines below write this key.
        state: tuple[Reader, Keys] = pickle.loads(kept)
        state[0].export.path = path
        file.seek(size + 1)
        return state
    file.seek(0)
    state = _ThinReader(path), {}
    state[0].read(file, check.poll, until=b"\n")
    if store:
        add_keys(state[0].export, state[1], check.poll)
        store.put_own({key: pickle.dumps(state, pickle.HIGHEST_PROTOCOL)})
    return state
