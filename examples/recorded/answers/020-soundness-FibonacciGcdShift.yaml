role: soundness
subject: FibonacciGcdShift
answer:
  reason: The cases m = 0 and m = k + 1 are exhaustive, and FibonacciAddition at (n, k) gives F_{n+m}
    = F_n F_k + F_{n+1} F_m as claimed. Dropping the multiple of F_m and cancelling F_k, which is
    coprime to F_m = F_{k+1} by FibonacciNeighboursCoprime, are textbook gcd facts applied correctly,
    also when F_k or F_n is 0.
  verdict: pass
