"""Bringing a tablet up to a revised paper: what that would do, and the run that does it."""
