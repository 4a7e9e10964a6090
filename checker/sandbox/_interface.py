"""What a sandbox is asked to run, and what it answers."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

WORK = "/work"

_GIB = 1 << 30
_MACHINE_MEMORY = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
_CORES = os.cpu_count() or 1


@dataclass(frozen=True)
class Limits:
    """Bounds on one run, with all its processes taken together."""

    seconds: float = 6 * 3600
    memory_bytes: int = _MACHINE_MEMORY * 3 // 4
    # Threads count, as they do for the kernel. Lake starts a Lean for each core, and each of those
    # starts a few threads for each core.
    processes: int = max(1024, 4 * _CORES**2)
    output_bytes: int = 16 * _GIB
    # The size of the work folder. Passing it is reported as "output".
    disk_bytes: int = 32 * _GIB


@dataclass(frozen=True)
class Mount:
    """A file or folder of the host, seen read-only at the absolute path `target`."""

    source: Path
    target: str


@dataclass(frozen=True)
class Command:
    """`work` is the one folder of the host that can be written. Inside it is /work, and the cwd.

    With `stdout`, standard output goes to that file and only standard error is logged.
    `network` shares the host's network, and is only for fetching packages.
    With `redraws`, a carriage return ends a line of the log too.
    """

    argv: Sequence[str]
    work: Path
    mounts: Sequence[Mount] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    limits: Limits = Limits()
    stdout: Path | None = None
    network: bool = False
    redraws: bool = False


@dataclass(frozen=True)
class Outcome:
    """`limit` is "time", "memory", "processes", "output" or "cancelled".

    A run has a limit or an exit code, never both. Death by signal N is the code 128 + N.
    """

    exit_code: int | None
    limit: str | None
    log: str
    seconds: float


class Sandbox(Protocol):
    name: str

    def run(
        self,
        command: Command,
        on_line: Callable[[str], None] | None = None,
        stop: threading.Event | None = None,
    ) -> Outcome:
        """Run `command` to its end. Safe to call from several threads.

        Every process of the run is dead on return, and dies if this process does. `on_line` gets
        each line of the log, without its newline, in the calling thread. A sandbox that cannot
        be started is a Refusal.
        """
