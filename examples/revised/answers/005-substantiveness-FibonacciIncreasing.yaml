role: substantiveness
subject: FibonacciIncreasing
answer:
  reason: It is the growth that the paper's proof of the converse uses.
  verdict: pass
