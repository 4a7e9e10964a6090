"""Files that other processes read while we write them."""

import hashlib
import os
import re
import secrets
from pathlib import Path

from trellis_web.home import home


def write_whole(path: Path, data: bytes, mode: int = 0o644) -> None:
    """A reader finds the old content or the new, whenever we are killed."""
    draft = path.with_name(f".{secrets.token_hex(6)}.draft")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def plain_name(text: str) -> str:
    """A name for a file or a command line. Different texts give different names."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", text):
        return text
    readable = re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")[:40]
    return f"{readable or 'x'}_{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def runs_folder() -> Path:
    return home() / "agents"


def run_folder(run: str) -> Path:
    """What the back ends keep for a run across restarts."""
    path = runs_folder() / plain_name(run)
    path.mkdir(parents=True, exist_ok=True)
    return path
