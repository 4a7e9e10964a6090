"""Toolchains kept by elan, Lean's own installer."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from checker.toolchain._pin import Pin
from trellis_web.errors import Refusal


def _home() -> Path:
    return Path(os.environ.get("ELAN_HOME") or "~/.elan").expanduser().absolute()


def program() -> str | None:
    return shutil.which("elan") or shutil.which("elan", path=_home() / "bin")


def folder(pin: Pin) -> Path:
    return _home() / "toolchains" / pin.elan_name.replace("/", "--").replace(":", "---")


def install(elan: str, pin: Pin, say: Callable[[str], None]) -> None:
    say(f"Installing {pin.elan_name} with elan.")
    # On a terminal elan draws its own progress bar. It runs away from the project, whose files it
    # would otherwise consult.
    output = sys.stderr if sys.stderr.isatty() else subprocess.PIPE
    done = subprocess.run(
        [elan, "toolchain", "install", pin.elan_name],
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if not folder(pin).is_dir():
        said = (done.stdout or "").strip().rpartition("\n")[2]
        raise Refusal(f"elan could not install it ({said or f'exit status {done.returncode}'}).")
