role: substantiveness
subject: FibonacciDivides
answer:
  reason: The node is the paper's Theorem 3 and covers the target thm:divides; it is true also for
    m = 0, where n = 0. It is a consequence of FibonacciGcd, drawn as the paper draws it, and not
    a restatement of it.
  verdict: pass
