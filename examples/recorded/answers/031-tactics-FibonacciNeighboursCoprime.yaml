role: tactics
subject: FibonacciNeighboursCoprime
answer:
  outcome: stuck
  report: omega, simp, decide, grind and induction do not close FibonacciNeighboursCoprime.
  coverage: []
