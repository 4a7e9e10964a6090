role: correspondence
subject: FibonacciNeighboursCoprime
answer:
  reason: Both sides claim gcd(F_n, F_{n+1}) = 1 for every natural n, with no hypotheses. The gcd
    is the library's Nat.gcd, the case n = 0 reads gcd(0,1) = 1 on both sides, and Fibonacci matches
    the LaTeX definition.
  verdict: pass
