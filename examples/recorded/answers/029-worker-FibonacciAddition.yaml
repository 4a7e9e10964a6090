role: worker
subject: FibonacciAddition
answer:
  outcome: valid
  report: Closed FibonacciAddition by a single induction on n for all m, following its LaTeX proof.
    No node was added, and ./tablet check takes the edit.
  coverage: []
files:
  Tablet/FibonacciAddition.lean: |
    import Tablet.Fibonacci

    -- [TABLET NODE: FibonacciAddition]
    theorem FibonacciAddition (m n : Nat) :
        Fibonacci (m + n + 1) = Fibonacci m * Fibonacci n + Fibonacci (m + 1) * Fibonacci (n + 1) := by
    -- BODY
      induction n generalizing m with
      | zero => simp [Fibonacci]
      | succ n ih =>
        have index : m + (n + 1) + 1 = (m + 1) + n + 1 := by omega
        have recurrence (k : Nat) : Fibonacci (k + 1 + 1) = Fibonacci k + Fibonacci (k + 1) := rfl
        rw [index, ih (m + 1), recurrence m, recurrence n]
        -- The two sides are now equal once the products are multiplied out.
        grind
