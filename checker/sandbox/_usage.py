"""Memory and processes of a bubblewrap run, read from the sandbox's own /proc.

Control groups are not ours to write, and RLIMIT_AS would count the address space that Lean only
reserves. Mapped files such as .olean are left out: the kernel can drop their pages at any time.
"""

import os
import re
from pathlib import Path

from checker.sandbox._interface import Limits

_MEMORY = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap|VmPTE):\s+(\d+) kB", re.M)
_THREADS = re.compile(rb"^Threads:\s+(\d+)", re.M)
_INODE_BYTES = 1024
_GONE = (FileNotFoundError, ProcessLookupError)


def exceeded(root: int, limits: Limits) -> str | None:
    """`root` is an open descriptor of the sandbox's root folder."""
    inside = Path(f"/proc/self/fd/{root}")
    try:
        processes = [path for path in (inside / "proc").iterdir() if path.name.isdigit()]
        scratch = os.statvfs(inside / "tmp")
    except _GONE:
        return None
    # The first process is ours.
    if len(processes) - 1 > limits.processes:
        return "processes"
    memory = (scratch.f_blocks - scratch.f_bfree) * scratch.f_frsize
    memory += (scratch.f_files - scratch.f_ffree) * _INODE_BYTES
    threads = -1
    for process in processes:
        status = _status(process)
        memory += 1024 * sum(map(int, _MEMORY.findall(status)))
        threads += sum(map(int, _THREADS.findall(status)))
    if threads > limits.processes:
        return "processes"
    return "memory" if memory > limits.memory_bytes else None


def _status(process: Path) -> bytes:
    try:
        status = (process / "status").read_bytes()
        if not _MEMORY.search(status):
            # Once its first thread has ended, only the others show a process's memory.
            for thread in (process / "task").iterdir():
                if _MEMORY.search(other := (thread / "status").read_bytes()):
                    return other
    except _GONE:
        return b""
    return status
