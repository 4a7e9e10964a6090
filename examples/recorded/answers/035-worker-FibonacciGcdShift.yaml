role: worker
subject: FibonacciGcdShift
answer:
  outcome: valid
  report: Closed FibonacciGcdShift by cases on m, from the addition formula and the coprimality of
    neighbours, as in its LaTeX proof. It uses no induction and adds no node; ./tablet check takes
    the edit.
  coverage: []
files:
  Tablet/FibonacciGcdShift.lean: |
    import Tablet.Fibonacci
    import Tablet.FibonacciAddition
    import Tablet.FibonacciNeighboursCoprime

    -- [TABLET NODE: FibonacciGcdShift]
    theorem FibonacciGcdShift (m n : Nat) :
        Nat.gcd (Fibonacci m) (Fibonacci (n + m)) = Nat.gcd (Fibonacci m) (Fibonacci n) := by
    -- BODY
      cases m with
      | zero => rw [Nat.add_zero]
      | succ k =>
        have coprime : Nat.Coprime (Fibonacci k) (Fibonacci (k + 1)) := FibonacciNeighboursCoprime k
        rw [← Nat.add_assoc, FibonacciAddition n k]
        -- Adding a multiple of `Fibonacci (k + 1)` does not change the gcd.
        rw [Nat.gcd_add_mul_right_right]
        -- Nor does the factor `Fibonacci k`, which is coprime to `Fibonacci (k + 1)`.
        exact Nat.Coprime.gcd_mul_right_cancel_right (Fibonacci n) coprime
