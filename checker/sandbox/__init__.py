"""Run a program that we do not trust: Docker or bubblewrap, behind one interface."""

from checker.sandbox._choice import choose_sandbox
from checker.sandbox._interface import Command, Limits, Mount, Outcome, Sandbox

__all__ = ["Command", "Limits", "Mount", "Outcome", "Sandbox", "choose_sandbox"]
