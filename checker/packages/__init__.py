"""A project's pinned Lake packages: fetched and built once, then mounted read-only.

An entry of the store holds one whole set of pins, never a single package. A package's build can
alter its neighbours, so only a project that pins that package may get what the build left.
"""

import hashlib
import json
import shutil
import tempfile
import threading
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path

from checker.packages._build import build
from checker.packages._fetch import check_out
from checker.packages._given import BUILT, given_folder, given_packages
from checker.packages._manifest import Manifest, read_manifest
from checker.packages._packages import Library, Packages
from checker.packages._steps import Steps
from checker.sandbox import Sandbox
from checker.toolchain import Toolchain
from trellis_web.errors import Refusal
from trellis_web.home import home

__all__ = ["Packages", "fetch_packages"]

_LAYOUT = 1


def fetch_packages(
    project: Path,
    toolchain: Toolchain,
    sandbox: Sandbox,
    on_line: Callable[[str], None] | None = None,
    stop: threading.Event | None = None,
) -> Packages:
    """A failure, a limit or `stop` is a Refusal, and leaves nothing in the store."""
    if folder := given_folder():
        return given_packages(folder, project, toolchain)
    manifest = read_manifest(project)
    if not manifest.requires:
        return Packages(manifest=manifest)
    identity = ascii((_LAYOUT, toolchain.key, astuple(manifest)))
    key = hashlib.sha256(identity.encode()).hexdigest()[:32]
    entry = home() / "packages" / key
    if (roots := _roots(entry)) is None:
        roots = _fill(entry, manifest, project, toolchain, Steps(sandbox, on_line, stop))
    pins = hashlib.sha256(ascii((_LAYOUT, astuple(manifest))).encode()).hexdigest()
    libraries = []
    for package in manifest.packages:
        place = entry / "packages" / package.folder.removeprefix(f"{manifest.packages_dir}/")
        built = place / BUILT
        if (
            f"/work/{package.folder}/{BUILT}" in roots
            and built.is_dir()
            and built.resolve() == built
        ):
            libraries.append(Library(package.name, built, place))
    return Packages(tuple(libraries), manifest, key, pins)


def _roots(entry: Path) -> tuple[str, ...] | None:
    try:
        roots = tuple(json.loads((entry / "lean_path.json").read_bytes()))
    except (FileNotFoundError, ValueError):
        return None
    return roots if (entry / "packages").is_dir() else None


def _fill(
    entry: Path, manifest: Manifest, project: Path, toolchain: Toolchain, steps: Steps
) -> tuple[str, ...]:
    from filelock import FileLock

    entry.parent.mkdir(exist_ok=True)
    lock = FileLock(entry.with_suffix(".lock"))
    try:
        lock.acquire(cancel_check=steps.stop.is_set if steps.stop else None)
    except TimeoutError as error:
        raise Refusal("Waiting for the packages was cancelled.") from error
    try:
        if (roots := _roots(entry)) is not None:
            return roots
        for leftover in (entry, *entry.parent.glob(f"{entry.name}.partial-*")):
            shutil.rmtree(leftover, ignore_errors=True)
        scratch = Path(tempfile.mkdtemp(prefix=f"{entry.name}.partial-", dir=entry.parent))
        try:
            roots = _make(scratch, manifest, project, toolchain, steps)
            (scratch / "entry").rename(entry)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        return roots
    finally:
        lock.release()


def _make(
    scratch: Path, manifest: Manifest, project: Path, toolchain: Toolchain, steps: Steps
) -> tuple[str, ...]:
    work = scratch / "work"
    packages = work / manifest.packages_dir
    for package in manifest.packages:
        if package.url:
            check_out(package, project, packages / package.name, steps)
    roots = build(manifest, work, toolchain, steps)
    # A link left in this place would have us move, and later mount, a folder of the host.
    if not packages.is_dir() or packages.resolve() != packages:
        raise Refusal("A package's build replaced the folder of packages.")
    (scratch / "entry").mkdir()
    packages.rename(scratch / "entry" / "packages")
    (scratch / "entry" / "lean_path.json").write_text(json.dumps(roots))
    return roots
