"""`trellis serve`: the site, its worker and a watch on its tablets' folders, in one process."""

import argparse
import gc
import signal
import socket
import sys
import threading
import time
import webbrowser
from typing import TYPE_CHECKING

import uvicorn
from django.core.management import call_command

from trellis_web.errors import Refusal
from trellis_web.startup import start_django, starting

if TYPE_CHECKING:
    from tablet.models import Tablet


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tablets", nargs="*", metavar="TABLET", help="a folder or a git URL (default: the example)"
    )
    parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 takes a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the addresses")


def run(args: argparse.Namespace) -> int:
    start_django()
    from tablet import adding
    from trellis_web.accounts.links import sign_in_path
    from trellis_web.accounts.models import local_owner
    from trellis_web.jobs.worker import working

    listener = _listen(args.port)
    site = f"http://127.0.0.1:{listener.getsockname()[1]}"
    owner = local_owner()
    tablets = adding.add_from_command_line(args.tablets, owner)
    # Having shut down, uvicorn raises the signal again. It must unwind us, to hand the jobs back.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))
    starting.set()
    with working():
        first_page = tablets[0].get_absolute_url() if len(tablets) == 1 else "/"
        link = site + sign_in_path(owner, then=first_page)
        print(f"Trellis is at {site}/  (Ctrl-C stops it)")
        for tablet in tablets:
            print(f"  {site}{tablet.get_absolute_url()}")
        print(f"To sign in as {owner}, open\n  {link}", flush=True)
        if not args.no_browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        threading.Thread(target=_follow, args=[tablets], daemon=True).start()
        _web_server().run(sockets=[listener])
    return 0


def _web_server() -> uvicorn.Server:
    call_command("collectstatic", interactive=False, clear=True, verbosity=0)
    config = uvicorn.Config(
        "trellis_web.asgi:application",
        log_level="warning",
        lifespan="off",
        timeout_graceful_shutdown=2,
    )
    config.load()
    # What is loaded by now stays for good, and scanning it for garbage would only stall requests.
    gc.freeze()
    return uvicorn.Server(config)


def _follow(tablets: list["Tablet"]) -> None:
    from tablet.watching import watch_folders

    for job in filter(None, (tablet.job for tablet in tablets)):
        while not job.is_over:
            time.sleep(0.05)
            job.refresh_from_db()
        if job.error:
            print(f"trellis: {job.title} failed. {job.error}", file=sys.stderr, flush=True)
    starting.clear()
    watch_folders()


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        reason = str(error).partition(" (while")[0]
        raise Refusal(f"Port {port} cannot be used: {reason}. Choose one with --port.") from error
    # Connections inherit this. Without it, a page's body waits 40 ms for its headers' receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
