role: worker
subject: FibonacciDivides
answer:
  outcome: valid
  report: Closed FibonacciDivides from FibonacciGcd and FibonacciIncreasing.
  coverage: []
files:
  Tablet/FibonacciDivides.lean: |
    import Tablet.Fibonacci
    import Tablet.FibonacciGcd
    import Tablet.FibonacciIncreasing

    -- [TABLET NODE: FibonacciDivides]
    theorem FibonacciDivides (m n : Nat) :
        (m ∣ n → Fibonacci m ∣ Fibonacci n) ∧ (3 ≤ m → Fibonacci m ∣ Fibonacci n → m ∣ n) := by
    -- BODY
      constructor
      · intro h
        have is_gcd : Fibonacci m = Nat.gcd (Fibonacci m) (Fibonacci n) := by
          rw [FibonacciGcd, Nat.gcd_eq_left h]
        rw [is_gcd]
        exact Nat.gcd_dvd_right (Fibonacci m) (Fibonacci n)
      · intro large h
        have same : Fibonacci (Nat.gcd m n) = Fibonacci m := by
          rw [← FibonacciGcd, Nat.gcd_eq_left h]
        have at_most : Nat.gcd m n ≤ m := Nat.gcd_le_left n (by omega)
        have smaller := (FibonacciIncreasing (m - 3)).right (Nat.gcd m n)
        rw [Nat.sub_add_cancel large] at smaller
        have is_m : Nat.gcd m n = m := by omega
        rw [← is_m]
        exact Nat.gcd_dvd_right m n
