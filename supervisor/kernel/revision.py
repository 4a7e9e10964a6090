"""The rules of a run that brings a tablet up to a revised paper."""

from collections.abc import Iterator

from supervisor.kernel.draft import Draft
from supervisor.kernel.state import State
from supervisor.kernel.survey import Change


def inherit(state: State) -> State:
    """Called once, with the first survey."""
    return state


def faults(state: State, old: Draft, new: Draft, change: Change) -> Iterator[str]:
    """Why a revision may not keep this edit."""
    yield from ()
