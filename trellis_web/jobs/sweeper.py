"""Ringing for jobs that no bell reached: another process's, or those whose worker died."""

import logging
import threading
import time
from collections.abc import Collection
from uuid import UUID

from trellis_web.jobs.holds import end_dead_leases
from trellis_web.jobs.kinds import KINDS, chores, is_for_us
from trellis_web.jobs.models import Job
from trellis_web.jobs.queue import ring

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.25
RING_AGAIN_SECONDS = 5.0


def sweep(queues: Collection[str], rung: dict[UUID, float]) -> dict[UUID, float]:
    """`rung` says when each job was last rung for, so that a busy worker is not flooded."""
    kinds = [name for name, kind in KINDS.items() if kind.queue in queues]
    end_dead_leases()
    now = time.monotonic()
    recent = {}
    for job in Job.objects.due().filter(kind__in=kinds):
        if job.id in rung and now - rung[job.id] < RING_AGAIN_SECONDS:
            recent[job.id] = rung[job.id]
        elif is_for_us(job):
            ring(job)
            recent[job.id] = now
    return recent


def sweep_until(stop: threading.Event, queues: Collection[str]) -> None:
    rung: dict[UUID, float] = {}
    while not stop.wait(POLL_SECONDS):
        try:
            rung = sweep(queues, rung)
            for chore in chores:
                chore()
        except Exception:
            logger.exception("The sweep for jobs failed")
