role: correspondence
subject: FibonacciGcd
answer:
  reason: Both sides claim gcd(F_m, F_n) = F_{gcd(m,n)} for all naturals m, n including 0, with no
    hypotheses. Both gcds are the library's Nat.gcd, which has gcd 0 b = b (so gcd 0 0 = 0) as in
    the LaTeX's convention, and Fibonacci matches the LaTeX definition.
  verdict: pass
