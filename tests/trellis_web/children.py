"""Work for a child process, which must be able to import it."""

import os
import signal
import time

from trellis_web.errors import Refusal


def chatter(send):
    print("This must not garble the answers.")
    send("news")
    return os.getpid()


def refuse(send):
    raise Refusal("No.")


def linger(send):
    send(os.getpid())
    time.sleep(60)


def tidy_up_slowly(send):
    try:
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(60)
    finally:
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(0.05)
        send("tidied")
