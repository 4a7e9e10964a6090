role: reviewer
answer:
  reason: No blockers. FibonacciDivides is the last open node, and follows at once from FibonacciGcd.
  action: continue
  message: 'Close FibonacciDivides without induction: m divides n gives gcd(m, n) = m (Nat.gcd_eq_left),
    so by FibonacciGcd F(m) = gcd(F(m), F(n)), which divides F(n) (Nat.gcd_dvd_right). Keep it readable
    for newcomers to Lean.'
  node: FibonacciDivides
  scope: local
  nodes: []
  mend: []
  must_close: true
  allow_new_open: false
  model: cheap
  rulings: []
  revote: []
  rewind: none
