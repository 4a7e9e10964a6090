"""Which agent serves a call, and what the settings mean for the kernel."""

from supervisor.agents.settings import GATES, Agent, Settings
from supervisor.kernel import commands
from supervisor.kernel.config import Budget, Config
from supervisor.kernel.survey import Gate


def role_of(call: commands.Call) -> str:
    match call:
        case commands.CallWorker():
            return "tactics" if call.model == "tactics" else "worker"
        case commands.CallJudge():
            return call.gate.value
    return "auditor" if isinstance(call, commands.CallAuditor) else "reviewer"


def subject_of(call: commands.Call) -> str:
    if isinstance(call, commands.CallWorker):
        return call.task.scope.node
    return call.subject if isinstance(call, commands.CallJudge) else ""


def lane_of(call: commands.Call) -> int:
    return call.lane if isinstance(call, commands.CallJudge) else 0


def agent_for(call: commands.Call, settings: Settings) -> Agent:
    strong = isinstance(call, commands.CallWorker) and call.model == "strong"
    return settings.agent_for(role_of(call), lane_of(call), strong=strong)


def budget_of(settings: Settings) -> Budget:
    given = settings.budget
    seconds = given.hours * 3600 if given.hours else None
    return Budget(calls=given.calls, tokens=given.tokens, dollars=given.dollars, seconds=seconds)


def config_of(
    settings: Settings, budget: Budget | None, judges: int, is_adopted: bool, workers: int = 1
) -> Config:
    lanes = {Gate(gate): len(settings.lanes(gate)) for gate in GATES}
    return Config(
        budget=budget or budget_of(settings),
        lanes=tuple((gate, count) for gate, count in lanes.items() if count > 1),
        judges_at_once=judges,
        workers=workers,
        tactics=settings.roles.tactics,
        waive_closed=is_adopted,
    )
