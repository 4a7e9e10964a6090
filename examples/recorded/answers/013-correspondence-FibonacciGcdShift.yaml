role: correspondence
subject: FibonacciGcdShift
answer:
  reason: Both sides claim gcd(F_m, F_{n+m}) = gcd(F_m, F_n) for all naturals m, n including 0, with
    no hypotheses. The gcd is the library's Nat.gcd, which has gcd 0 b = b as in the LaTeX's convention,
    and Fibonacci matches the LaTeX definition.
  verdict: pass
