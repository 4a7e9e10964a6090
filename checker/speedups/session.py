"""What the levels of one check share: the switches, the caches and the timeline."""

import os
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from checker.check import Check
from checker.fingerprints import digest
from checker.result import Undecided
from checker.sandbox import Limits
from checker.scratch import scratch_folder
from checker.speedups.store import Store
from checker.timeline import Timeline
from trellis_web.errors import Refusal
from trellis_web.home import home

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1

_CACHE_GB = "10"
_DECIDING = ("export", "fingerprints", "names", "rules", "tape", "terms")


class Doubt(Undecided):
    """A fast path cannot tell what the plain check would say. It never reaches a result."""

    def __init__(self, why: str) -> None:
        super().__init__("environment", why)


@cache
def checker_version() -> bytes:
    """A hash of the code that could give an entry of the ledger another meaning."""
    here = Path(__file__).parent
    files = [*sorted(here.glob("*.py")), *(here.parent / f"{name}.py" for name in _DECIDING)]
    return digest([file.read_bytes() for file in files])


@dataclass
class Session:
    timeline: Timeline
    switches: frozenset[str]
    limits: Limits | None
    stop: threading.Event
    outputs: Store
    ledger: Store

    def check(self, levels: Sequence[int]) -> Check:
        return Check(self.timeline.report, self.stop, self.limits, self.timeline, levels)

    def give_up(self, switch: str) -> None:
        """For the levels still to come, which would only fail in the same way."""
        self.switches -= {switch}


def _cache_bytes() -> int:
    text = os.environ.get("TRELLIS_CACHE_GB") or _CACHE_GB
    try:
        if float(text) >= 0:
            return int(float(text) * 2**30)
    except (ValueError, OverflowError):
        pass
    raise Refusal(f"TRELLIS_CACHE_GB is {text!r}. It must be a number of gigabytes.")


@contextmanager
def open_session(
    timeline: Timeline,
    switches: Collection[str],
    cold: bool,
    limits: Limits | None,
    stop: threading.Event | None,
) -> Iterator[Session]:
    size = _cache_bytes()
    with ExitStack() as stack:
        folder = stack.enter_context(scratch_folder()) if cold else home() / "caches"
        outputs = stack.enter_context(closing(Store(folder / "outputs.sqlite3", size * 9 // 10)))
        ledger = stack.enter_context(closing(Store(folder / "ledger.sqlite3", size // 10)))
        yield Session(
            timeline, frozenset(switches), limits, stop or threading.Event(), outputs, ledger
        )
