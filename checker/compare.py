"""The plain check of a solution against a challenge."""

import threading
from pathlib import Path

from checker import rules
from checker.check import Check, Report
from checker.config import Config
from checker.exporting import export_constants
from checker.kernels import named_kernel
from checker.names import Name
from checker.programs import build_programs
from checker.project import build_module, open_project, read_pin
from checker.replay import refuse_revoked, replay, require_strictness
from checker.result import Comparison, Fault, Undecided
from checker.sandbox import Limits
from trellis_web.errors import Refusal

SUCCESS = "Your solution is okay!"


def compare(
    project: Path,
    config: Config,
    *,
    strict: bool = False,
    limits: Limits | None = None,
    report: Report | None = None,
    stop: threading.Event | None = None,
) -> Comparison:
    """Nothing is written into `project`."""
    check = Check(report, stop, limits)
    used: list[Name] = []
    fault: Fault | None = None
    try:
        with check.opened(read_pin(project.resolve())):
            _judge(check, project.resolve(), config, used)
        if strict:
            require_strictness(check.kernels)
    except Refusal as refusal:
        fault = Undecided("environment", str(refusal))
    except Fault as found:
        fault = found
    success = SUCCESS
    if config.holes:
        success += f"\nA person must still read the value given to {', '.join(config.holes)}."
    return Comparison(**check.summary(fault, success), axioms=tuple(used), holes=config.holes)


def _judge(check: Check, project: Path, config: Config, used: list[Name]) -> None:
    listed = (config.theorems, config.holes, config.axioms)
    roots = (*config.theorems, *config.holes)
    with check.step("prepare"):
        kernels = [named_kernel(*kernel, check.toolchain) for kernel in config.kernels.items()]
        refuse_revoked(check, kernels)
        programs = build_programs(check.toolchain, check.sandbox, check.log, check.stop)
        built = open_project(check, project)
    with check.step("freeze"):
        try:
            build_module(check, built, config.challenge)
            challenge = export_constants(
                check, programs, built, [config.challenge], (*config.axioms, *roots)
            )
        except Fault as fault:
            raise Undecided(fault.reason, f"The challenge cannot be used. {fault}") from fault
        rules.check_challenge(challenge, *listed)
    # From here on the copy is the solution's to ruin. Only the export's text comes out of it.
    with check.step("build"):
        build_module(check, built, config.solution)
    with check.step("export"):
        solution = export_constants(
            check, programs, built, [config.solution], (*config.axioms, *roots)
        )
    with check.step("compare"):
        used += rules.axioms_under(solution, [n for n in roots if n in solution.constants])
        rules.check_statements(challenge, solution, *listed)
        rules.check_axioms(solution, roots, config.axioms)
    with check.step("replay"):
        declared = [name for name in solution.constants if name in config.axioms]
        # The primitives may rest on axioms that the theorems do not, as the challenge's own do.
        declared += rules.axioms_under(solution, set(rules.PRIMITIVES) & solution.constants.keys())
        replay(check, programs, kernels, solution, solution.blocks, declared)
