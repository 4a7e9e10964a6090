role: soundness
subject: FibonacciGcd
answer:
  reason: 'The induction on q for (*) has its base and applies FibonacciGcdShift correctly at m and
    r + qm. The strong induction on m is set up for all n, handles m = 0 by gcd(0,b) = b, and for
    m > 0 uses the hypothesis only at (r, m) with r < m; each equality of the last chain holds. Not
    a soundness fault: the proof has two inductions, so root''s guidance for the proving phase will
    call for (*) to become a node of its own.'
  verdict: pass
