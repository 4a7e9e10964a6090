"""What the pages say of each switch."""

EXPLANATIONS = {
    "scheduling": (
        "waiting to start",
        "A free worker takes the next check at once, so no level stands in a queue.",
    ),
    "build-reuse": (
        "building what was built",
        "A module’s output is kept under a hash of its source, imports and toolchain.",
    ),
    "parallel-replay": (
        "the single thread",
        "Declarations are checked on every core, with the other kernels beside them.",
    ),
    "ledger": (
        "checking what was checked",
        "A declaration that has passed, with all that it rests on, is not replayed again.",
    ),
    "speculative": (
        "waiting for the level below",
        "Several levels are in flight at once, and each still gets its own verdict.",
    ),
    "one-check": (
        "a check for each level",
        "One replay serves all levels, each compared with its own challenge.",
    ),
    "thin-export": (
        "exporting the library",
        "Only the project’s constants are exported, and replayed on the read-only library.",
    ),
    "kernel-once": (
        "the kernel’s pass in the build",
        "That pass is never trusted, so the build skips it and the replay covers it all.",
    ),
}
