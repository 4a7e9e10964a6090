role: reviewer
answer:
  reason: No blockers. FibonacciNeighboursCoprime is the lowest open node in the focus and is plainly
    small.
  action: continue
  message: 'Close FibonacciNeighboursCoprime by a single induction on n, following its LaTeX proof:
    the recurrence, gcd(a, b + a) = gcd(a, b), symmetry of gcd, and the induction hypothesis. Keep
    it readable for newcomers to Lean.'
  node: FibonacciNeighboursCoprime
  scope: local
  nodes: []
  mend: []
  must_close: true
  allow_new_open: false
  model: cheap
  rulings: []
  revote: []
  rewind: none
