"""A name for our own code, so that an upgrade never trusts what older code stored."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def code_hash(*patterns: str) -> str:
    """The patterns start at the folder that holds our packages."""
    root = Path(__file__).parent.parent
    paths = [path for pattern in patterns for path in sorted(root.glob(pattern))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]
