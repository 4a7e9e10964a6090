"""A Celery worker inside the present process."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from trellis_web.celery import app
from trellis_web.jobs import kinds, running, sweeper


@contextmanager
def working(queues: Collection[str] | None = None) -> Iterator[None]:
    """Take jobs while the block runs. Those unfinished at its end go back to the queue."""
    stop = threading.Event()
    taken = sorted(queues or kinds.queues())
    # Unlike `app.Worker`, this installs no signal handler, so it can run beside a server.
    worker = app.WorkController(
        queues=taken, without_heartbeat=True, without_mingle=True, without_gossip=True
    )
    threading.Thread(target=worker.start, daemon=True).start()
    threading.Thread(target=sweeper.sweep_until, args=[stop, taken], daemon=True).start()
    try:
        yield
    finally:
        stop.set()
        running.hand_back_all()
