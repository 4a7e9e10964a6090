role: correspondence
subject: FibonacciAddition
answer:
  reason: Both sides claim F_{m+n+1} = F_m F_n + F_{m+1} F_{n+1} for all naturals m, n including 0,
    with no hypotheses, and the indices agree term by term. Only standard Nat addition and multiplication
    occur, and Fibonacci matches the LaTeX definition.
  verdict: pass
