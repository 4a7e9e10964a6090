role: substantiveness
subject: FibonacciNeighboursCoprime
answer:
  reason: This is the first sentence of the paper's proof of Theorem 2, that neighbouring Fibonacci
    numbers are coprime, and it is true from n = 0 on (gcd(0,1) = 1). It is a smaller task than FibonacciGcdShift,
    which needs it to cancel the factor F_k and also needs the addition formula.
  verdict: pass
