role: correspondence
subject: FibonacciIncreasing
answer:
  reason: Both sides claim positivity at k + 2, and a strict bound below k + 3.
  verdict: pass
