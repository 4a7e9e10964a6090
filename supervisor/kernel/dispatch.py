"""Sending commands: pauses, the budget, and asking again after a failure.

A pause never changes where a run stands. It only holds back the commands that are due.
"""

import math

from supervisor.kernel.answers import clip
from supervisor.kernel.config import Usage
from supervisor.kernel.copying import replace
from supervisor.kernel.events import Aborted, Failed, Paused, Result, Resumed
from supervisor.kernel.state import State, Ticket, halt, is_spent, renew, spend

# No provider reports so much for one call, and the totals must still fit a database's integers.
_MOST = 10**12


def send(state: State) -> State:
    """Give ids to as many of the commands that are due as may be in flight."""
    while state.due and not state.pause and len(state.sent) < max(1, state.config.judges_at_once):
        ticket = state.due[0]
        if ticket.is_paid and (what := _exhausted(state)):
            return halt(
                state, "budget", f"The budget of {what} is spent. Resume with a larger one."
            )
        number = state.issued + 1
        sent = (*state.sent, replace(ticket, id=number))
        state = replace(state, due=state.due[1:], sent=sent, issued=number)
    return state


def all_answered(state: State) -> bool:
    return not state.due and not state.sent


def _exhausted(state: State) -> str:
    budget, usage = state.config.budget, state.usage
    calls = usage.calls + sum(ticket.is_paid for ticket in state.sent)
    for limit, used, words in (
        (budget.calls, calls, "{:,} calls"),
        (budget.tokens, usage.tokens, "{:,} tokens"),
        (budget.dollars, usage.dollars, "${:,.2f}"),
        (budget.seconds, usage.seconds, "{:,.0f} seconds"),
    ):
        if limit is not None and used >= limit:
            return words.format(limit)
    return ""


def settle(state: State, ticket: Ticket, event: Result) -> State:
    """Close a command's account, once the table has acted on its result."""
    kind = event.kind if isinstance(event, Failed) else None
    total, more = state.usage, event.usage
    usage = Usage(
        calls=total.calls + (ticket.is_paid and kind in (None, "garbage", "time-out")),
        tokens=total.tokens + int(_amount(more.tokens)),
        dollars=total.dollars + _amount(more.dollars),
        seconds=total.seconds + _amount(more.seconds),
    )
    sent = tuple(other for other in state.sent if other.id != ticket.id)
    state = replace(state, usage=usage, sent=sent)
    return renew(state, "failures") if kind in (None, "garbage") else state


def _amount(reported: float) -> float:
    return min(reported, _MOST) if 0 < reported < math.inf else 0


def again(state: State, event: Result, refusal: str | None = None) -> State:
    """Make the command that this event ends due again, before any other."""
    ticket = state.ticket(event.id)
    assert ticket
    refusal = ticket.refusal if refusal is None else clip(refusal)
    return replace(state, due=(replace(ticket, id=0, refusal=refusal), *state.due))


def refuse(state: State, event: Result, reason: str) -> State:
    state = spend(again(state, event, reason), "refusals")
    if not is_spent(state, "refusals"):
        return state
    message = f"{state.spent.refusals} answers in a row were refused. The last: {reason}"
    return halt(renew(state, "refusals"), "bound", message)


def does_not_parse(state: State, event: Failed) -> bool:
    return event.kind == "garbage"


def ask_again(state: State, event: Failed) -> State:
    return refuse(state, event, f"The answer did not fit its schema: {event.message}")


def no_quota_or_agent(state: State, event: Failed) -> bool:
    return event.kind in ("quota", "not-set-up")


def wait_for_agent(state: State, event: Failed) -> State:
    if event.kind == "quota":
        return halt(again(state, event), "quota", f"A quota has run out. {event.message}")
    return halt(again(state, event), "not-set-up", event.message or "An agent is not set up.")


def retry(state: State, event: Failed) -> State:
    state = spend(again(state, event), "failures")
    if not is_spent(state, "failures"):
        return state
    message = (
        f"{state.spent.failures} calls in a row failed. The last: {event.message or event.kind}"
    )
    return halt(renew(state, "failures"), "transport", message)


def pause(state: State, event: Paused) -> State:
    if state.pause:
        return state
    return halt(state, "person", f"Paused by {event.by}." if event.by else "Paused.")


def resume(state: State, event: Resumed) -> State:
    budget = event.budget or state.config.budget
    if not state.pause and budget == state.config.budget:
        return state
    return replace(state, pause=None, config=replace(state.config, budget=budget))


def abort(state: State, event: Aborted) -> State:
    return replace(state, pause=None, question=None, due=(), sent=())
