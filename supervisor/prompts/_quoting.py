"""Putting somebody else's text into a prompt, so that it stays a quotation and stays small."""

import re
from collections.abc import Sequence

_TICKS = re.compile(r"`+")


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, _TICKS.findall(text)), default=0))


def fence(text: str, language: str = "text", limit: int | None = 4000, rest: str = "") -> str:
    """A block that nothing in the text can close. `rest` says where a long one is found whole."""
    text, cut = text.strip("\n").replace("\0", "?"), ""
    if limit is not None and len(text) > limit:
        # A statement ends with its conclusion, and a proof or a log with how it went.
        head, tail = text[: limit * 2 // 3], text[-(limit // 3) :]
        head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
        left_out = len(text) - len(head) - len(tail)
        text = f"{head}\n[… {left_out:,} characters are left out here …]\n{tail}"
        cut = f"\nThat was shortened. All of it is in {code(rest)}." if rest else ""
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text}\n{ticks}{cut}"


def code(text: object, limit: int = 300) -> str:
    """One line of inline code."""
    line = " ".join(str(text).replace("\0", "?").split())
    line = line if len(line) <= limit else f"{line[:limit]}…"
    ticks = _ticks(line, 1)
    return f"`{line or ' '}`" if len(ticks) == 1 else f"{ticks} {line} {ticks}"


def codes(names: Sequence[object], most: int = 40, total: int | None = None) -> str:
    """A list of names in one line. `total` is how many there are, if `names` is cut already."""
    more = max(total or 0, len(names)) - len(names[:most])
    listed = ", ".join(code(name, 120) for name in names[:most])
    return f"{listed} and {more:,} more" if more else listed or "none"
