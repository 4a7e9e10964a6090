"""Building in a copy of a Lake project, as `compare` does. Its lakefile is the challenger's."""

import os
import re
import shutil
from pathlib import Path

from checker import names
from checker.check import Check, last_words
from checker.exporting import Built
from checker.names import Name
from checker.packages import fetch_packages
from checker.result import Rejected, Undecided
from tablet import limits
from tablet.folder import Unreadable, read_inside
from trellis_web.errors import Refusal
from trellis_web.home import home

_LAKEFILES = ("lakefile.toml", "lakefile.lean")
_TEXT = re.compile(r".*\.lean|lakefile\.toml|lake-manifest\.json|lean-toolchain", re.S)
_LEFT_OUT = re.compile(r"\.lake|\.git|\.venv|.*\.(olean(\.\w+)?|ilean|ir)", re.S)


def read_pin(project: Path) -> str | None:
    if not any((project / name).is_file() for name in _LAKEFILES):
        raise Refusal(f"{project} is not a Lake project: it has no {' or '.join(_LAKEFILES)}.")
    return _read(project, "lean-toolchain")


def _read(project: Path, name: str) -> str | None:
    try:
        return read_inside(project, name)
    except Unreadable as error:
        raise Refusal(f"{name}: {error}") from error


def open_project(check: Check, project: Path) -> Built:
    """Copies the sources, without anything that was built from them, and fetches the packages."""
    copy, data = check.new_folder(), home()
    files, size = 0, 0
    for parent, children, found in os.walk(project):
        here = Path(parent)
        there = copy / here.relative_to(project)
        there.mkdir(exist_ok=True)
        children[:] = [c for c in children if not _LEFT_OUT.fullmatch(c) and here / c != data]
        for name in (*children, *found):
            source = here / name
            if _LEFT_OUT.fullmatch(name):
                continue
            if _TEXT.fullmatch(name) and source.is_file():
                text = _read(project, str(source.relative_to(project))) or ""
                (there / name).write_text(text, encoding="utf-8")
            elif source.is_symlink():
                (there / name).symlink_to(source.readlink())
            elif source.is_file():
                size += source.stat().st_size
                if size > limits.TOTAL_BYTES:
                    raise Refusal(f"{project} holds more than the limit of 1 GB.")
                shutil.copy(source, there / name)
        files += len(children) + len(found)
        if files > limits.FILES:
            raise Refusal(f"{project} holds more than the limit of {limits.FILES:,} files.")
    packages = fetch_packages(project, check.toolchain, check.sandbox, check.log, check.stop)
    return Built(packages.mounts, work=copy, prefix=("lake", "env"))


def build_module(check: Check, built: Built, module: Name) -> None:
    argv = ["lake", "build", f"+{names.for_lean(module)}"]
    outcome = check.run(f"Building {module}", argv, work=built.work, mounts=built.mounts)
    if outcome.exit_code == 0:
        return
    if outcome.exit_code != 1 or re.search(
        r"^error: Lean exited with code 1\d\d$", outcome.log, re.M
    ):
        raise Undecided("build", f"Building {module} crashed: {last_words(outcome)}")
    errors = [line[:300] for line in outcome.log.splitlines() if line.startswith("error: ")]
    raise Rejected("build", "\n  ".join([f"{module} does not build.", *errors[:5]]))
