"""How far the model, given one measured check, is from the measured chain."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from checker.playback.inputs import MOST_LEVELS, fill, inputs_of
from checker.playback.model import simulate
from checker.playback.timeline import Timeline


@dataclass(frozen=True)
class Forecast:
    switches: tuple[str, ...]
    modelled: float
    measured: float

    @property
    def percent_off(self) -> float:
        return 100 * (self.modelled / self.measured - 1)


@dataclass(frozen=True)
class Fit:
    level: str
    seconds: float
    texts: dict[str, str]
    """The model's inputs, as its page takes them."""
    forecasts: list[Forecast]


def fit(timelines: Sequence[Timeline]) -> Fit | None:
    """The model gets the top level's plain check and nothing else, so it cannot copy an answer.

    None without a plain run, of several levels, that was accepted throughout.
    """
    whole = [t for t in timelines if t.finished and t.seconds and set(t.verdicts) == {"accepted"}]
    plain = next((t for t in whole if not t.switches and 1 < len(t.levels) <= MOST_LEVELS), None)
    if plain is None:
        return None
    top = plain.levels[-1]
    spent: dict[str, float] = defaultdict(float)
    for span in top.course:
        spent[span.step] += span.seconds
    build = spent["prepare"] + spent["freeze"] + spent["build"]
    replay = spent["replay"] + spent["compare"]
    # One plain check does not show what a switch takes off a step, so no such saving is assumed.
    times = {
        "wait": spent["wait"],
        "scheduled-wait": spent["wait"],
        "build": build,
        "reused-build": build,
        "export": spent["export"],
        "other-kernels": 0,
        "lean-kernel": replay,
        "parallel-kernels": replay,
        "between": 0,
    }
    texts = {name: f"{seconds:.2f} s" for name, seconds in times.items()}
    texts["levels"] = str(len(plain.levels))
    inputs = inputs_of(fill(texts))
    forecasts = [
        Forecast(t.switches, simulate(inputs, t.switches).seconds, t.seconds) for t in whole
    ]
    return Fit(top.name, sum(spent.values()), texts, forecasts)
