role: tactics
subject: FibonacciDivides
answer:
  outcome: stuck
  report: omega, simp, decide, grind and induction do not close FibonacciDivides.
  coverage: []
