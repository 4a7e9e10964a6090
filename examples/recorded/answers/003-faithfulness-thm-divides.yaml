role: faithfulness
subject: thm:divides
answer:
  reason: FibonacciDivides states the paper's implication, m | n implies F_m | F_n, for all m, n in
    {0,1,2,...}, which is the range that the paper's Notation paragraph gives every variable. No hypothesis
    is added (m = 0 and n = 0 are included), and Fibonacci has the initial values and recurrence of
    the paper's Definition 1.
  verdict: pass
