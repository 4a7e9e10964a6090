"""Telling the pages that follow a job that it has news. They also poll, so this may be lost."""

import asyncio
from uuid import UUID

from channels.layers import get_channel_layer
from django.db import transaction

_loop: asyncio.AbstractEventLoop | None = None


def group(job_id: UUID) -> str:
    return f"job.{job_id}"


def listen_on_this_loop() -> None:
    global _loop
    _loop = asyncio.get_running_loop()


def wake_on_commit(job_id: UUID) -> None:
    def wake() -> None:
        # The in-memory layer is not thread-safe: from any other loop, the wake-up comes late.
        layer = get_channel_layer()
        if layer and _loop and _loop.is_running():
            message = layer.group_send(group(job_id), {"type": "news"})
            asyncio.run_coroutine_threadsafe(message, _loop)

    transaction.on_commit(wake, robust=True)
