role: tactics
subject: FibonacciGcdShift
answer:
  outcome: stuck
  report: omega, simp, decide, grind and induction do not close FibonacciGcdShift.
  coverage: []
