role: worker
subject: FibonacciNeighboursCoprime
answer:
  outcome: valid
  report: Closed FibonacciNeighboursCoprime by a single induction on n, with a calc that mirrors its
    LaTeX proof. No node was added, and ./tablet check takes the edit.
  coverage: []
files:
  Tablet/FibonacciNeighboursCoprime.lean: |
    import Tablet.Fibonacci

    -- [TABLET NODE: FibonacciNeighboursCoprime]
    theorem FibonacciNeighboursCoprime (n : Nat) : Nat.gcd (Fibonacci n) (Fibonacci (n + 1)) = 1 := by
    -- BODY
      induction n with
      | zero => rw [Fibonacci, Fibonacci, Nat.gcd_zero_left]
      | succ n ih =>
        calc Nat.gcd (Fibonacci (n + 1)) (Fibonacci (n + 2))
          _ = Nat.gcd (Fibonacci (n + 1)) (Fibonacci n + Fibonacci (n + 1)) := rfl
          _ = Nat.gcd (Fibonacci (n + 1)) (Fibonacci n) := Nat.gcd_add_self_right _ _
          _ = Nat.gcd (Fibonacci n) (Fibonacci (n + 1)) := Nat.gcd_comm _ _
          _ = 1 := ih
