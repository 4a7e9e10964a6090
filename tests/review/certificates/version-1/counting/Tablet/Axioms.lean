axiom oracle : ∀ n : Nat, n ≤ n + n
