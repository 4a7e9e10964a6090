"""Where a revised tablet keeps its two manuscripts.

`paper/revision/old.tex` and `new.tex` are the two main files, as their authors wrote them. Both may
input a file of one name, so what each reads lies in a folder of its own, `old/` or `new/`.
"""

import posixpath
import re
from collections.abc import Mapping

FOLDER = "paper/revision/"
OLD, NEW = f"{FOLDER}old.tex", f"{FOLDER}new.tex"

_MAIN = re.compile(r"((?:.*/)?revision/(?:old|new))\.tex")


def own_folder(main: str) -> str:
    """Empty for a manuscript that is not one of the two."""
    return found[1] if (found := _MAIN.fullmatch(main)) else ""


def as_sent(path: str) -> str:
    """A file's name without the folders that a tablet puts it in."""
    return re.sub(r"\A(?:paper/)?(?:revision/(?:(?:old|new)/)?)?", "", path)


def inward(name: str) -> str:
    """An input's name within such a folder, which it cannot leave."""
    return re.sub(r"\A(?:\.\./)+", "", posixpath.normpath(name))


def inputs_by_name(main: str, files: Mapping[str, str]) -> dict[str, str]:
    """A manuscript's other files, under each name by which it could ask for them."""
    found = {}
    for folder in filter(None, ("paper", posixpath.dirname(main), own_folder(main))):
        # A file that is within the folder is found before one above it.
        for path in sorted(files.keys() - {main}, key=lambda p: p.startswith(f"{folder}/")):
            found[inward(posixpath.relpath(f"/{path}", f"/{folder}"))] = files[path]
    # LaTeX names these after the main file.
    for ending in (".bbl", ".aux"):
        if (compiled := posixpath.splitext(posixpath.basename(main))[0] + ending) in found:
            found |= dict.fromkeys((f"old{ending}", f"new{ending}"), found[compiled])
    return found
