role: reviewer
answer:
  reason: No blockers, and the last edit follows root's guidance. FibonacciAddition is the lowest
    open node in the focus and is plainly small.
  action: continue
  message: Close FibonacciAddition by a single induction on n, generalizing m. In the step, use the
    induction hypothesis at m + 1, align the indices (omega), unfold the recurrence for F(m+2) and
    F(n+2), and finish the ring identity with grind. Keep it readable for newcomers to Lean.
  node: FibonacciAddition
  scope: local
  nodes: []
  mend: []
  must_close: true
  allow_new_open: false
  model: cheap
  rulings: []
  revote: []
  rewind: none
