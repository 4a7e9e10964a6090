role: correspondence
subject: Fibonacci
answer:
  reason: The kernel's definition is a function Nat → Nat with values 0 at 0, 1 at 1, and Fibonacci
    k + Fibonacci (k+1) at k+2, using the standard addition on Nat. These are exactly the LaTeX's
    three clauses on {0,1,2,...}, with no index shift, truncation or default value.
  verdict: pass
