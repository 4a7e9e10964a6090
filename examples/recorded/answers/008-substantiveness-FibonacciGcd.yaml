role: substantiveness
subject: FibonacciGcd
answer:
  reason: The node is the paper's Theorem 2 and covers the target thm:gcd; it holds in the edge case
    m = 0, where both sides are F_n. It restates neither the one-step identity FibonacciGcdShift below
    it nor the corollary FibonacciDivides above it.
  verdict: pass
