"""Timelines as the rows of one race, in the form that the player takes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from checker.playback.model import speed_up
from checker.playback.timeline import BETWEEN, STEPS, Timeline
from checker.switches import SWITCHES


@dataclass(frozen=True)
class Row:
    label: str
    timeline: Timeline
    kind: str = ""
    url: str = ""
    live: bool = False
    """It is being recorded, or is about to be."""
    ratio: float | None = None

    @cached_property
    def shares(self) -> list[tuple[str, float, float]]:
        """Each step, with its seconds and its percentage."""
        total = self.timeline.seconds
        return [(step, s, 100 * s / total) for step, s in self.timeline.shares().items() if total]

    @property
    def data(self) -> str:
        levels = [
            {
                "name": level.name,
                "verdict": level.verdict,
                "ended": level.ended,
                "course": [(span.step, span.start, span.end) for span in level.course],
            }
            for level in self.timeline.levels
        ]
        live = self.live and any(level.spans for level in self.timeline.levels)
        data = {"seconds": self.timeline.seconds, "live": live, "levels": levels}
        return json.dumps(data, separators=(",", ":"))


@dataclass(frozen=True)
class Race:
    rows: Sequence[Row]

    @property
    def longest(self) -> float:
        return max(row.timeline.seconds for row in self.rows)

    @property
    def steps(self) -> list[str]:
        levels = (level for row in self.rows for level in row.timeline.levels)
        seen = {span.step for level in levels for span in level.spans}
        return [step for step in STEPS if step in seen]

    @property
    def verdicts(self) -> list[str]:
        seen = {verdict for row in self.rows for verdict in row.timeline.verdicts if verdict}
        return sorted(seen | {"accepted"})

    @property
    def has_pauses(self) -> bool:
        return any(step == BETWEEN for row in self.rows for step, _, _ in row.shares)


def modelled_race(presets: Sequence[Timeline], mix: Timeline | None) -> Race:
    plain = presets[0]
    rows = [Row("Plain", plain, ratio=speed_up(plain, plain))]
    rows += [Row(f"+ {t.switches[-1]}", t, ratio=speed_up(plain, t)) for t in presets[1:]]
    if mix:
        rows.append(Row("Your mix", mix, "mix", ratio=speed_up(plain, mix)))
    return Race(rows)


def configuration(switches: Sequence[str]) -> str:
    if len(switches) == len(SWITCHES):
        return "All speed-ups"
    return ", ".join(name for name in SWITCHES if name in switches) or "Plain"
