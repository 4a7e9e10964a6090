"""Carrying out one command. This runs in a child process that stays, and imports no Django.

Nothing here changes the run: what a command found counts once the parent has stored its event.
"""

import fcntl
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from supervisor.agents.calls import Failure, Request, call
from supervisor.agents.secrets import Secrets
from supervisor.agents.settings import Settings
from supervisor.kernel import commands, events
from supervisor.kernel.answers import clip
from supervisor.kernel.config import Usage
from supervisor.kernel.messages import result_of, schema_for
from supervisor.kernel.survey import Survey
from supervisor.loop import casting
from supervisor.prompts import prompt_for
from supervisor.workbench import Workbench
from tablet.sources.collection import is_node_file

Send = Callable[[tuple[str, str]], None]
"""A kind of entry, or `prompt`, and its text."""

_KINDS: dict[Failure, events.FailureKind] = {
    Failure.GARBAGE: "garbage",
    Failure.TRANSPORT: "transport",
    Failure.RATE_LIMIT: "rate-limit",
    Failure.QUOTA: "quota",
    Failure.TIMEOUT: "time-out",
    Failure.NOT_SET_UP: "not-set-up",
}


@dataclass(frozen=True)
class Order:
    command: commands.Command
    run: str
    store: Path
    title: str
    settings: Settings = field(default_factory=Settings)


@dataclass(frozen=True)
class Outcome:
    event: events.Result | None
    """None if it was stopped. An Inspected gets its change from `survey`."""
    usage: Usage = field(default_factory=Usage)
    survey: Survey | None = None
    answer: Any = None
    commit: str = ""
    has_nodes: bool = False
    check: dict[str, Any] | None = None
    manifest: dict[str, str] = field(default_factory=dict)


# The child does one command at a time, and its workbenches outlast them.
_stop = threading.Event()
_listeners: list[Send] = []


def _log(line: str) -> None:
    for send in _listeners:
        send(("log", line))


@lru_cache(4)
def _bench(store: Path) -> Workbench:
    return Workbench(store, _stop, _log)


def perform(order: Order, send: Send) -> Outcome:
    _stop.clear()
    _listeners[:] = [send]
    # The flag reaches the sandboxes in other threads, which an exception would only wait for.
    signal.signal(signal.SIGTERM, lambda *_: _stop.set())
    with _alone(order):
        bench = _bench(order.store)
        if isinstance(order.command, commands.Call):
            return _call(order, order.command, bench, send)
        return _check(order, bench)


@contextmanager
def _alone(order: Order) -> Iterator[None]:
    """An earlier attempt at this command may still be stopping, in the same workspace."""
    with (order.store / "commands.lock").open("a") as file:
        fcntl.lockf(file, fcntl.LOCK_EX, 1, order.command.id)
        yield


def _call(order: Order, command: commands.Call, bench: Workbench, send: Send) -> Outcome:
    secrets = Secrets.of(order.settings)
    prompt = secrets.redact(prompt_for(command, bench))
    send(("prompt", prompt))
    # From here on Lean's output is in the transcript already, as what the agent's tools printed.
    _listeners.clear()
    scope, sketches = None, False
    if isinstance(command, commands.CallWorker):
        scope, sketches = command.task.scope, command.sketches_allowed
    workspace = bench.workspace(command.version, f"call-{command.id}", writable=bool(scope))
    try:
        request = Request(
            id=str(command.id),
            run=order.run,
            role=casting.role_of(command),
            title=order.title,
            prompt=prompt,
            workspace=workspace,
            writable=bool(scope),
            schema=schema_for(command),
            tools=bench.tools(workspace, scope, sketches),
            subject=casting.subject_of(command),
            lane=casting.lane_of(command),
        )
        agent = casting.agent_for(command, order.settings)
        reply = call(agent, request, lambda e: send((e.kind, e.text)), _stop, secrets)
        usage = Usage(tokens=reply.usage.tokens, dollars=reply.usage.dollars)
        if reply.failure is Failure.STOPPED or _stop.is_set():
            return Outcome(None, usage)
        if reply.failure:
            message = clip(reply.message)
            failed = events.Failed(id=command.id, kind=_KINDS[reply.failure], message=message)
            return Outcome(failed, usage)
        event = result_of(command, reply.answer, usage)
        if isinstance(event, events.Worked) and isinstance(command, commands.CallWorker):
            event = _collect(bench, workspace, command, event, secrets)
        return Outcome(event, usage, answer=asdict(event).get("answer"))
    finally:
        bench.release(workspace)


def _collect(
    bench: Workbench,
    workspace: Path,
    command: commands.CallWorker,
    event: events.Worked,
    secrets: Secrets,
) -> events.Worked:
    covers = event.answer.coverage if command.task.scope.may_cover else ()
    candidate = bench.collect(workspace, {cover.target: cover.nodes for cover in covers}).version
    files = bench.files(candidate)
    changed = bench.changed(command.version, candidate) if secrets else ()
    if leak := secrets.leak_in({path: files[path] for path in changed if path in files}):
        report = f"None of this edit was taken, because {leak} holds a key."
        return replace(event, answer=replace(event.answer, outcome="stuck", report=report))
    return replace(event, candidate=candidate)


def _check(order: Order, bench: Workbench) -> Outcome:
    command = order.command
    id, version = command.id, command.version
    match command:
        case commands.TakeSurvey():
            return Outcome(events.Inspected(id=id, version=version), survey=bench.survey(version))
        case commands.Inspect(candidate=candidate):
            found = bench.inspect(version, candidate, command.scope, command.sketches_allowed)
            event = events.Inspected(
                id=id, version=candidate, faults=tuple(map(clip, found.reasons))
            )
            return Outcome(event, survey=found.survey)
        case commands.Reset():
            new = bench.reset(version, command.node, command.ratified)
            return Outcome(events.Inspected(id=id, version=new), survey=bench.survey(new))
        case commands.Checkpoint():
            about = command.cycle, command.phase.value, command.node, command.summary
            commit = bench.checkpoint(version, str(command.number), *about, final=command.final)
            has_nodes = any(map(is_node_file, bench.files(version)))
            return Outcome(events.Done(id=id), commit=commit, has_nodes=has_nodes)
        case commands.AskRatification():
            check = bench.examine(version).as_json()
            manifest = dict(bench.files(version).manifest)
            return Outcome(events.Done(id=id), check=check, manifest=manifest)
        case commands.FinalCheck():
            result = bench.final_check(version, dict(command.expect), dict(command.axioms))
            checked = events.Checked(id=id, verdict=result.verdict, message=clip(result.message))
            manifest = dict(bench.files(version).manifest)
            return Outcome(checked, check=result.as_json(), manifest=manifest)
    raise TypeError(f"Nothing carries out {type(command).__name__}.")
