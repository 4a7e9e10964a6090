"""`trellis worker`: take jobs from the database that the site uses, without serving pages."""

import argparse
import signal
import sys

from trellis_web.errors import Refusal
from trellis_web.startup import start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--queue", action="append", metavar="Q", help="take only this queue's jobs; may be repeated"
    )


def run(args: argparse.Namespace) -> int:
    start_django()
    from trellis_web.jobs.kinds import queues
    from trellis_web.jobs.worker import working

    if unknown := set(args.queue or ()) - queues():
        raise Refusal(f"There is no queue {min(unknown)}, only {', '.join(sorted(queues()))}.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with working(args.queue):
        print("Waiting for jobs. Ctrl-C stops.", flush=True)
        signal.pause()
    return 0
