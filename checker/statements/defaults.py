"""The functions that give some value where a mathematician would say that there is none."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Default:
    name: str
    arguments: int
    """How many explicit ones it needs to have a value."""
    says: str
    """The rest of a sentence that starts with the term."""
    safe: tuple[str, ...] = ()
    """In Lean, about the explicit arguments `a`, `b`, `c` and `d`, and `t`, which is the first of
    all. Any one is enough, and one that does not elaborate, such as for lack of a name in this
    version of the library, is left out. The first should ask for no more than is needed."""
    spellings: tuple[str, ...] = ()
    """How a source writes it, where not by its name."""
    tactics: tuple[str, ...] = ()
    """Tried on each conjunct of a condition, before those that every flag has. An entry may have
    alternatives, between `|`, and is left out unless the library has them all."""


_EMPTY_LIST = "is a default value, such as 0, when the list is empty"
_PAST_THE_END = "is the default that follows the index when that is past the end"
_NO_INFIMUM = "is a default value, 0 for numbers, when the set is empty or has no lower bound"
_NO_SUPREMUM = "is a default value, 0 for numbers, when the set is empty or has no upper bound"
_NOT_INTEGRABLE = "is 0 when the function is not integrable"
_NO_DERIVATIVE = "is 0 where the function is not differentiable"
_INFINITE = "is 0 when there are infinitely many"
_NOT_POSITIVE = "is 0 at 0, and at a negative number is the logarithm of its absolute value"
_NO_LIMIT = "is an arbitrary value when there is no limit"
_UNBOUNDED = "is a default value, 0 for numbers, when the function is unbounded"
_OFF_THE_RANGE = "takes its value at the nearest of -1 and 1 outside that interval"
# This elaborates only in a complete lattice, where every set has both bounds.
_COMPLETE = "let _ : CompleteLattice t := inferInstance; True"
_BOUNDED = (
    _COMPLETE,
    "Filter.NeBot b ∧ Filter.IsBoundedUnder (· ≤ ·) b a ∧ Filter.IsBoundedUnder (· ≥ ·) b a",
    "Filter.NeBot b ∧ ∃ x, Filter.Tendsto a b (nhds x)",
)
_FINITE_RANGE = "(Set.range a).Nonempty ∧ (Set.range a).Finite"
_HAS_ENTRIES = ("0 < List.length a", "a ≠ []")
_BY_SIZE = ("exact Set.range_nonempty _ | exact Set.toFinite _",)
_BY_SIGN = ("(norm_num; done) | positivity | linarith",)
_BY_FORM = ("fun_prop",)
_WITHIN_ONE = ("-1 ≤ a ∧ a ≤ 1",)

DEFAULTS = (
    Default("List.head!", 1, _EMPTY_LIST, _HAS_ENTRIES, (".head!",)),
    Default("List.getLast!", 1, _EMPTY_LIST, _HAS_ENTRIES, (".getLast!",)),
    Default("List.headD", 1, _EMPTY_LIST, _HAS_ENTRIES, (".headD",)),
    Default("List.headI", 1, _EMPTY_LIST, _HAS_ENTRIES, (".headI",)),
    Default("List.getLastD", 1, _EMPTY_LIST, _HAS_ENTRIES, (".getLastD",)),
    Default("Array.back!", 1, _EMPTY_LIST, ("0 < Array.size a",), (".back!",)),
    Default("List.getD", 2, _PAST_THE_END, ("b < List.length a",)),
    Default("Array.getD", 2, _PAST_THE_END, ("b < Array.size a",)),
    Default("List.idxOf", 2, "is the list's length when it has no such entry", ("a ∈ b",)),
    Default(
        "Option.get!",
        1,
        "is a default value, such as 0, when there is none",
        ("Option.isSome a = true",),
        (".get!",),
    ),
    Default(
        "Option.getD",
        1,
        "is the default that it names when there is no value",
        ("Option.isSome a = true",),
        (".getD",),
    ),
    Default("Int.toNat", 1, "is 0 when the integer is negative", ("0 ≤ a",), (".toNat",)),
    Default("Nat.log2", 1, "rounds down, and is 0 at 0", ("0 < a",), (".log2",)),
    Default("Nat.log", 2, "rounds down, and is 0 at 0 or a base below 2", ("1 < a ∧ 0 < b",)),
    Default("Nat.floor", 1, "is 0 at every negative number", ("0 ≤ a",), ("⌋₊",)),
    Default("Classical.epsilon", 1, "is arbitrary when nothing has the property", ("∃ x, a x",)),
    Default(
        "Inv.inv",
        1,
        "is 0 at 0, or wherever there is no inverse",
        ("IsUnit a", "IsUnit (Matrix.det a)"),
        ("⁻¹",),
    ),
    Default(
        "InfSet.sInf",
        1,
        _NO_INFIMUM,
        ("∃ x : Nat, x ∈ a", "(∃ x, x ∈ a) ∧ BddBelow a", _COMPLETE),
        ("sInf",),
        tactics=_BY_SIZE,
    ),
    Default(
        "SupSet.sSup",
        1,
        _NO_SUPREMUM,
        ("(∃ x, x ∈ a) ∧ BddAbove a", _COMPLETE),
        ("sSup",),
    ),
    Default(
        "iInf",
        1,
        _NO_INFIMUM,
        (
            "(Set.range a).Nonempty ∧ BddBelow (Set.range a)",
            "let _ : OrderBot t := inferInstance; (Set.range a).Nonempty",
            _FINITE_RANGE,
            _COMPLETE,
        ),
        ("iInf", "⨅"),
        tactics=_BY_SIZE,
    ),
    Default(
        "iSup",
        1,
        _NO_SUPREMUM,
        ("(Set.range a).Nonempty ∧ BddAbove (Set.range a)", _FINITE_RANGE, _COMPLETE),
        ("iSup", "⨆"),
        tactics=_BY_SIZE,
    ),
    Default("Filter.limsup", 2, _UNBOUNDED, _BOUNDED, ("limsup",)),
    Default("Filter.liminf", 2, _UNBOUNDED, _BOUNDED, ("liminf",)),
    Default("limUnder", 2, _NO_LIMIT, ("∃ x, Filter.Tendsto b a (nhds x)",)),
    Default("Filter.limUnder", 2, _NO_LIMIT, ("∃ x, Filter.Tendsto b a (nhds x)",)),
    Default("Real.log", 1, _NOT_POSITIVE, ("0 < a",), tactics=_BY_SIGN),
    Default("Real.logb", 2, _NOT_POSITIVE, ("1 < a ∧ 0 < b",), tactics=_BY_SIGN),
    Default("Real.sqrt", 1, "is 0 at every negative number", ("0 ≤ a",), ("√",)),
    Default("Real.tan", 1, "is 0 where the cosine is 0", ("Real.cos a ≠ 0",)),
    Default("Real.arcsin", 1, _OFF_THE_RANGE, _WITHIN_ONE, tactics=_BY_SIGN),
    Default("Real.arccos", 1, _OFF_THE_RANGE, _WITHIN_ONE, tactics=_BY_SIGN),
    Default(
        "ENNReal.toReal",
        1,
        "is 0 at infinity",
        ("a ≠ ⊤", "a < ⊤"),
        (".toReal",),
        tactics=("finiteness",),
    ),
    Default(
        "tsum",
        1,
        "is 0 when the series is not summable",
        ("Summable a", "∃ x, HasSum a x"),
        ("tsum", "∑'"),
    ),
    Default(
        "tprod",
        1,
        "is 1 when the product does not converge",
        ("Multipliable a", "∃ x, HasProd a x"),
        ("tprod", "∏'"),
    ),
    Default(
        "finsum",
        1,
        "is 0 when infinitely many terms are not 0",
        ("(Function.support a).Finite",),
        ("finsum", "∑ᶠ"),
        tactics=_BY_SIZE,
    ),
    Default(
        "MeasureTheory.integral",
        2,
        _NOT_INTEGRABLE,
        ("MeasureTheory.Integrable b a",),
        ("∫",),
        tactics=_BY_FORM,
    ),
    Default(
        "intervalIntegral",
        4,
        _NOT_INTEGRABLE,
        ("IntervalIntegrable a d b c", "Continuous a ∧ MeasureTheory.IsLocallyFiniteMeasure d"),
        tactics=_BY_FORM,
    ),
    Default(
        "deriv",
        1,
        _NO_DERIVATIVE,
        ("DifferentiableAt t a b", "Differentiable t a", "∃ y, HasDerivAt a y b"),
        tactics=_BY_FORM,
    ),
    Default(
        "derivWithin",
        2,
        _NO_DERIVATIVE,
        ("DifferentiableWithinAt t a b c", "DifferentiableOn t a b ∧ c ∈ b"),
        tactics=_BY_FORM,
    ),
    Default("iteratedDeriv", 2, _NO_DERIVATIVE, ("ContDiff t a b",), tactics=_BY_FORM),
    Default(
        "fderiv",
        2,
        _NO_DERIVATIVE,
        ("DifferentiableAt a b c", "Differentiable a b"),
        tactics=_BY_FORM,
    ),
    Default("Nat.card", 1, _INFINITE, ("Finite a",)),
    Default("Set.ncard", 1, _INFINITE, ("Set.Finite a",), (".ncard",), tactics=_BY_SIZE),
    Default(
        "Module.finrank", 2, "is 0 in infinite dimension", ("Module.Finite a b",), ("finrank",)
    ),
    Default("Polynomial.natDegree", 1, "is 0 for the zero polynomial", ("a ≠ 0",), (".natDegree",)),
    Default(
        "orderOf",
        1,
        "is 0 for an element of infinite order",
        ("IsOfFinOrder a", "Finite t ∧ IsUnit a"),
    ),
    Default("Metric.diam", 1, "is 0 for an unbounded set", ("Bornology.IsBounded a",)),
    Default(
        "Function.invFun",
        1,
        "is arbitrary off the range",
        ("∃ x, a x = b", "Function.Surjective a"),
    ),
    Default(
        "SimpleGraph.dist",
        3,
        "is 0 when no path joins the vertices",
        ("SimpleGraph.Reachable a b c", "SimpleGraph.Connected a"),
    ),
)
