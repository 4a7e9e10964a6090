"""Mathlib, whose own `cache` program downloads what would take hours to build."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from checker.names import Name
from checker.packages import _host
from checker.packages._manifest import Package
from checker.packages._steps import Failed, Steps
from checker.sandbox import Command
from checker.toolchain import Toolchain
from checker.toolchain._pin import parse_pin
from trellis_web.errors import Refusal

NAME = "mathlib"
_ADDRESS = "https://github.com/leanprover-community/mathlib4"
_COMMUNITY = re.compile(r"https://github\.com/leanprover(-community)?/\w[\w.-]*/?")
_MIRROR = "MATHLIB_CACHE_GET_URL"
# The downloads are too large for /tmp, which is memory. As root, tar would try to give files away.
_ENV = {"XDG_CACHE_HOME": "/work/.downloads", "TAR_OPTIONS": "--no-same-owner"}


def plainly(package: Package) -> Package:
    """Projects spell one pin of Mathlib in several ways, and should share it all the same."""
    if package.url.removesuffix("/").removesuffix(".git") == _ADDRESS:
        return replace(package, url=_ADDRESS, input_rev=None)
    return package


def its_lean(folder: Path) -> str:
    """The text of its lean-toolchain. `cache` insists on the same in the workspace."""
    file = folder / "lean-toolchain"
    is_plain = file.is_file() and file.resolve() == file
    return file.read_text(encoding="utf-8", errors="replace")[:200] if is_plain else ""


def _obstacle(packages: Sequence[Package], lean: str, toolchain: Toolchain) -> str | None:
    # The step runs their lakefiles with a network.
    if strange := [p.name for p in packages if p.url and not _COMMUNITY.fullmatch(p.url)]:
        return f"{strange[0]} does not come from Lean's community on GitHub."
    if os.environ.get(_MIRROR):
        return None  # It may hold the work of any Lean.
    try:
        version = (pin := parse_pin(lean)).version
    except Refusal:
        return "this Mathlib pins no release of Lean."
    if not pin.is_met_by(toolchain.version):
        return f"it was built with Lean {version}, and the project pins {toolchain.version}."
    if toolchain.is_from_conda:
        return (
            "conda-forge's Lean is not the build that made it. To have it downloaded, install "
            "elan, leave TRELLIS_LEAN unset, and run `trellis setup` on the project."
        )
    return None


def download(
    modules: Sequence[Name],
    packages: Sequence[Package],
    lean: str,
    lake: Command,
    toolchain: Toolchain,
    steps: Steps,
) -> None:
    """Unpacks what the cache has of `modules` and their imports. What it lacks is left unbuilt."""
    if obstacle := _obstacle(packages, lean, toolchain):
        steps.say(f"Mathlib's cache cannot be used: {obstacle}")
        return
    tools = _host.whole_git() | _host.program("curl") | _host.network_mounts()
    for name in ("tar", "gzip", "uname", "chmod", "mv"):
        tools |= _host.program(name)
    mirror = {_MIRROR: os.environ[_MIRROR]} if os.environ.get(_MIRROR) else {}
    command = replace(
        lake,
        argv=["lake", "exe", "cache", "get", *modules],
        mounts=[*toolchain.mounts, *tools],
        env={**toolchain.env, **_host.network_env(), **_ENV, **mirror},
        network=True,
        redraws=True,
    )
    try:
        steps.run("Fetching Mathlib's cache", command)
    except Failed:
        steps.say("Mathlib's cache could not be fetched whole. What did arrive is kept.")
