"""Which kernels are known to be unsound, from `advisories.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path

from checker.result import Advisory

_VERSION = re.compile(r"(\d+)\.(\d+)\.(\d+)(-)?")


@cache
def _entries() -> list[dict[str, str]]:
    return list(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["advisory"])


def _order(version: str) -> tuple[int, ...]:
    """A pre-release comes before its release, and an unknown version before all."""
    found = _VERSION.match(version)
    return (*map(int, found.groups()[:3]), not found[4]) if found else ()


def advisories_for(family: str, version: str) -> list[Advisory]:
    def covers(entry: dict[str, str]) -> bool:
        if "mended_in" in entry:
            return _order(version) < _order(entry["mended_in"])
        return _order(version) <= _order(entry["last_known"])

    own = (entry for entry in _entries() if entry["kernel"] == family)
    return [Advisory(family, version, entry["message"]) for entry in own if covers(entry)]
