"""The chart of open and closed nodes, as outlines in a box of 100 by 100."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

_MOST_STEPS = 200

Point = tuple[int, int, int]
"""A cycle, and how many nodes were open and closed at its end."""


@dataclass(frozen=True)
class Chart:
    first: int
    last: Point
    most: int
    whole: str
    closed: str


def chart_of(points: Sequence[Point]) -> Chart | None:
    """A cycle's last point stands for it. A long run is thinned, and keeps its newest point."""
    latest = list({point[0]: point for point in points}.values())
    most = max((opened + closed for _, opened, closed in latest), default=0)
    if not most:
        return None
    shown = latest[:: -ceil(len(latest) / _MOST_STEPS)][::-1]

    def outline(heights: Sequence[int]) -> str:
        steps = (
            f"V{100 - 100 * height / most:.1f}H{100 * place / len(heights):.1f}"
            for place, height in enumerate(heights, 1)
        )
        return f"M0,100{''.join(steps)}V100Z"

    whole = outline([opened + closed for _, opened, closed in shown])
    return Chart(latest[0][0], latest[-1], most, whole, outline([closed for *_, closed in shown]))
