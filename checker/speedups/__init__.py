"""The speed-ups. A fast path accepts, or rejects on the plain check's own terms, or gives way."""
