role: reviewer
answer:
  reason: The new thm:divides adds a converse, which FibonacciDivides does not state.
  action: continue
  message: Add the converse for m >= 3 to both sides of FibonacciDivides, with a node for the growth
    that its proof needs.
  node: FibonacciDivides
  scope: targeted
  nodes:
  - FibonacciDivides
  mend:
  - faithfulness:thm:divides
  must_close: false
  allow_new_open: true
  model: strong
  rulings: []
  revote: []
  rewind: none
