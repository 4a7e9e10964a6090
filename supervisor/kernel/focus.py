"""The coarse focus: work stays below one coarse node until that is closed and has no blocker."""

from dataclasses import replace

from supervisor.kernel.gates import NODE_GATES
from supervisor.kernel.state import State, is_spent, renew, spend


def lock(state: State) -> str:
    """The coarse node that work must stay below, if any."""
    draft, focus = state.draft, state.focus
    if focus not in draft.nodes or is_spent(state, "repairs_elsewhere"):
        return ""
    unfinished = focus in draft.unclosed or any(
        gate in NODE_GATES and draft.is_under(subject, {focus}) for gate, subject in state.blocked
    )
    return focus if unfinished else ""


def move(state: State, node: str) -> State:
    """Take note that a cycle works on this node."""
    draft = state.draft
    if held := lock(state):
        return state if draft.is_under(node, {held}) else spend(state, "repairs_elsewhere")
    nearest = next((name for name in draft.above(node) if name in draft.coarse), "")
    return renew(replace(state, focus=nearest), "repairs_elsewhere")
