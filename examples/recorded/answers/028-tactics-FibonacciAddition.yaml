role: tactics
subject: FibonacciAddition
answer:
  outcome: stuck
  report: omega, simp, decide, grind and induction do not close FibonacciAddition.
  coverage: []
