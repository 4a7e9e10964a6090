role: worker
subject: FibonacciDivides
answer:
  outcome: valid
  report: Closed FibonacciDivides from FibonacciGcd, as in its LaTeX proof. It uses no induction and
    adds no node; ./tablet check takes the edit.
  coverage: []
files:
  Tablet/FibonacciDivides.lean: |
    import Tablet.Fibonacci
    import Tablet.FibonacciGcd

    -- [TABLET NODE: FibonacciDivides]
    theorem FibonacciDivides (m n : Nat) (h : m ∣ n) : Fibonacci m ∣ Fibonacci n := by
    -- BODY
      have is_gcd : Fibonacci m = Nat.gcd (Fibonacci m) (Fibonacci n) := by
        rw [FibonacciGcd, Nat.gcd_eq_left h]
      rw [is_gcd]
      exact Nat.gcd_dvd_right (Fibonacci m) (Fibonacci n)
