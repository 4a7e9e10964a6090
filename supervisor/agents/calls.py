"""One call to an agent, whichever back end serves it."""

import threading

from supervisor.agents.messages import Entry, Failure, OnTranscript, Reply, Request, Tools, Usage
from supervisor.agents.settings import Agent

__all__ = ["Entry", "Failure", "Reply", "Request", "Tools", "Usage", "call"]


def call(
    agent: Agent, request: Request, on_transcript: OnTranscript, stop: threading.Event
) -> Reply:
    """Blocks until the agent has answered or failed. Its edits are then in the workspace."""
    raise NotImplementedError
