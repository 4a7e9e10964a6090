role: reviewer
answer:
  reason: No blockers. FibonacciGcd is the one node whose proof has two inductions, so it needs the
    split that root asks for; the other open nodes are routine.
  action: continue
  message: 'Close FibonacciGcd in Lean. Its LaTeX proof has two inductions, and root wants at most
    one per node, with none buried in a have or a further declaration. So split the step (*) off as
    a new helper node below it, say FibonacciGcdShiftMultiple: for all m r q, gcd(F_m, F_{r+q*m})
    = gcd(F_m, F_r). Give it a full LaTeX proof and prove it in Lean by one induction on q from FibonacciGcdShift
    (which is still open and may be used). Then prove FibonacciGcd by one induction, with Nat.gcd.induction
    (cases P 0 n, and 0 < m -> P (n % m) m -> P m n) or strong induction on m, using Nat.gcd_rec,
    Nat.gcd_comm and n = n % m + (n / m) * m. Rewrite FibonacciGcd''s LaTeX proof to cite the new
    node in place of (*). Keep the proofs readable for newcomers to Lean.'
  node: FibonacciGcd
  scope: local
  nodes: []
  mend: []
  must_close: true
  allow_new_open: false
  model: strong
  rulings: []
  revote: []
  rewind: none
