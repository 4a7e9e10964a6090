"""Times and ratios in a page, and a tablet's measurements."""

from typing import Any

from django import template

from checker.models import Measurement
from checker.playback import durations, measuring, race, runs
from checker.playback.showing import Showing
from checker.playback.timeline import Timeline
from tablet.reading import Reading

register = template.Library()
register.filter("duration", durations.spell)
register.filter("ratio", durations.spell_ratio)
register.filter("configuration", race.configuration)
register.filter("slowest", Timeline.slowest)

_CARDS = 6


@register.filter
def percent_of(part: float, whole: float) -> str:
    return f"{100 * part / whole if whole else 0:.3f}%"


@register.filter
def signed(number: float) -> str:
    return f"{round(number):+,}".replace("-", "−")


@register.simple_tag
def measured_chains(reading: Reading) -> dict[str, Any]:
    found = Measurement.objects.filter(tablet=reading.tablet).select_related("job", "tablet")
    shown = [Showing(runs.of_measurement(measurement)) for measurement in found[:_CARDS]]
    alive = any(showing.alive for showing in shown)
    return {"shown": shown, "alive": alive, "offered": list(measuring.chains(reading).values())}
