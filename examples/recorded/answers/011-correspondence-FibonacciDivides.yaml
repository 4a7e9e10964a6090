role: correspondence
subject: FibonacciDivides
answer:
  reason: Both sides say that for all naturals m, n, including 0, m | n implies F_m | F_n, with divisibility
    in the same direction and no other hypothesis. Lean's divisibility is the standard one (∃ c, b
    = a * c), the hypothesis is satisfiable (3 | 6), and Fibonacci has the LaTeX's initial values
    and recurrence.
  verdict: pass
