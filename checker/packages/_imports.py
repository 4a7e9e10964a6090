"""What Lean files import, as far as their text says."""

import os
from collections.abc import Iterator
from pathlib import Path

from tablet.lean.module import LeanModule


def lean_files(folder: Path) -> Iterator[str]:
    for place, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in files:
            path = Path(place, name)
            if name.endswith(".lean") and not path.is_symlink() and path.is_file():
                yield str(path.relative_to(folder))


def imported_roots(project: Path) -> set[str]:
    texts = ((project / f).read_text("utf-8-sig", "replace") for f in lean_files(project))
    return {m.partition(".")[0] for text in texts for m, _ in LeanModule(text, "").imports}
