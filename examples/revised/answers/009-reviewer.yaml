role: reviewer
answer:
  reason: Every gate passes, and thm:divides is stated as in the new paper.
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
