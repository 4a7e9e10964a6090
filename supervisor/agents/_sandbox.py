"""The sandbox of a command-line agent.

Unlike the checker's, it has the network and the system's programs, since an agent calls its model
and works in a shell. Of the user's files it has the workspace and the agent's program alone.
"""

import json
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO

from checker.sandbox import Mount
from checker.sandbox._bubblewrap import Bubblewrap
from checker.sandbox._root import libraries_of
from checker.sandbox._seccomp import seccomp_filter
from supervisor.agents._mailbox import BOX
from supervisor.agents.messages import Request
from supervisor.agents.settings import Agent
from trellis_web.errors import Refusal
from trellis_web.home import SHIPPED, home

WORK = "/work"
HOME = "/home/agent"

_PROGRAM = "/opt/agent"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
# Not all of /etc, which holds secrets that the user who runs Trellis can read.
_ETC = (
    *("alternatives", "gai.conf", "hosts", "ld.so.cache", "localtime", "nsswitch.conf"),
    *("os-release", "resolv.conf", "ca-certificates", "pki/ca-trust", "pki/tls/certs"),
    *("pki/tls/cert.pem", "ssl/cert.pem", "ssl/certs", "ssl/openssl.cnf"),
)
_HIDDEN = ("/usr/src", "/usr/etc", "/usr/local/etc", "/usr/local/var")
_ACCOUNTS = {
    "/etc/passwd": f"agent:x:1000:1000::{HOME}:/bin/bash\n",
    "/etc/group": "agent:x:1000:\n",
}
# The shell stays as process 1, and the kernel ends all the others before we learn of its exit.
_FIRST_PROCESS = '"$@"; exit $?'
_PACKAGES = {
    "codex": "@openai/codex",
    "claude": "@anthropic-ai/claude-code",
    "gemini": "@google/gemini-cli",
}


def find_bubblewrap() -> str:
    try:
        return _probed(shutil.which("bwrap"))
    except Refusal as refusal:
        raise Refusal(f"A command-line agent runs only in a sandbox, and {refusal}") from refusal


@cache
def _probed(program: str | None) -> str:
    Bubblewrap()
    return str(program)


def find_program(agent: Agent) -> Path:
    found = shutil.which(agent.program or agent.backend)
    if found is None:
        what = (
            f"There is no program {agent.program}"
            if agent.program
            else f"{agent.backend} is not on PATH"
        )
        raise Refusal(
            f"{what}. Install it with `npm install -g {_PACKAGES[agent.backend]}`, or set "
            "`program` to its path."
        )
    return Path(found).resolve()


@contextmanager
def started(
    program: Path, words: Sequence[str], env: Mapping[str, str], request: Request, own_home: Path
) -> Iterator["subprocess.Popen[bytes]"]:
    """The program, with the prompt on its standard input. After this nothing of it is alive.

    It also dies with the thread that calls this.
    """
    bubblewrap = find_bubblewrap()
    mounts, inner, folders = _program_mounts(program)
    workspace = request.workspace.resolve()
    with ExitStack() as stack:
        handles: list[int] = []

        def handle(data: bytes) -> str:
            handles.append(stack.enter_context(_in_memory(data)).fileno())
            return str(handles[-1])

        options = [
            "--unshare-all",
            "--share-net",
            "--unshare-user",
            "--uid",
            "1000",
            "--gid",
            "1000",
        ]
        options += [
            "--cap-drop",
            "ALL",
            "--hostname",
            "localhost",
            "--die-with-parent",
            "--as-pid-1",
        ]
        options += ["--seccomp", handle(seccomp_filter()), "--proc", "/proc", "--dev", "/dev"]
        options += ["--tmpfs", "/tmp", *_system_mounts()]
        for name, text in _ACCOUNTS.items():
            options += ["--ro-bind-data", handle(text.encode()), name]
        options += [*mounts, "--bind", str(own_home), HOME]
        options += ["--bind" if request.writable else "--ro-bind", str(workspace), WORK]
        options += ["--bind", str(workspace / BOX), f"{WORK}/{BOX}", "--chdir", WORK]
        options += ["--remount-ro", "/proc", "--remount-ro", "/"]

        reading, writing = os.pipe()
        info = stack.enter_context(os.fdopen(reading, "rb"))
        path = ":".join([*folders, "/usr/local/bin", "/usr/bin", "/bin"])
        with os.fdopen(writing, "wb"):
            options += ["--info-fd", str(writing), "/bin/sh", "-c", _FIRST_PROCESS, "sandbox"]
            # The key goes by the environment. Any user of the machine can read a command line.
            process = subprocess.Popen(
                [bubblewrap, *options, inner, *words],
                env={"HOME": HOME, "PATH": path, "LANG": "C.UTF-8", "SHELL": "/bin/bash", **env},
                stdin=stack.enter_context(_in_memory(request.prompt.encode(errors="replace"))),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[*handles, writing],
                start_new_session=True,
            )
        stack.enter_context(process)
        stack.callback(process.kill)
        first = json.loads(info.read() or b"{}").get("child-pid")
        try:
            yield process
        finally:
            if first and process.poll() is None:
                with suppress(ProcessLookupError):
                    os.kill(first, signal.SIGKILL)
                process.wait()


@contextmanager
def _in_memory(data: bytes) -> Iterator[IO[bytes]]:
    with os.fdopen(os.memfd_create("agent"), "w+b") as file:
        file.write(data)
        file.seek(0)
        yield file


def _system_mounts() -> list[str]:
    words = []
    for folder in map(Path, _SYSTEM):
        if folder.is_symlink():
            words += ["--symlink", str(folder.readlink()), str(folder)]
        elif folder.is_dir():
            words += ["--ro-bind", str(folder), str(folder)]
    for name in _ETC:
        words += ["--ro-bind-try", f"/etc/{name}", f"/etc/{name}"]
    # On a server, our own files may lie among the system's.
    ours = {path.resolve() for path in (home(), Path.home(), SHIPPED, *map(Path, _HIDDEN))}
    for folder in sorted(ours, reverse=True):
        if folder.is_dir() and any(str(outer) in _SYSTEM for outer in folder.parents):
            words += ["--tmpfs", str(folder)]
    return words


def _program_mounts(program: Path) -> tuple[list[str], str, list[str]]:
    """What shows the program, its path inside, and the folders that it needs on PATH."""
    # A package needs those beside it. Any other folder may hold the user's own files.
    packages = [folder for folder in program.parents if folder.name == "node_modules"]
    source = packages[-1] if packages else program
    if not packages and (program.parent.parent / "codex-package.json").is_file():
        source = program.parent.parent
    if home().is_relative_to(source):
        raise Refusal(f"TRELLIS_HOME lies inside {source}, which the agent's program needs to see.")
    words = ["--ro-bind", str(source), f"{_PROGRAM}/{source.name}"]
    inner = f"{_PROGRAM}/{program.relative_to(source.parent)}"
    with program.open("rb") as file:
        first_line = file.readline(200)
    if not (first_line.startswith(b"#!") and b"node" in first_line):
        return words, inner, []
    if not (found := shutil.which("node")):
        raise Refusal(f"{program.name} needs Node.js, which is not on PATH.")
    node = Path(found).resolve()
    for mount in (Mount(node, str(node)), *libraries_of([node])):
        if not mount.target.startswith(tuple(f"{folder}/" for folder in _SYSTEM)):
            words += ["--ro-bind", str(mount.source), mount.target]
    return words, inner, [str(node.parent)]
