role: correspondence
subject: FibonacciDivides
answer:
  reason: The Lean's two implications are the LaTeX's two sentences.
  verdict: pass
