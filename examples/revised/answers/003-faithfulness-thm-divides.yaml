role: faithfulness
subject: thm:divides
answer:
  reason: The node has the implication for all m and n, and its converse for m >= 3, as the new paper
    does.
  verdict: pass
