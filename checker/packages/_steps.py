"""One sandboxed step of preparing packages."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from checker.sandbox import Command, Sandbox
from trellis_web.errors import Refusal

_LINES_SHOWN = 15


@dataclass(frozen=True)
class Steps:
    sandbox: Sandbox
    on_line: Callable[[str], None] | None
    stop: threading.Event | None

    def say(self, line: str) -> None:
        if self.on_line:
            self.on_line(line)

    def run(self, what: str, command: Command, *, may_fail: bool = False) -> None:
        """A limit is never passed over: what it left half done would be kept for good."""
        self.say(f"{what}.")
        outcome = self.sandbox.run(command, self.on_line, self.stop)
        if outcome.limit == "cancelled":
            raise Refusal(f"{what} was cancelled.")
        if outcome.limit:
            raise Refusal(f"{what} went past the limit on {outcome.limit}.")
        if outcome.exit_code and not may_fail:
            ending = "\n".join(outcome.log.splitlines()[-_LINES_SHOWN:])
            raise Refusal(f"{what} failed:\n{ending[-4000:]}")
