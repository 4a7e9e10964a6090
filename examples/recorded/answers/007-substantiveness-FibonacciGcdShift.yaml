role: substantiveness
subject: FibonacciGcdShift
answer:
  reason: The identity gcd(F_m,F_{n+m}) = gcd(F_m,F_n) is stated in the paper's proof of Theorem 2,
    and is true, also for m = 0 or n = 0. It is a single step, from which FibonacciGcd still needs
    iteration and Euclid's induction, and it restates neither the addition formula nor the coprimality
    that it combines.
  verdict: pass
