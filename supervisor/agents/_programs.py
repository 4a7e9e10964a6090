"""Running a command-line agent in its sandbox, and following what it prints."""

import json
import os
import select
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from supervisor.agents import _edits, _mailbox, _sandbox
from supervisor.agents._call import Call
from supervisor.agents._claude import Claude
from supervisor.agents._codex import Codex
from supervisor.agents._dialect import Dialect
from supervisor.agents._files import plain_name, run_folder
from supervisor.agents._gemini import Gemini
from supervisor.agents._login import Login
from supervisor.agents.readiness import readiness
from supervisor.agents.secrets import key_of
from trellis_web.errors import Refusal

_DIALECTS: dict[str, type[Dialect]] = {"codex": Codex, "claude": Claude, "gemini": Gemini}
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy")
_LINE_BYTES = 8 << 20
_ERROR_BYTES = 20_000


def serve(call: Call) -> Any:
    if not (found := readiness(call.agent)).ready:
        raise Refusal(found.message)
    dialect = _DIALECTS[call.agent.backend](call)
    # The programs will not start without a key, even for a server that wants none.
    launch = dialect.launch("" if call.agent.login else key_of(call.agent) or "none")
    proxies = {name: os.environ[name] for name in _PROXIES if name in os.environ}
    with suppress(ValueError):
        call.secrets.add(urlsplit(address).password or "" for address in proxies.values())
    request = replace(call.request, prompt=call.request.prompt + launch.postscript)
    with _private_home(call) as own_home, _mailbox.serving(call):
        _edits.apply(own_home, {name: text.encode() for name, text in launch.files.items()})
        login = Login(call, own_home, dialect.LOGIN)
        program = _sandbox.find_program(call.agent)
        env = {**proxies, **launch.env}
        try:
            with _sandbox.started(program, launch.words, env, request, own_home) as process:
                errors = _follow(call, process, dialect, login.keep)
        finally:
            login.keep()
            dialect.close(own_home)
    return dialect.answer(process.returncode, errors)


@contextmanager
def _private_home(call: Call) -> Iterator[Path]:
    # Its name is the request's, so that after a kill the same call clears away what was left.
    path = run_folder(call.request.run) / f"home-{plain_name(call.request.id)}"
    _edits.remove(path)
    path.mkdir(mode=0o700)
    try:
        yield path
    finally:
        with suppress(OSError, RecursionError):
            _edits.remove(path)


def _follow(
    call: Call, process: "subprocess.Popen[bytes]", dialect: Dialect, each_turn: Callable[[], None]
) -> str:
    """Reads until the program has ended, and gives the end of its standard error."""
    assert process.stdout and process.stderr
    pipes = {process.stdout.fileno(), process.stderr.fileno()}
    line, errors = bytearray(), b""
    poll = select.poll()
    for pipe in pipes:
        poll.register(pipe, select.POLLIN)
    while pipes or process.poll() is None:
        call.check()
        for pipe, _ in poll.poll(1000 * _mailbox.TICK if pipes else 5):
            if not (chunk := os.read(pipe, 1 << 16)):
                poll.unregister(pipe)
                pipes.remove(pipe)
            each_turn()
            if pipe == process.stderr.fileno():
                errors = call.secrets.redact_bytes(errors + chunk)[-_ERROR_BYTES:]
                continue
            for number, part in enumerate((chunk or b"\n").split(b"\n")):
                if number:
                    # The start of a line past the limit is of no use, and may end in half a key.
                    if len(line) <= _LINE_BYTES:
                        _hear(dialect, bytes(line))
                    line.clear()
                if len(line) <= _LINE_BYTES:
                    line += part
    return errors.decode(errors="replace")


def _hear(dialect: Dialect, line: bytes) -> None:
    # The agent's own commands can write to this stream, so no line may break us.
    try:
        dialect.hear(json.loads(line))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        dialect.call.say("notice", line.decode(errors="replace"))
