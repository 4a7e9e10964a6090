role: soundness
subject: FibonacciNeighboursCoprime
answer:
  reason: The base is gcd(0,1) = 1. In the step, the recurrence, the textbook identity gcd(a, b +
    a) = gcd(a, b) with a = F_{n+1} and b = F_n, symmetry, and the induction hypothesis justify the
    four equalities in turn, ending at the claim for n + 1.
  verdict: pass
