"""Which sandbox to use."""

import os

from checker.sandbox._bubblewrap import Bubblewrap
from checker.sandbox._interface import Sandbox
from trellis_web.errors import Refusal


def open_sandbox(name: str) -> Sandbox:
    if name == "bwrap":
        return Bubblewrap()
    raise Refusal("Docker is not ready.")


def choose_sandbox() -> Sandbox:
    return open_sandbox(os.environ.get("TRELLIS_SANDBOX") or "bwrap")
