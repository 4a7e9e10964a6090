"""The plain check of a solution against a challenge."""

import threading
from collections.abc import Sequence
from pathlib import Path

from checker import rules
from checker.check import Check, Report
from checker.config import Config
from checker.exporting import export_constants
from checker.kernels import Kernel, named_kernel
from checker.programs import Programs, build_programs
from checker.project import build_module, open_project, read_pin
from checker.replay import refuse_revoked, replay, require_strictness
from checker.result import Comparison, Fault, Undecided
from checker.sandbox import Limits
from checker.terms import Export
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
    fault: Fault | None = None
    try:
        with check.opened(read_pin(project.resolve())):
            _stages(check, project.resolve(), config)
        if strict:
            require_strictness(check.kernels)
    except Refusal as refusal:
        fault = Undecided("environment", str(refusal))
    except Fault as found:
        fault = found
    success = SUCCESS
    if config.holes:
        success += f"\nA person must still read the value given to {', '.join(config.holes)}."
    return Comparison(**check.summary(fault, success), holes=config.holes)


def _stages(check: Check, project: Path, config: Config) -> None:
    wanted = (*config.axioms, *config.theorems, *config.holes)
    with check.step("prepare"):
        kernels = [named_kernel(*kernel, check.toolchain) for kernel in config.kernels.items()]
        refuse_revoked(check, kernels)
        programs = build_programs(check.toolchain, check.sandbox, check.log, check.stop)
        built = open_project(check, project)
    with check.step("freeze"):
        try:
            build_module(check, built, config.challenge)
            challenge = export_constants(check, programs, built, [config.challenge], wanted)
        except Fault as fault:
            raise Undecided(fault.reason, f"The challenge cannot be used. {fault}") from fault
        rules.check_challenge(challenge, config.theorems, config.holes, config.axioms)
    # From here on the copy is the solution's to ruin. Only the export's text comes out of it.
    with check.step("build"):
        build_module(check, built, config.solution)
    with check.step("export"):
        solution = export_constants(check, programs, built, [config.solution], wanted)
    judge_exports(check, programs, kernels, config, challenge, solution)


def judge_exports(
    check: Check,
    programs: Programs,
    kernels: Sequence[Kernel],
    config: Config,
    challenge: Export,
    solution: Export,
) -> None:
    """Returns only if the solution is accepted. Comparing comes first, as it is far cheaper."""
    roots = (*config.theorems, *config.holes)
    with check.step("compare"):
        check.axioms = rules.axioms_under(solution, solution.constants.keys() & roots)
        rules.check_statements(challenge, solution, config.theorems, config.holes, config.axioms)
        rules.check_axioms(solution, roots, config.axioms)
    with check.step("replay"):
        # An independent kernel must admit what the primitives rest on, permitted or not.
        beneath = rules.axioms_under(solution, solution.constants.keys() & rules.PRIMITIVES)
        replay(check, programs, kernels, solution, solution.blocks, {*config.axioms, *beneath})
