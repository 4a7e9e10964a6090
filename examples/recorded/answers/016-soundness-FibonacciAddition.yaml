role: soundness
subject: FibonacciAddition
answer:
  reason: 'The base n = 0 gives F_m·0 + F_{m+1}·1 = F_{m+1}, and the induction hypothesis is set up
    for all m, so its use at m + 1 is allowed. I redid each equality of the step: the two recurrences
    and regrouping give F_m F_{n+1} + F_{m+1} F_{n+2}, the claim for m and n + 1, in no less detail
    than the paper.'
  verdict: pass
