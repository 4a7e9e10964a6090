role: faithfulness
subject: thm:gcd
answer:
  reason: FibonacciGcd states the paper's identity gcd(F_m,F_n) = F_{gcd(m,n)} for all m, n in {0,1,2,...},
    with no added hypothesis and with the paper's convention gcd(0,b) = b spelled out. Fibonacci has
    the same initial values (F_0 = 0, F_1 = 1) and recurrence as the paper's Definition 1, so the
    cases m = 0 or n = 0 agree too.
  verdict: pass
