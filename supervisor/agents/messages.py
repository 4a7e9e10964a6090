"""What goes to an agent and what comes back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal

# The words after `./tablet`, to an exit status and what to print. It is called from any thread,
# one call at a time, and finds the agent's files in the request's workspace.
Tools = Callable[[Sequence[str]], tuple[int, str]]
Kind = Literal["text", "tool_call", "tool_output", "notice"]


@dataclass(frozen=True)
class Request:
    # The same after a restart, and never used again in its run.
    id: str
    # Never used again in one TRELLIS_HOME.
    run: str
    # One of `settings.ROLES`: worker, tactics, reviewer, auditor, or the name of a gate.
    role: str
    title: str
    prompt: str
    # While the call lasts it also holds `tablet` and `.tablet/`, which are nobody's edit.
    workspace: Path
    writable: bool
    schema: Mapping[str, Any]
    tools: Tools
    # The node, target or deviation, if there is one. Recordings and `tactics` go by it.
    subject: str = ""
    lane: int = 0
    # For one of many workers: outright, split or ordered.
    approach: str = ""


@dataclass(frozen=True)
class Entry:
    """One piece of a transcript, bounded in size and free of keys."""

    kind: Kind
    text: str


OnTranscript = Callable[[Entry], None]


class Failure(StrEnum):
    GARBAGE = "garbage"  # No answer, or one that does not fit the schema.
    TRANSPORT = "transport"
    RATE_LIMIT = "rate-limit"  # It passes by itself.
    QUOTA = "quota"  # It needs a person, or hours.
    TIMEOUT = "timeout"
    NOT_SET_UP = "not-set-up"  # No program, key, sandbox or such model. Trying again is no use.
    STOPPED = "stopped"  # The caller set `stop`. This says nothing about the agent.


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0  # With the cached ones.
    output_tokens: int = 0
    cached_tokens: int = 0
    dollars: float = 0.0
    seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class Reply:
    """An answer that fits the request's schema and is not yet trusted, or else a failure."""

    answer: Any = None
    failure: Failure | None = None
    # For a failure: what happened and what to do, fit to show to a person.
    message: str = ""
    usage: Usage = Usage()


class Failed(Exception):
    """How a back end gives up. `calls.call` turns it into a reply."""

    def __init__(self, failure: Failure, message: str) -> None:
        super().__init__(message)
        self.failure = failure
