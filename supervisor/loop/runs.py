"""Starting a run, telling it something, and reading its state."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from supervisor.models import Run
from trellis_web.accounts.models import User


def start(
    owner: User,
    folder: Path | None = None,
    *,
    paper: Path | None = None,
    targets: Sequence[str] = (),
    budget: Any = None,
    agents: Path | None = None,
    record: Path | None = None,
    on_loopback: bool = False,
) -> Run:
    """Make the tablet from `paper` (a file, folder or archive), or adopt the one in `folder`.

    Without `folder`, it gets a new one under TRELLIS_HOME, named after the paper. Without
    `targets` it takes the paper's theorems, and without `budget` (the kernel's) the settings'.
    The paper is copied, so an upload may be deleted afterwards. A Refusal leaves nothing written.
    """
    raise NotImplementedError


def start_example(owner: User, folder: Path | None = None, *, on_loopback: bool = False) -> Run:
    """Replay the shipped recording of a model's answers."""
    raise NotImplementedError


def tell(run: Run, event: Any, user: User | None = None) -> Any:
    """Store an event and let it take effect. Returns the new state, and updates `run`."""
    raise NotImplementedError


def state_of(run: Run) -> Any:
    """The kernel's state. Only the events that this process has not seen are replayed."""
    raise NotImplementedError
