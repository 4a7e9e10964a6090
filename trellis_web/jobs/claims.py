"""A worker's hold on one job."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from trellis_web.jobs import listeners
from trellis_web.jobs.models import Job, State

MOST_LAPSES = 5


class Lost(Exception):
    """The job is no longer this worker's: it was cancelled, handed back or claimed again."""


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


class Claim:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.lost = threading.Event()

    @classmethod
    def take(cls, job_id: UUID | str) -> "Claim | None":
        with transaction.atomic():
            job = Job.objects.due().select_for_update().filter(id=job_id).first()
            if job is None:
                return None
            listeners.wake_on_commit(job.id)
            if job.state == State.RUNNING:
                job.lapses += 1
            if job.lapses >= MOST_LAPSES:
                # It may be what kills the workers.
                job.end(State.FAILED, f"Its worker died {MOST_LAPSES} times.")
                return None
            job.state, job.epoch, job.lease_until = State.RUNNING, job.epoch + 1, _lease_end()
            job.save()
            job.record({"attempt": job.epoch})
        return cls(job)

    def _mine(self) -> QuerySet[Job]:
        return Job.objects.filter(id=self.job.id, epoch=self.job.epoch, state=State.RUNNING)

    def renew(self) -> None:
        if not self._mine().update(lease_until=_lease_end()):
            self.lost.set()

    def hand_back(self) -> None:
        self._mine().update(state=State.QUEUED, lease_until=None)
        self.lost.set()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that happens only if the job is still ours."""
        with transaction.atomic():
            self.renew()
            if self.lost.is_set():
                raise Lost
            listeners.wake_on_commit(self.job.id)
            yield

    def report(self, **event: Any) -> None:
        """Pages understand `step` (text), `done` and `total` (numbers), and `log` (a line)."""
        with self.writing():
            self.job.record(event)

    @contextmanager
    def finishing(self) -> Iterator[dict[str, Any]]:
        """Write the job's effects and its end together. What is put in the dict is its result."""
        with self.writing():
            result: dict[str, Any] = {}
            yield result
            self.job.end(State.DONE, result=result)

    def fail(self, reason: str) -> None:
        with self.writing():
            self.job.end(State.FAILED, reason)
