role: reviewer
answer:
  reason: No blockers. FibonacciGcdShift is the last open node in the focus, and is small.
  action: continue
  message: Close FibonacciGcdShift following its LaTeX proof; it needs only cases on m, no induction.
    For m = k + 1 use FibonacciAddition n k, drop the multiple of F(k+1) from the gcd, and cancel
    the factor F(k) by FibonacciNeighboursCoprime k (search the library for Nat.Coprime gcd_mul cancel).
    Keep it readable for newcomers to Lean.
  node: FibonacciGcdShift
  scope: local
  nodes: []
  mend: []
  must_close: true
  allow_new_open: false
  model: cheap
  rulings: []
  revote: []
  rewind: none
