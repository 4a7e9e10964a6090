role: reviewer
answer:
  reason: All nodes are closed, and each is reached by a target.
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
