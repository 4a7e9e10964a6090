role: substantiveness
subject: Fibonacci
answer:
  reason: The node is the paper's Definition 1, with the same initial values and recurrence. It builds
    in no theorem's claim, and both targets are stated in terms of it.
  verdict: pass
