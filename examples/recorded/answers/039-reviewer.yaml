role: reviewer
answer:
  reason: All seven nodes are closed and reached by a target, and each Lean proof has at most one
    induction, as root asked. There is no definite gain from tidying.
  action: done
  message: ''
  node: ''
  scope: cleanup
  nodes: []
  mend: []
  must_close: false
  allow_new_open: true
  model: strong
  rulings: []
  revote: []
  rewind: none
