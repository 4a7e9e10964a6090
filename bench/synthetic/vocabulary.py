"""Terms, propositions and names for synthetic Lean."""

LEAN_WORDS = {
    "x": "a b c d i j k m n p q r s t u v w x y z A B C K M N eta lam α δ ε x₀ k'",
    "f": "f g φ ψ w deg dist Real.log Real.exp Real.sqrt Nat.succ Fintype.card",
    "set": ["S", "T", "U", "s", "Finset.univ", "Finset.range «x»", "Finset.Icc 1 «x»"],
    "type": ["ℕ", "ℕ", "ℝ", "ℝ", "ℤ", "V", "Fin «x»", "Finset V", "V → ℝ", "Set (ℕ × ℕ)"],
    "number": "1 1 2 2 2 3 4 8 10 16 100",
    "atom": [*["«x»"] * 4, "«number»", "«f» «x»", "(«x» : ℝ)", "«x» ^ «number»", "«x»⁻¹"],
    "term": [
        *["«atom»", "«atom» + «atom»", "«atom» * «atom»", "«atom» * («atom» - «atom»)"] * 2,
        *["«atom» / «atom»", "|«atom» - «atom»|", "‖«f» «x»‖", "⌈«atom» * «atom»⌉₊"],
        *["∑ «x» ∈ «set», «atom» * «atom»", "((«set»).card : ℝ)", "«f» («atom» + «atom»)"],
    ],
    "relation": "≤ ≤ ≤ < = = ≠ ≥",
    "proposition": [
        *["«term» «relation» «term»"] * 6,
        *["0 < «term»", "«x» ∈ «set»", "∀ «x» ∈ «set», «term» ≤ «term»"],
        "∃ «x» : «type», «term» «relation» «atom»",
    ],
    "topic": "pos le lt ne eq sum card bound mem step main low high sq log key",
    "hypothesis": ["h«x»", "h«x»_«topic»", "h«topic»", "h«topic»_«topic»"],
    "library": """mul_comm mul_assoc add_comm le_trans le_of_lt sub_nonneg.mpr mul_pos sq_nonneg
        Finset.sum_le_sum Finset.card_le_card Finset.mem_filter Finset.sum_congr div_le_iff₀
        mul_le_mul_of_nonneg_left Real.rpow_natCast Real.log_le_log Nat.cast_le abs_le""",
    "remark": [
        "The «topic» case follows from the choice of `«x»`.",
        "Compare both sides with `«term»`.",
        "Here «proposition», so nothing is lost.",
        'This is the "«topic»" step, and it no longer needs a sorry.',
    ],
}
