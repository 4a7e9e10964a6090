"""Our Lean programs, compiled once for each toolchain and kept in TRELLIS_HOME."""

import hashlib
import shutil
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from checker.rules import PRIMITIVES, STANDARD_AXIOMS
from checker.sandbox import Command, Mount, Sandbox
from checker.toolchain import Toolchain
from trellis_web.errors import Refusal
from trellis_web.home import home

PROGRAM = "/trellis/programs/trellis-lean"

_SOURCES = Path(__file__).with_name("lean")
_SCRIPT = f"""
modules="Exporter Replayer Speedups Main"
for m in $modules; do lean -R /source /source/$m.lean -o $m.olean -c $m.c; done
for m in $modules; do leanc -O2 -DNDEBUG -c $m.c -o $m.o & done
wait
mkdir built
leanc -s -o built/trellis-lean Exporter.o Replayer.o Speedups.o Main.o
built/trellis-lean export Init -- {" ".join(PRIMITIVES + STANDARD_AXIOMS)} > built/reference.ndjson
"""


@dataclass(frozen=True)
class Programs:
    folder: Path

    @property
    def mount(self) -> Mount:
        return Mount(self.folder, str(Path(PROGRAM).parent))

    @property
    def reference(self) -> Path:
        """The toolchain's own primitives and standard axioms, which a tablet must not alter."""
        return self.folder / "reference.ndjson"

    @property
    def digest(self) -> str:
        """Of the executable, which has Lean's kernel linked in."""
        return (self.folder / "sha256").read_text()


@cache
def _recipe() -> str:
    texts = [_SCRIPT, *(path.read_bytes() for path in sorted(_SOURCES.glob("*.lean")))]
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:16]


def _folder(toolchain: Toolchain) -> Path:
    return home() / "programs" / f"{toolchain.key}-{_recipe()}"


def programs_built(toolchain: Toolchain) -> bool:
    parts = ("trellis-lean", "reference.ndjson", "sha256")
    return all((_folder(toolchain) / part).is_file() for part in parts)


def build_programs(
    toolchain: Toolchain,
    sandbox: Sandbox,
    on_line: Callable[[str], None] | None = None,
    stop: threading.Event | None = None,
) -> Programs:
    """Does nothing where they are built already. A failure or `stop` is a Refusal."""
    folder = _folder(toolchain)
    if programs_built(toolchain):
        return Programs(folder)
    from filelock import FileLock

    folder.parent.mkdir(exist_ok=True)
    try:
        held = FileLock(f"{folder}.lock").acquire(cancel_check=stop.is_set if stop else None)
    except TimeoutError as error:
        raise Refusal("Waiting for the checker's programs was cancelled.") from error
    with held, tempfile.TemporaryDirectory(dir=folder.parent) as work:
        if programs_built(toolchain):
            return Programs(folder)
        if on_line:
            on_line(
                f"Compiling the checker's programs for Lean {toolchain.version}. This is done once."
            )
        mounts = [*toolchain.mounts, Mount(_SOURCES, "/source")]
        env = {**toolchain.env, "LEAN_PATH": "/work"}
        command = Command(["/bin/sh", "-ec", _SCRIPT], Path(work), mounts, env)
        outcome = sandbox.run(command, on_line, stop)
        if outcome.exit_code != 0:
            why = outcome.limit or outcome.log.strip()[-600:]
            raise Refusal(f"The checker does not compile with Lean {toolchain.version}: {why}")
        built = Path(work, "built")
        with (built / "trellis-lean").open("rb") as program:
            (built / "sha256").write_text(hashlib.file_digest(program, "sha256").hexdigest())
        shutil.rmtree(folder, ignore_errors=True)
        built.rename(folder)
    return Programs(folder)
