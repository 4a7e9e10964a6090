role: reviewer
answer:
  reason: FibonacciDivides is the one open node.
  action: continue
  message: Close FibonacciDivides, following its LaTeX proof.
  node: FibonacciDivides
  scope: local
  nodes: []
  mend: []
  must_close: true
  allow_new_open: false
  model: strong
  rulings: []
  revote: []
  rewind: none
