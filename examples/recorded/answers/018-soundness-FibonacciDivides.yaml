role: soundness
subject: FibonacciDivides
answer:
  reason: From m | n the textbook fact gcd(m,n) = m holds, also for m = n = 0 under the convention
    gcd(0,b) = b. FibonacciGcd applies to all naturals and gives F_m = gcd(F_m,F_n), which divides
    F_n. That is the whole statement, in the paper's detail.
  verdict: pass
