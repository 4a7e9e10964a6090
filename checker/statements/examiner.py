"""The Lean program that prints statements and flags them, compiled once for each toolchain.

It is interpreted, since it must share a process with the library's own notation and tactics.
"""

import hashlib
import shutil
import tempfile
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

from checker.sandbox import Command, Mount, Sandbox
from checker.toolchain import Toolchain
from trellis_web.errors import Refusal
from trellis_web.home import home

_SOURCES = Path(__file__).with_name("lean")
_SCRIPT = """
mkdir -p built/Examiner
make() { for m; do lean -R /source /source/Examiner/$m.lean -o built/Examiner/$m.olean; done; }
make Recursion Loading
make Notes Printing &
make Search Proving
wait $!
make Flags Running
cp /source/Main.lean built
"""


@cache
def _recipe() -> str:
    texts = [_SCRIPT, *(path.read_bytes() for path in sorted(_SOURCES.rglob("*.lean")))]
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:16]


def build_examiner(
    toolchain: Toolchain,
    sandbox: Sandbox,
    on_line: Callable[[str], None] | None = None,
    stop: threading.Event | None = None,
) -> Path:
    """Its folder. Does nothing where it is built already. A failure or `stop` is a Refusal."""
    folder = home() / "programs" / f"examiner-{toolchain.key}-{_recipe()}"
    if (folder / "Main.lean").is_file():
        return folder
    from filelock import FileLock

    folder.parent.mkdir(exist_ok=True)
    try:
        held = FileLock(f"{folder}.lock").acquire(cancel_check=stop.is_set if stop else None)
    except TimeoutError as error:
        raise Refusal("Waiting for the examiner was cancelled.") from error
    with held, tempfile.TemporaryDirectory(dir=folder.parent) as work:
        if (folder / "Main.lean").is_file():
            return folder
        if on_line:
            on_line(f"Compiling the examiner for Lean {toolchain.version}. This is done once.")
        mounts = [*toolchain.mounts, Mount(_SOURCES, "/source")]
        env = {**toolchain.env, "LEAN_PATH": "/work/built"}
        outcome = sandbox.run(
            Command(["/bin/sh", "-ec", _SCRIPT], Path(work), mounts, env), None, stop
        )
        if outcome.exit_code != 0:
            why = outcome.limit or outcome.log.strip()[:600]
            raise Refusal(f"The examiner does not compile with Lean {toolchain.version}: {why}")
        shutil.rmtree(folder, ignore_errors=True)
        Path(work, "built").rename(folder)
    return folder
