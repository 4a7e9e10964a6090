"""What an edit may do, and what can be wrong with one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from trellis_web.errors import Refusal

Coverage = Mapping[str, Sequence[str]]
"""The nodes that cover each target, by its label."""

ScopeKind = Literal["global", "targeted", "local", "restructure", "coarse-restructure", "cleanup"]

_SHOWN = 12


@dataclass(frozen=True)
class Permit:
    """The scope of one edit."""

    kind: ScopeKind
    active: str = ""
    listed: Collection[str] = ()
    coarse: Collection[str] = ()
    sketches: bool = False
    """Whether a new node's proof may be a `SKETCH:`, as in the first cycle."""


@dataclass(frozen=True, order=True)
class Fault:
    file: str
    line: int
    rule: str
    """One of the rules "1" to "9", or what the checker found: "build", "kernel" or "meaning"."""
    message: str

    def __str__(self) -> str:
        rule = f"rule {self.rule}" if self.rule.isdigit() else self.rule
        return f"{self.file}:{self.line}: [{rule}] {self.message}"


def describe(faults: Sequence[Fault]) -> str:
    """For an agent to act on, and bounded."""
    lines = [str(fault)[:2000] for fault in faults[:_SHOWN]]
    return "\n".join(lines + [f"… and {len(faults) - _SHOWN} more."] * (len(faults) > _SHOWN))


@dataclass(frozen=True)
class Candidate:
    version: str
    faults: tuple[Fault, ...] = ()
    """Of what could not be taken: a link, a file past a limit, a change to the paper."""
    left_behind: tuple[str, ...] = ()
    """Some of the other files in the workspace. They are no fault."""


class CannotDecide(Refusal):
    """The checker could not run, or was stopped. That says nothing about the edit."""
