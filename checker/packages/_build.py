"""Build fetched packages in a workspace of our own making.

The result is shared by every project with the same pins, so no project's code has a part in it.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from checker.packages import _host
from checker.packages._manifest import FILE, Manifest, Package, lake_name
from checker.packages._steps import Steps
from checker.sandbox import Command, Limits
from checker.toolchain import Toolchain

_MATHLIB = re.compile(r"https://github\.com/leanprover-community/mathlib4(\.git)?/?")
_COMMUNITY = re.compile(r"https://github\.com/leanprover(-community)?/\w[\w.-]*/?")
# Where Mathlib's cache has nothing for a pin, it is built from source.
_LIMITS = Limits(seconds=24 * 3600, disk_bytes=64 << 30)
# The downloads are too large for /tmp, which is memory. As root, tar would try to give files away.
_DOWNLOAD_ENV = {"XDG_CACHE_HOME": "/work/.downloads", "TAR_OPTIONS": "--no-same-owner"}

_LAKEFILE = """import Lake
open Lake DSL

package trellis_packages where
  packagesDir := {packages_dir}

{requires}

script libraries names do
  for pkg in (← getWorkspace).packages do
    for name in names do
      if (pkg.dir.toString == name) then
        for lib in pkg.leanLibs do
          IO.println s!"{{name}}\\t{{lib.name}}"
  return 0
"""


def build(manifest: Manifest, work: Path, toolchain: Toolchain, steps: Steps) -> tuple[str, ...]:
    """Build the packages that are checked out in `work`. Gives the roots of their .olean files."""
    fetched = [package for package in manifest.packages if manifest.is_fetched(package)]
    lake = Command([], work, [*toolchain.mounts, *_host.program("git")], toolchain.env, _LIMITS)

    mathlib = [package for package in fetched if _MATHLIB.fullmatch(package.url)]
    if mathlib:
        # This runs lakefiles with a network, so it sees only those of Lean's own community.
        community = [p for p in fetched if p in mathlib or _COMMUNITY.fullmatch(p.url)]
        _write_workspace(work, manifest.packages_dir, community, mathlib)
        tools = _host.whole_git() | _host.program("curl") | _host.network_mounts()
        for name in ("tar", "gzip", "uname", "chmod", "mv"):
            tools |= _host.program(name)
        download = replace(
            lake,
            argv=["lake", "exe", "cache", "get"],
            mounts=[*toolchain.mounts, *tools],
            env={**toolchain.env, **_host.network_env(), **_DOWNLOAD_ENV},
            network=True,
        )
        steps.run("Fetching Mathlib's cache", download)

    # We cannot tell which inherited packages the project's own path packages ask for.
    own = len(fetched) < len(manifest.packages)
    direct = [package for package in fetched if package.url and (own or not package.inherited)]
    _write_workspace(work, manifest.packages_dir, fetched, direct)

    def ask(what: str, *argv: str) -> list[str]:
        answer = work.with_name("answer")
        limits = replace(_LIMITS, output_bytes=1 << 20)
        steps.run(what, replace(lake, argv=argv, stdout=answer, limits=limits))
        return answer.read_text(errors="replace").splitlines()

    # A project can import nothing that is left unbuilt, so we try more than the default targets.
    # Mathlib's other libraries are archives that take hours.
    names = {f"/work/{p.folder}": p.name for p in direct if p not in mathlib}
    listed = ask("Reading the packages' lakefiles", "lake", "run", "libraries", *names)
    more = [f"@{lake_name(p.name)}" for p in fetched if p not in direct]
    for folder, _, library in (line.partition("\t") for line in listed):
        if folder in names and not re.search(r"Test|^test", library):
            more.append(f"@{lake_name(names[folder])}/{library}")

    defaults = [f"@{lake_name(package.name)}" for package in direct]
    steps.run("Building the packages", replace(lake, argv=["lake", "build", *defaults]))
    if more:
        command = replace(lake, argv=["lake", "build", *more])
        steps.run("Building their other libraries", command, may_fail=True)

    roots = ask("Locating the built libraries", "lake", "env", "sh", "-c", 'echo "$LEAN_PATH"')
    inside = f"/work/{manifest.packages_dir}/"
    return tuple(root for root in "".join(roots[-1:]).split(":") if root.startswith(inside))


def _write_workspace(
    work: Path, packages_dir: str, packages: Sequence[Package], required: Sequence[Package]
) -> None:
    # Lake lists requirements in reverse. Some versions keep a compiled lakefile in the package and
    # write it anew if the package's place in the order changes, which a read-only mount forbids.
    requires = "\n".join(
        f"require «{p.name}» from git {_string(p.url)} @ {_string(p.rev)}"
        + (f" / {_string(p.sub_dir)}" if p.sub_dir else "")
        for p in reversed(required)
    )
    manifest = {
        "version": "1.1.0",
        "name": "trellis_packages",
        "packagesDir": packages_dir,
        "packages": [_entry(package) for package in packages],
    }
    for name, text in [
        ("lakefile.lean", _LAKEFILE.format(packages_dir=_string(packages_dir), requires=requires)),
        (FILE, json.dumps(manifest)),
    ]:
        # Package code may have run here already, and left a link under this name.
        (work / name).unlink(missing_ok=True)
        (work / name).write_text(text, encoding="utf-8")


def _entry(package: Package) -> dict[str, object]:
    entry: dict[str, object] = {
        "name": lake_name(package.name),
        "scope": package.scope,
        "inherited": package.inherited,
        "configFile": package.config_file,
    }
    if not package.url:
        return entry | {"type": "path", "dir": package.folder}
    pin = {"url": package.url, "rev": package.rev, "inputRev": package.rev}
    return entry | {"type": "git", "subDir": package.sub_dir} | pin


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
