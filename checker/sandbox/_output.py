"""Bounded collection of what a run writes: its log, its standard output and its work folder."""

import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

# The log is kept in memory, so it has a bound of its own however large an export may be.
LOG_BYTES = 32 << 20
_BLOCK = 4096
_RESERVE = 256 << 20


class Log:
    def __init__(self, limit: int, on_line: Callable[[str], None] | None, redraws: bool) -> None:
        self._redraws = redraws
        self._limit = min(limit, LOG_BYTES)
        self._on_line = on_line
        self._bytes = bytearray()
        self._told = 0

    def add(self, chunk: bytes) -> bool:
        """Keep what fits, and say whether all of it did."""
        start = len(self._bytes)
        room = self._limit - start
        self._bytes += (chunk.replace(b"\r", b"\n") if self._redraws else chunk)[:room]
        self._tell(self._bytes.rfind(b"\n", start) + 1)
        return len(chunk) <= room

    def finish(self) -> str:
        self._tell(len(self._bytes))
        return self._bytes.decode(errors="replace")

    def _tell(self, end: int) -> None:
        if self._on_line and end > self._told:
            text = self._bytes[self._told : end].decode(errors="replace")
            self._told = end
            for line in text.removesuffix("\n").split("\n"):
                self._on_line(line)


class Capped:
    def __init__(self, limit: int, write: Callable[[bytes], object]) -> None:
        self._room = limit
        self._write = write

    def add(self, chunk: bytes) -> bool:
        kept = chunk[: self._room]
        self._write(kept)
        self._room -= len(kept)
        return len(kept) == len(chunk)


class Folder:
    """Measures the work folder now and then, spending at most a twentieth of the time on it."""

    def __init__(self, path: Path, limit: int) -> None:
        self._path = path
        self._limit = limit
        self._due = time.monotonic() + 0.1
        self._floor = min(_RESERVE, shutil.disk_usage(path).free // 2)

    def fits(self, *, now: bool = False) -> bool:
        # A file that is deleted but still open has no name to be found by. It still fills the disk.
        if shutil.disk_usage(self._path).free < self._floor:
            return False
        start = time.monotonic()
        if not now and start < self._due:
            return True
        fits = self._measure()
        self._due = start + max(0.1, 20 * (time.monotonic() - start))
        return fits

    def _measure(self) -> bool:
        room = self._limit
        folders = [str(self._path)]
        while folders and room >= 0:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        room -= _size(entry)
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                # Unreadable, or nested too deeply to name: it could hide any amount.
                return False
        return room >= 0


def _size(entry: os.DirEntry[str]) -> int:
    try:
        status = entry.stat(follow_symlinks=False)
    except FileNotFoundError:
        return 0
    return max(_BLOCK, status.st_size, status.st_blocks * 512)
