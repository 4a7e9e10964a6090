role: soundness
subject: FibonacciDivides
answer:
  reason: Each direction follows from FibonacciGcd, and the converse also from FibonacciIncreasing.
  verdict: pass
