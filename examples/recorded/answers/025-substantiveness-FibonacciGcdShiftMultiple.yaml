role: substantiveness
subject: FibonacciGcdShiftMultiple
answer:
  reason: This is the paper's step that the left side does not change when n is replaced by its remainder
    modulo m, and it is true, also for m = 0 or q = 0. It is no rewording of FibonacciGcdShift, which
    is only its case q = 1 and yields it by an induction on q. FibonacciGcd uses it and still needs
    Euclid's induction of its own.
  verdict: pass
