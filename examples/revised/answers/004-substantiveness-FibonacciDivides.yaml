role: substantiveness
subject: FibonacciDivides
answer:
  reason: It is the paper's second theorem.
  verdict: pass
