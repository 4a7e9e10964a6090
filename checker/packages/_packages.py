"""Built packages, as a check sees them: compiled modules in read-only folders, and nothing else."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from checker import names
from checker.packages._manifest import FILE, Manifest, lake_name
from checker.result import GivenPackages
from checker.sandbox import Mount

_TARGET = "/trellis/packages"
_STAND_INS = ".lake/stand-ins"
# Lean's words for an import that it cannot find, and Lake's for a package.
_ABSENT = re.compile(
    r"object file '[^\n]*' of module (\S+) does not exist|unknown module prefix '([^'\s]+)'"
    r"|dependency '([^'\s]+)' not in manifest"
)
_UNREADABLE = re.compile(rf"failed to read file '{_TARGET}/([^/']+)/[^\n]*")


@dataclass(frozen=True)
class Library:
    """One package's compiled modules, and where its sources are if it has any."""

    name: str
    folder: Path
    sources: Path

    @property
    def roots(self) -> set[str]:
        """The first parts of its modules' names."""
        entries = self.folder.iterdir()
        return {
            e.name.removesuffix(".olean") for e in entries if e.is_dir() or e.suffix == ".olean"
        }


@dataclass(frozen=True)
class Packages:
    """`key` changes whenever a built file does, or this machine's toolchain. `pins` is the scope of
    stored builds, and leaves out the toolchain. `given` is there if the operator built them.
    """

    libraries: tuple[Library, ...] = ()
    manifest: Manifest = field(default_factory=Manifest)
    key: str = ""
    pins: str = ""
    given: GivenPackages | None = None

    @property
    def mounts(self) -> tuple[Mount, ...]:
        return tuple(Mount(each.folder, f"{_TARGET}/{each.name}") for each in self.libraries)

    @property
    def mounted_path(self) -> list[str]:
        """The roots of the libraries' .olean files, as a sandbox sees them."""
        return [mount.target for mount in self.mounts]

    @property
    def lean_path(self) -> tuple[str, ...]:
        """Also those of path packages, which lie in the project and are built with it."""
        inner = (p.folder for p in self.manifest.packages if not self.manifest.is_fetched(p))
        return (*self.mounted_path, *(f"/work/{folder}/.lake/build/lib/lean" for folder in inner))

    def show_to_lake(self, copy: Path) -> None:
        """Gives Lake, in a copy of the project, an empty package in the place of each real one.

        Its only effect is to put the library on Lean's search path. So Lake runs no package's
        lakefile, asks git nothing, and does not try to build again what it cannot write.
        """
        pinned = [p.name for p in self.manifest.packages if self.manifest.is_fetched(p)]
        others = [library.name for library in self.libraries if library.name not in pinned]
        if not pinned and not others:
            return
        entries = []
        for name in (*pinned, *others):
            text = f'name = "{name}"\nbuildDir = "{_TARGET}"\nleanLibDir = "{name}"\n'
            # Lake loads only what is required, and the manifest may not list all that is needed.
            below = others if name in pinned else others[others.index(name) + 1 :]
            text += "".join(f'[[require]]\nname = "{other}"\n' for other in below)
            (copy / _STAND_INS / name).mkdir(parents=True)
            (copy / _STAND_INS / name / "lakefile.toml").write_text(text, encoding="utf-8")
            entries.append(stand_in(name))
        overrides = json.dumps({"schemaVersion": "1.1.0", "packages": entries})
        (copy / ".lake" / "package-overrides.json").write_text(overrides, encoding="utf-8")
        if not (copy / FILE).is_file():
            (copy / FILE).unlink(missing_ok=True)
            (copy / FILE).write_text('{"version": "1.1.0", "packages": []}', encoding="utf-8")

    def lacks(self, said: str, own: set[str]) -> str | None:
        """Why a build that `said` this is no fault of the project, whose modules have the roots
        `own`. None if the project would fail so with the packages that it pins."""
        if self.given is None:
            return None
        if found := _UNREADABLE.search(said):
            return (
                f"Lean cannot read the package {found[1]} in TRELLIS_PACKAGES. It must be built "
                f"with the very Lean that checks the project. ({found[0][:300]})"
            )
        for found in _ABSENT.finditer(said):
            name = found[1] or found[2] or found[3]
            parts = [str(part) for part in names.split(name)]
            if not parts or parts[0] in own or any("/" in p or len(p) > 200 for p in parts):
                continue
            file = "/".join(parts)
            if any((each.folder / f"{file}.olean").exists() for each in self.libraries):
                continue
            home = next((each for each in self.libraries if parts[0] in each.roots), None)
            if home and (home.sources / f"{file}.lean").is_file():
                return (
                    f"The module {name} is not built in TRELLIS_PACKAGES. Run `lake build {name}` "
                    "where those packages were built."
                )
            if not (home and self.given.at_pins == "yes"):
                return (
                    f"The project needs {name}, which is not built in TRELLIS_PACKAGES. Build the "
                    "packages that the project pins, or unset the variable to have them fetched."
                )
        return None


def stand_in(name: str) -> dict[str, object]:
    """The manifest's entry for an empty package."""
    entry = {"type": "path", "name": lake_name(name), "dir": f"{_STAND_INS}/{name}"}
    return entry | {"inherited": False, "configFile": "lakefile.toml"}
