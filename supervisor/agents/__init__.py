"""Agents behind one shape: a request in, an answer and its usage out, a transcript between.

`calls` makes a call, `settings` says who serves each role, and `readiness` whether they can.
"""
