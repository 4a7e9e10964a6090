"""Find the Lean that a project pins."""

import os
from collections.abc import Callable
from pathlib import Path

from checker.toolchain._folder import Toolchain, read_toolchain

__all__ = ["Toolchain", "find_toolchain"]


def find_toolchain(pin: str | None, progress: Callable[[str], None] | None = None) -> Toolchain:
    return read_toolchain(Path(os.environ["TRELLIS_LEAN"]))
