role: substantiveness
subject: FibonacciAddition
answer:
  reason: The node states the paper's Lemma 4 exactly, and it holds in small cases (n = 0 gives F_{m+1}
    on both sides; m = n = 2 gives 5 = 1 + 4). It restates neither the definition below it nor FibonacciGcdShift
    above it, which uses it together with coprimality of neighbours.
  verdict: pass
