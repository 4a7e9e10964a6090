"""Timelines as the rows of one race, in the form that the player takes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from checker.playback.model import speed_up
from checker.playback.phrases import Phrase
from checker.playback.timeline import BETWEEN, STEPS, Timeline
from checker.playback.words import TERMS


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

    def data(self, say: Callable[[str], str]) -> str:
        levels = [
            {
                "name": say(level.name),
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
    rows = [Row(Phrase("Plain"), plain, ratio=speed_up(plain, plain))]
    for each in presets[1:]:
        label = Phrase("+ %(switch)s", switch=TERMS[each.switches[-1]])
        rows.append(Row(label, each, ratio=speed_up(plain, each)))
    if mix:
        rows.append(Row(Phrase("Your mix"), mix, "mix", ratio=speed_up(plain, mix)))
    return Race(rows)
