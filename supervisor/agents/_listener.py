"""A socket that listens inside a sandbox's network, and is served from outside it.

Whoever made a user namespace may enter it, so this needs no root. Only a process with one thread
can enter, so this file is also run as a program.
"""

import ctypes
import fcntl
import os
import socket
import sys

_NS_GET_USERNS = 0xB701


def listen_inside(pid: int, port: int) -> socket.socket:
    """On the loopback of that process's network. Raises OSError if this system forbids it."""
    import subprocess

    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            command = [sys.executable, "-I", "-S", __file__, str(pid), str(port)]
            done = subprocess.run(command, stdin=theirs.fileno(), capture_output=True, timeout=60)
        if done.returncode:
            raise OSError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
        return socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0])


def _main(pid: int, port: int) -> None:
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    libc = ctypes.CDLL(None, use_errno=True)
    for namespace in (fcntl.ioctl(network, _NS_GET_USERNS), network):
        if libc.setns(namespace, 0):
            sys.exit(f"setns: {os.strerror(ctypes.get_errno())}")
    listener = socket.create_server(("127.0.0.1", port))
    socket.send_fds(socket.socket(fileno=0), [b"."], [listener.fileno()])


if __name__ == "__main__":
    _main(*map(int, sys.argv[1:]))
