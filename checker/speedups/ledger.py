"""The declarations that a kernel has checked, each known by all that it rests on."""

from collections.abc import Callable, Collection, Mapping
from hashlib import sha256

import orjson

from checker.fingerprints import Fingerprints, digest
from checker.names import Name
from checker.speedups.store import Store
from checker.terms import Block, Export

Keys = dict[Block, bytes]


def add_keys(export: Export, keys: Keys, poll: Callable[[], None] = lambda: None) -> None:
    """A block's key covers its constants and the keys of all that they mention. The terms are
    those that the tape gives the kernel."""
    prints = Fingerprints(export)
    for block in export.blocks:
        if block not in keys:
            poll()
            below = b"".join(keys[export.block_of[name]] for name in block.mentions)
            own = [prints.constant(constant) for constant in block.constants]
            keys[block] = digest(own, sha256(below).digest())


class Ledger:
    """`scope` names the kernel, its library and our version. A `bounded` block counts only if it
    passed within a build's limits."""

    def __init__(self, store: Store, scope: bytes, keys: Keys) -> None:
        self._store, self._scope, self._keys = store, scope, keys

    def _key(self, block: Block, bounded: bool) -> bytes:
        return sha256(self._scope + self._keys[block] + bytes([bounded])).digest()

    def held(
        self, blocks: Collection[Block], bounded: Collection[Block]
    ) -> dict[Block, tuple[frozenset[Name], int]]:
        """Those that have an entry, each with its axioms and the allocations that it took."""
        wanted = {self._key(block, block in bounded): block for block in blocks}
        found = ((wanted[k], orjson.loads(v)) for k, v in self._store.get_all(wanted).items())
        return {block: (frozenset(axioms), beats) for block, (axioms, beats) in found}

    def enter(
        self, passed: Mapping[Block, tuple[frozenset[Name], int]], bounded: Collection[Block]
    ) -> None:
        """Only for a replay that passed as a whole: one block can pass on top of a bad one."""
        self._store.put(
            {
                self._key(block, within): orjson.dumps([sorted(axioms), beats])
                for block, (axioms, beats) in passed.items()
                for within in {False, block in bounded}
            }
        )
