role: tactics
subject: FibonacciGcd
answer:
  outcome: stuck
  report: omega, simp, decide, grind and induction do not close FibonacciGcd.
  coverage: []
