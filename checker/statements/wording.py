"""The one sentence of each flag, for a mathematician who knows little Lean."""

from collections.abc import Sequence

from checker.statements.defaults import DEFAULTS

_LONGEST = 70

# For each kind of finding, its code and its sentence without the end.
_KINDS = {
    "subtraction": (
        "truncated-subtraction",
        "{term} is a subtraction that cannot go below zero, so it is 0 where the true difference "
        "is negative",
    ),
    "rounding": ("division", "{term} is a division of whole numbers, so it drops any remainder"),
    "rounding or zero": (
        "division",
        "{term} is a division of whole numbers, so it is 0 where the divisor is 0, and drops any "
        "remainder",
    ),
    "zero divisor": ("division", "{term} is 0 where the divisor is 0"),
    "remainder": ("division", "{term} is the whole dividend where the divisor is 0"),
    "index": (
        "default-value",
        "{term} is a default value, such as 0, where there is no such entry",
    ),
    "contradiction": (
        "contradictory-hypotheses",
        "The hypotheses can never hold together, so the statement is true whatever it concludes",
    ),
    "empty case": (
        "contradictory-hypotheses",
        "Nothing meets the conditions here, so this part is true whatever it concludes",
    ),
    "exists": (
        "exists-implies",
        "Any value for which {term} is false makes this “there exists” true, because the condition "
        "is followed by “implies” and not by “and”",
    ),
    "counterexample": ("counterexample", "The statement is false"),
    "unused": ("unused-argument", "The definition does not depend on its argument {term}"),
    "unnamed": ("unused-argument", "The definition does not depend on one of its arguments"),
    "always": ("trivial-definition", "This property holds of everything, so it says nothing"),
    "never": ("trivial-definition", "This property holds of nothing"),
    **{f"default {row.name}": ("default-value", f"{{term}} {row.says}") for row in DEFAULTS},
}
_HAVE_A_CONDITION = ("truncated-subtraction", "division", "default-value")


def shortened(text: str, longest: int = _LONGEST) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1].rstrip()}…"


def describe(kind: str, term: str = "") -> tuple[str, str]:
    """The code, and the sentence without its full stop."""
    code, words = _KINDS["unnamed" if kind == "unused" and not term else kind]
    return code, words.format(term=f"`{shortened(' '.join(term.split()))}`")


def sentence(
    kind: str, term: str, values: Sequence[Sequence[str]], refuted: bool
) -> tuple[str, str]:
    """For what Lean found. `values` are those at which it goes wrong, each with its name."""
    code, words = describe(kind, term)
    at = ", ".join(f"{name} = {shortened(value)}" for name, value in values)
    if code == "counterexample":
        return code, f"{words} at {at}." if at else f"{words}, as a direct calculation shows."
    if code not in _HAVE_A_CONDITION:
        return code, f"{words}."
    if at:
        return code, f"{words}, as at {at}."
    return (
        code,
        f"{words}, and {'that happens' if refuted else 'Lean could not rule that out'} here.",
    )
