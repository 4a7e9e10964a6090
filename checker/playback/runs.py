"""The measured checks that a visitor may watch, from each place that keeps some."""

import json
import time
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse

from checker import history
from checker.models import CheckRecord, Measurement
from checker.playback.race import configuration
from checker.playback.timeline import Level, Timeline
from checker.switches import SWITCHES
from tablet import access
from tablet.access import is_on_loopback
from tablet.models import Tablet
from trellis_web.jobs.models import UNFINISHED, Job

MOST_LISTED = 200
WAYS = {"plain": (), "all": SWITCHES}
_HERE = "Trellis on this site"


@dataclass(frozen=True)
class Run:
    key: str
    title: str
    subject: str
    """Equal for two runs of one chain."""
    measured_by: str
    timeline: Timeline
    started: datetime | None = None
    alive: bool = False
    tablet: Tablet | None = None
    job: Job | None = None

    @property
    def url(self) -> str:
        return reverse("checker:played", args=[self.key])

    @property
    def label(self) -> str:
        return configuration(self.timeline.switches)


def stamped(timeline: dict[str, Any]) -> dict[str, Any]:
    """A check reports only changes, so its page must know how old the last one is."""
    return timeline | {"received": time.time()}


def _present(data: dict[str, Any], alive: bool) -> Timeline:
    since = time.time() - data["received"] if alive and not data["finished"] else 0
    return Timeline.from_json(data, max(0, since))


def _not_begun(switches: tuple[str, ...], levels: list[str]) -> Timeline:
    return Timeline(switches, 0, tuple(map(Level, levels)), finished=False)


def sees_commands(request: HttpRequest) -> bool:
    return request.user.is_superuser or is_on_loopback(request)


@cache
def recorded() -> list[Run]:
    runs = []
    for way in WAYS:
        data = json.loads((files("checker") / "recorded" / f"{way}.json").read_bytes())
        by = f"{data['measured_by']}, on {data['hardware']}"
        timeline = Timeline.from_json(data["timeline"])
        runs.append(Run(f"recorded-{way}", data["title"], "recorded", by, timeline))
    return runs


def of_measurement(found: Measurement) -> list[Run]:
    going = bool(found.job and not found.job.is_over)
    runs = []
    for way, switches in WAYS.items():
        data = found.timelines.get(way)
        timeline = _present(data, going) if data else _not_begun(switches, found.levels)
        runs.append(
            Run(
                key=f"chain-{found.id}-{way}",
                title=f"The chain of {found.levels[-1]}",
                subject=str(found.id),
                measured_by=f"{_HERE}, from empty caches",
                timeline=timeline,
                started=found.created,
                alive=going and not timeline.finished,
                tablet=found.tablet,
                job=found.job,
            )
        )
    return runs


def _of_checks(request: HttpRequest, records: QuerySet[CheckRecord]) -> list[Run]:
    tablets = access.readable(request)
    by_place = {tablet.place: tablet for tablet in tablets}
    readable = records.filter(Q(tablet__in=tablets) | Q(tablet=None, place__in=by_place))
    runs = []
    timed = Q(result__has_key="timeline") | Q(progress__isnull=False) | Q(job__state__in=UNFINISHED)
    found = readable.filter(timed).defer("manifest", "result").annotate(final=F("result__timeline"))
    for record in found.select_related("job", "tablet")[:MOST_LISTED]:
        key, tablet = f"check-{record.id}", record.tablet or by_place[record.place]
        alive = bool(record.job and not record.job.is_over)
        data = record.final or record.progress
        timeline = _present(data, alive) if data else _not_begun((), [tablet.slug])
        title = f"The trusted check of {tablet.slug}"
        runs.append(
            Run(key, title, key, _HERE, timeline, record.created, alive, tablet, record.job)
        )
    return runs


def _of_entry(entry: history.Entry) -> Run:
    data = entry.timeline | {"received": entry.started.timestamp() + entry.timeline["seconds"]}
    by, timeline = "Trellis on this site’s command line", _present(data, entry.alive)
    key = f"command-{entry.id}"
    return Run(key, entry.title, entry.subject, by, timeline, entry.started, entry.alive)


def _measurements(request: HttpRequest) -> QuerySet[Measurement]:
    readable = Measurement.objects.filter(tablet__in=access.readable(request))
    return readable.select_related("job", "tablet")


def _commands(request: HttpRequest) -> list[Run]:
    return [_of_entry(entry) for entry in history.entries()] if sees_commands(request) else []


def find(request: HttpRequest, key: str) -> Run | None:
    source, _, rest = key.partition("-")
    found = []
    if source == "recorded":
        found = recorded()
    elif source == "command":
        entry = history.entry(rest) if sees_commands(request) else None
        found = [_of_entry(entry)] if entry else []
    elif source == "check":
        found = _of_checks(request, CheckRecord.objects.filter(id=_uuid(rest)))
    elif source == "chain":
        measurement = _measurements(request).filter(id=_uuid(rest.rpartition("-")[0])).first()
        found = of_measurement(measurement) if measurement else []
    return next((run for run in found if run.key == key), None)


def _uuid(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        return UUID(int=0)


def others(request: HttpRequest, run: Run) -> list[Run]:
    """The other runs of its chain."""
    if run.key.startswith("command-"):
        near = _commands(request)
    else:
        stem = run.key.rpartition("-")[0]
        near = [found for way in WAYS if (found := find(request, f"{stem}-{way}"))]
    return [other for other in near if other.subject == run.subject and other.key != run.key]


def listed(request: HttpRequest) -> list[list[Run]]:
    """Newest first. The two runs of a measurement are one item."""
    singles = _of_checks(request, CheckRecord.objects.all()) + _commands(request)
    items = [[run] for run in singles]
    items += map(of_measurement, _measurements(request)[:MOST_LISTED])
    items.sort(key=lambda runs: runs[0].started or datetime.min, reverse=True)
    return items[:MOST_LISTED]
