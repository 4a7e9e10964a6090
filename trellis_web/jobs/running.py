"""The one Celery task: claim a job, and run its handler under a lease."""

import logging
import threading
from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError, connection

from trellis_web.celery import app
from trellis_web.errors import Refusal
from trellis_web.jobs.claims import Claim, Lost
from trellis_web.jobs.holds import holding
from trellis_web.jobs.kinds import KINDS, is_for_us
from trellis_web.jobs.models import Job

logger = logging.getLogger(__name__)

_held: set[Claim] = set()
_closing = threading.Event()


@app.task(name="trellis.run_job")
def run_job(job_id: str) -> None:
    job = None if _closing.is_set() else Job.objects.filter(id=job_id).first()
    claim = Claim.take(job_id) if job and is_for_us(job) else None
    if claim is None:
        return
    _held.add(claim)
    over = threading.Event()
    threading.Thread(target=_keep_lease, args=[claim, over], daemon=True).start()
    try:
        with suppress(Lost), holding(claim.job):
            _handle(claim)
    finally:
        over.set()
        _held.discard(claim)


def _handle(claim: Claim) -> None:
    try:
        if _closing.is_set():
            claim.hand_back()
            return
        KINDS[claim.job.kind].handler(claim)
        if not claim.job.is_over:
            with claim.finishing():
                pass
    except Lost:
        raise
    except Refusal as refusal:
        claim.fail(str(refusal))
    except Exception as error:
        logger.exception("Job %s failed", claim.job.id)
        claim.fail(f"Trellis failed with {type(error).__name__}. The server's log has the details.")


def _keep_lease(claim: Claim, over: threading.Event) -> None:
    # This is also how a cancellation in another process is noticed.
    while not over.wait(min(1.0, settings.JOB_LEASE_SECONDS / 3)):
        with suppress(DatabaseError):
            claim.renew()
    connection.close()


def hand_back_all() -> None:
    """Before the process ends: the threads pool cannot interrupt a task, and would wait for it."""
    _closing.set()
    for claim in list(_held):
        claim.hand_back()
