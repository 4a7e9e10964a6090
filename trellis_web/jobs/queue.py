"""Putting a job in the queue, and taking one out."""

from typing import Any

from django.db import transaction

from trellis_web.accounts.models import User
from trellis_web.jobs import listeners
from trellis_web.jobs.kinds import KINDS
from trellis_web.jobs.models import UNFINISHED, Job, State
from trellis_web.jobs.running import run_job


def enqueue(
    kind: str, title: str, arguments: dict[str, Any], owner: User | None = None, key: str = ""
) -> Job:
    """A job that does this. One that is the same and has not started yet serves for both."""
    with transaction.atomic():
        same = Job.objects.filter(state=State.QUEUED, kind=kind, key=key, owner=owner)
        job = next((job for job in same if job.arguments == arguments), None)
        job = job or Job.objects.create(
            kind=kind, title=title, arguments=arguments, owner=owner, key=key
        )
        transaction.on_commit(lambda: ring(job), robust=True)
    return job


def ring(job: Job) -> None:
    run_job.apply_async((str(job.id),), queue=KINDS[job.kind].queue)


def cancel(job: Job) -> None:
    """End it now. From here on its worker can write nothing, and it stops within a second."""
    with transaction.atomic():
        unfinished = Job.objects.select_for_update().filter(id=job.id, state__in=UNFINISHED)
        if current := unfinished.first():
            current.end(State.CANCELLED)
            listeners.wake_on_commit(job.id)
