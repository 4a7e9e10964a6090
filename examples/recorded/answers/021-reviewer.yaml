role: reviewer
answer:
  reason: 'Every gate passes, both covering nodes and the definition say exactly what the paper says,
    and each step of the paper has a node. root''s guidance concerns the proving phase: there the
    inner induction (*) of FibonacciGcd should be split off as its own node, which changes no existing
    statement.'
  action: advance
  message: ''
  node: ''
  scope: global
  nodes: []
  mend: []
  must_close: false
  allow_new_open: true
  model: strong
  rulings: []
  revote: []
  rewind: none
