role: correspondence
subject: FibonacciGcdShiftMultiple
answer:
  reason: Both sides claim gcd(F_m, F_{r+qm}) = gcd(F_m, F_r) for all naturals m, r, q including 0,
    with no hypotheses and no subtraction or division. The gcd is the library's Nat.gcd, which has
    gcd 0 b = b as in the LaTeX's convention, and Fibonacci matches the LaTeX definition.
  verdict: pass
