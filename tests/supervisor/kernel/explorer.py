"""Explores every state that the real `step` can reach in a small world.

A world is a finite set of versions, any of which a worker may hand in at any time, with the
answers that judges, the reviewer, the auditor, the checker and people can give.

States are told apart by `key`, which leaves out what no guard reads: words, ids, totals, and the
task once its attempts are over. That is checked and not assumed: of the states that share a key
with an earlier one, a sample is stepped too, and must lead to the same keys.

`python -m tests.supervisor.kernel.explorer WORLD…` prints the counts.
"""

import sys
import time
from collections import deque
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import get_args

from supervisor.kernel import State, messages, replay, views
from supervisor.kernel import commands as c
from supervisor.kernel import events as e
from supervisor.kernel.answers import AuditorAnswer, JudgeAnswer, WorkerAnswer
from supervisor.kernel.config import Config
from supervisor.kernel.state import Stage
from supervisor.kernel.survey import Gate, Survey
from supervisor.kernel.terms import ScopeKind
from tests.supervisor.kernel.properties import Violation, Witness, pins, require, witnessed_step
from tests.supervisor.kernel.runs import closed, config, node, review, tablet


@dataclass(frozen=True)
class World:
    config: Config
    versions: dict[str, Survey]  # the run starts from the first
    failing: tuple[Gate, ...] = ()  # the gates whose judges may fail a subject
    failures: tuple[str, ...] = ()  # how any command may fail
    interruptions: bool = False  # people pause, abort and leave guidance at any time
    second_thoughts: bool = False  # people decide on any pin at any time, and not only when asked
    verdicts: tuple[str, ...] = ("accepted", "rejected", "undecided")
    sample: int = 37  # one in so many states is replayed, and one in so many twins is stepped


def _bounds(**fields):
    """The least bounds. That on cycles is lifted, since it would hide every other loop."""
    least = dict.fromkeys(
        [
            "attempts",
            "refusals",
            "failures",
            "repairs_elsewhere",
            "stall",
            "unclean",
            "invalid_cleanups",
        ],
        1,
    )
    least |= {"audits": 0, "rewinds": 0, "cleanups": 1, "rejections": 1, "cycles": 10**9}
    return config(**least | fields)


_EMPTY = {"empty": tablet()}
_STATED = {"stated": tablet(Main=node())}
_PROVED = {"proved": tablet(Main=closed())}
_WEAKENED = {"weakened": tablet(Main=closed(says="less"))}
_SPLIT = {"split": tablet(Main=closed("Step"), Step=node())}
_SPLIT_PROVED = {"split, proved": tablet(Main=closed("Step"), Step=closed())}
_DEVIATING = {"deviating": tablet(deviations={"D": "d"}, Main=closed(deviations=("D",)))}
_FAILURES = get_args(e.FailureKind)

_ACCEPTS = ("accepted",)

WORLDS = {
    "least": World(_bounds(), _PROVED, failures=("garbage", "transport"), sample=1),
    "checks": World(_bounds(tactics=True), _STATED | _PROVED),
    # Judges that pass everything, a worker that weakens the theorem, and people who waver.
    "trust": World(_bounds(), _STATED | _WEAKENED, second_thoughts=True, verdicts=_ACCEPTS),
    "gates": World(
        _bounds(lanes=((Gate.SUBSTANTIVENESS, 2),), judges_at_once=2),
        _PROVED | _DEVIATING,
        failing=(Gate.DEVIATION, Gate.SUBSTANTIVENESS),
        verdicts=_ACCEPTS,
    ),
    "stalls": World(_bounds(audits=1, rewinds=1), _STATED | _SPLIT, failing=(Gate.SOUNDNESS,)),
    "failures": World(
        _bounds(attempts=2, refusals=2, failures=2, stall=2),
        _EMPTY | _PROVED,
        failures=_FAILURES,
        interruptions=True,
        verdicts=("accepted", "undecided"),
    ),
}
DEEP_WORLDS = {
    "deep-trust": World(
        _bounds(), _STATED | _PROVED | _WEAKENED, second_thoughts=True, verdicts=_ACCEPTS
    ),
    "deep-stalls": World(
        _bounds(audits=1, rewinds=1),
        _STATED | _SPLIT | _SPLIT_PROVED,
        failing=(Gate.SOUNDNESS,),
        verdicts=_ACCEPTS,
    ),
    "deep-mixed": World(
        _bounds(tactics=True),
        _STATED | _PROVED,
        verdicts=_ACCEPTS,
        failures=_FAILURES,
        interruptions=True,
        second_thoughts=True,
    ),
}


def _standing(ballot, lanes):
    """Nothing can be done to a pass, so how it came about does not count."""
    opinions = [ballot.ruling] if ballot.ruling else [opinion for _, opinion in ballot.votes]
    decided = ballot.ruling or len(opinions) == lanes
    return bool(decided and all(one.status == "pass" for one in opinions)) or ballot


def key(state, witness):
    working = state.stage in (Stage.TACTICS, Stage.WORKER, Stage.INSPECTION)
    drafts = (state.draft, state.last, state.clean, state.before_restructure)
    written = state.written and state.written[0] == state.cycle and state.written[1:]
    return (
        state.phase,
        state.stage,
        state.pause is not None,
        tuple(draft and (draft.version, draft.coarse, draft.ratified) for draft in drafts),
        written,
        frozenset(
            (name, _standing(ballot, state.config.lanes_at(name[0])))
            for name, ballot in state.ballots.items()
        ),
        frozenset(state.rejected),
        state.order,
        working and (state.task, state.offer, state.spent.attempts),
        (state.focus, state.tried, state.best, state.resetting),
        (state.approvals, state.objections, state.unheeded),
        tuple(tuple(ticket.vote for ticket in tickets) for tickets in (state.due, state.sent)),
        replace(state.spent, attempts=0, cycles=0),
        (witness.approved, witness.folder == state.version),
    )


def _reviews(state):
    nodes = sorted(state.survey.nodes)
    blockers = [one.id for one in views.blockers(state)]
    yield from map(review, ("advance", "need-input", "done"))
    yield from (review(rewind=how) for how in ("checkpoint", "clean"))
    yield review(node="Ghost", nodes=("Ghost",), mend=("ghost",), scope="restructure")
    for blocker in blockers:
        yield review(revote=(blocker,))
        for action, verdict in product(("advance", "need-input"), ("pass", "fail")):
            yield review(action, rulings={blocker: verdict})
    yield review(scope="global")
    yield review(scope="cleanup")
    for name in nodes:
        yield review(scope="targeted", nodes=(name,))
        if state.phase == "proving":
            yield review(node=name, must_close=True, allow_new_open=False)
            scopes = (ScopeKind.LOCAL, ScopeKind.RESTRUCTURE, ScopeKind.COARSE_RESTRUCTURE)
            for scope, mend in product(scopes, {(), tuple(blockers)}):
                yield review(node=name, scope=scope, nodes=(name,), mend=mend)


def _results(world, state, command):
    """Each way in which the command can end, as an event's class and its fields."""

    def inspected(version, faults=()):
        change = state.survey.change_to(world.versions[version])
        return e.Inspected, {"version": version, "change": change, "faults": faults}

    yield from ((e.Failed, {"kind": kind}) for kind in world.failures)
    match command:
        case c.TakeSurvey():
            yield inspected(command.version)
            yield inspected(command.version, ("It does not build.",))
        case c.CallWorker():
            outcomes = ("valid", "stuck", "needs-restructure")
            for outcome, version in product(outcomes, world.versions):
                yield e.Worked, {"answer": WorkerAnswer(outcome, "", ()), "candidate": version}
        case c.Inspect():
            yield inspected(command.candidate)
            yield inspected(command.candidate, ("It does not build.",))
        case c.Reset():
            yield from map(inspected, world.versions)
            yield inspected(command.ratified, ("It does not build.",))
        case c.CallJudge():
            for verdict in ("pass", "fail") if command.gate in world.failing else ("pass",):
                yield e.Judged, {"answer": JudgeAnswer("", verdict)}
        case c.CallReviewer():
            yield from ((e.Reviewed, {"answer": answer}) for answer in _reviews(state))
        case c.CallAuditor():
            for name in ("", "Ghost", *sorted(state.survey.nodes)):
                yield e.Audited, {"answer": AuditorAnswer("A plan.", name)}
        case c.FinalCheck():
            yield from ((e.Checked, {"verdict": verdict}) for verdict in world.verdicts)
        case _:
            yield e.Done, {}


def _events(world, state, witness):
    for command in witness.flying:
        for kind, fields in _results(world, state, command):
            yield kind(id=command.id, **fields)
    yield from (e.Resumed(), e.Answered("Yes."))
    if world.interruptions:
        yield from (e.Paused(), e.Aborted(), e.Guided("Try harder."))
    if world.second_thoughts:
        every_pin = sorted({pair for survey in world.versions.values() for pair in pins(survey)})
        for kind, pair in product((e.Ratified, e.SentBack, e.Withdrawn), every_pin):
            if pair[1] or kind is e.Ratified:
                yield kind(*pair)
    elif state.stage is Stage.RATIFICATION:
        yield from (e.Ratified(*pair) for pair in state.draft.pins)


@dataclass
class Exploration:
    world: World
    numbers: dict = field(default_factory=dict)  # of each key
    parents: list = field(default_factory=list)  # of each state: (its parent's number, the event)
    unattended: list = field(default_factory=list)  # of each state: where it goes with no person
    outcomes: list = field(default_factory=list)  # of each state: a digest of its successors
    stages: set = field(default_factory=set)
    steps: int = 0
    audited: int = 0

    def path(self, number):
        events = []
        while number is not None:
            number, event = self.parents[number]
            events.append(event)
        return events[::-1]

    def successors(self, state, witness):
        for event in _events(self.world, state, witness):
            self.steps += 1
            after, heard = witnessed_step(state, witness, event, self.world.versions)
            if after is not state:
                yield event, after, heard


def explore(world):
    found = Exploration(world)
    started = e.Started(world.config, next(iter(world.versions)))
    first = witnessed_step(State(), Witness(), started, world.versions)
    found.numbers[key(*first)] = 0
    found.parents.append((None, started))
    queue, twins, repeats = deque([first]), [], 0
    while queue:
        state, witness = queue.popleft()
        number, reached, alone, moved = len(found.unattended), set(), set(), False
        found.stages.add(state.stage)
        try:
            for event, *after in found.successors(state, witness):
                other = found.numbers.setdefault(key(*after), len(found.parents))
                if other == len(found.parents):
                    found.parents.append((number, event))
                    queue.append(after)
                elif (repeats := repeats + 1) % world.sample == 0:
                    twins.append((other, after))
                reached.add(other)
                if isinstance(event, e.Result):
                    alone.add(other)
                moved |= not isinstance(event, e.Failed | e.Paused | e.Aborted | e.Guided)
            require(moved or views.is_over(state), "the run is stuck")
            if number % world.sample == 0:
                stored = map(messages.to_json, found.path(number))
                require(replay(map(messages.event_from_json, stored)) == state, "replay differs")
        except Violation as violation:
            violation.add_note("\n".join(map(repr, found.path(number))))
            raise
        found.unattended.append(tuple(alone))
        found.outcomes.append(hash(frozenset(reached)))
    for number, twin in twins:
        reached = frozenset(found.numbers.get(key(*after)) for _, *after in found.successors(*twin))
        require(hash(reached) == found.outcomes[number], "the key leaves out something that counts")
    found.audited = len(twins)
    try:
        TopologicalSorter(dict(enumerate(found.unattended))).prepare()
    except CycleError:
        raise Violation("the run can loop for ever with no person") from None
    return found


if __name__ == "__main__":
    for name in sys.argv[1:]:
        began = time.process_time()
        found = explore((WORLDS | DEEP_WORLDS)[name])
        seconds = time.process_time() - began
        print(f"{name}: {len(found.parents):,} states, {found.steps:,} steps, {seconds:.1f} s")
