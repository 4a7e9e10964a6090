"""The replay step: every kernel checks the declarations, each in a sandbox, and all must accept."""

import json
import os
import re
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from checker import names
from checker.advisories import advisories_for
from checker.check import Check, last_words
from checker.kernels import LEAN, Kernel, revocations
from checker.names import Name
from checker.programs import PROGRAM, Programs
from checker.result import Fault, KernelRun, Rejected, Undecided, Verdict
from checker.sandbox import Mount
from checker.tape import write_ndjson, write_tape
from checker.terms import Block, Export

_INPUT = "/trellis/input"
# From here on, an exit code is a shell's "cannot run" or a signal.
_CRASHED = 126


def refuse_revoked(check: Check, kernels: Sequence[Kernel]) -> None:
    wanted = [
        (LEAN, LEAN, check.toolchain.version),
        *((k.name, k.family, k.version) for k in kernels),
    ]
    for revocation in revocations():
        if any(revocation.covers(*kernel) for kernel in wanted):
            raise Undecided("environment", f"The kernel {revocation}. See `trellis kernels`.")


def require_strictness(runs: Sequence[KernelRun]) -> None:
    if min(len({run.family for run in runs}), len({run.digest for run in runs})) < 2:
        raise Undecided("environment", "--strict needs two independent kernels, and only one ran.")
    if doubted := [f"{r.name} {r.version}" for r in runs if advisories_for(r.family, r.version)]:
        message = f"--strict takes no kernel that has an advisory: {', '.join(doubted)}."
        raise Undecided("environment", message)


def replay(
    check: Check,
    programs: Programs,
    kernels: Sequence[Kernel],
    export: Export,
    blocks: Sequence[Block],
    axioms: Collection[Name],
) -> None:
    """Returns only if all accept. A refusal by Lean's kernel has the constant as its `path`."""
    folder = check.new_folder()
    mount = Mount(folder, _INPUT)
    write_tape(export, blocks, folder / "tape")
    if kernels:
        write_ndjson(export, blocks, folder / "export.ndjson")
        (folder / "nanoda.json").write_text(json.dumps(_nanoda_config(axioms)))
    count = sum(len(block.constants) for block in blocks)

    lean = (LEAN, check.toolchain.version, LEAN, programs.digest)
    runs = [(lean, partial(_run_lean, check, [programs.mount, mount], blocks, count))]
    for k in kernels:
        runs.append(
            ((k.name, k.version, k.family, k.digest), partial(_run, check, k, mount, count))
        )
    faults = []
    check.kernels = []
    for (name, version, family, digest), run in runs:
        verdict: Verdict = "accepted"
        try:
            run()
        except Fault as fault:
            faults.append(fault)
            verdict = fault.verdict
        check.kernels.append(KernelRun(name, version, verdict, family, digest))
    if faults:
        raise min(faults, key=lambda fault: fault.verdict != "rejected")
    refuse_revoked(check, kernels)


def _run_lean(check: Check, mounts: Sequence[Mount], blocks: Sequence[Block], count: int) -> None:
    said = check.new_folder() / "answer.json"
    argv = [PROGRAM, "replay", f"{_INPUT}/tape"]
    outcome = check.run("Lean's kernel", argv, mounts=mounts, stdout=said)
    try:
        answer = json.loads(said.read_bytes()) if outcome.exit_code == 0 else {}
    except ValueError:
        answer = {}
    if answer == {"verdict": "accepted", "constants": count}:
        return
    if "why" not in answer:
        raise Undecided("kernel", f"Lean's kernel crashed: {last_words(outcome)}")
    path = (blocks[answer["block"]].constants[0].name,) if "block" in answer else ()
    about = f"{path[0] if path else 'the export'}: {answer['why'][:600]}."
    if answer["verdict"] == "rejected":
        raise Rejected("kernel", f"Lean's kernel refuses {about}", path)
    raise Undecided("limit", f"Lean's kernel gave up on {about}", path)


def _nanoda_config(axioms: Collection[Name]) -> dict[str, object]:
    return {
        "export_file_path": f"{_INPUT}/export.ndjson",
        "use_stdin": False,
        "permitted_axioms": [".".join(map(str, names.split(name))) for name in sorted(axioms)],
        "unpermitted_axiom_hard_error": True,
        "nat_extension": True,
        "string_extension": True,
        "num_threads": 1,
        "print_success_message": True,
        "print_axioms": False,
    }


def _run(check: Check, kernel: Kernel, given: Mount, count: int) -> None:
    nanoda = kernel.family == "nanoda"
    words, mounts = _command(kernel, check.toolchain.root)
    words.append(f"{_INPUT}/{'nanoda.json' if nanoda else 'export.ndjson'}")
    outcome = check.run(f"The kernel {kernel.name}", words, mounts=[given, *mounts])
    if outcome.exit_code is None or outcome.exit_code >= _CRASHED:
        raise Undecided("kernel", f"The kernel {kernel.name} crashed: {last_words(outcome)}")
    if outcome.exit_code != 0:
        raise Rejected("kernel", f"The kernel {kernel.name} refuses it: {last_words(outcome)}")
    # nanoda also exits with 0 when it has read nothing.
    if nanoda and not re.search(
        rf"^Checked {count} declarations with no errors$", outcome.log, re.M
    ):
        message = f"The kernel {kernel.name} did not report all {count} declarations as checked."
        raise Undecided("kernel", message)


def _command(kernel: Kernel, toolchain: Path) -> tuple[list[str], list[Mount]]:
    """The kernel's command as a sandbox sees it, with its program and each file that it names."""
    program = kernel.program.resolve()
    words, mounts = [str(program)], []
    if not program.is_relative_to(toolchain):
        words = [f"/trellis/kernel/bin/{kernel.program.name}"]
        mounts = [Mount(program, words[0])]
        # A kernel from another toolchain seeks that toolchain's libraries beside its own folder.
        if (libraries := program.parent.parent / "lib").joinpath("lean").is_dir():
            mounts.append(Mount(libraries, "/trellis/kernel/lib"))
    for word in kernel.arguments:
        if os.access(word, os.R_OK) and Path(word).is_file():
            mounts.append(Mount(Path(word), f"/trellis/kernel/{len(words)}/{Path(word).name}"))
            word = mounts[-1].target
        words.append(word)
    return words, mounts
