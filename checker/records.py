"""Starting a check from the site, storing its result, and reading what still holds of it."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from checker import currency, kernels
from checker.models import CheckRecord
from tablet import earlier
from tablet.models import Tablet
from tablet.nodes import VERIFIED
from tablet.reading import Findings, Reading
from tablet.sources import Sources, one_spelling
from trellis_web import database
from trellis_web.accounts.models import User
from trellis_web.errors import Refusal
from trellis_web.jobs.models import UNFINISHED
from trellis_web.jobs.queue import enqueue


@dataclass(frozen=True)
class Standing:
    """The latest check that reached a verdict, against the tablet as it is now."""

    record: CheckRecord
    changed: set[str]
    findings: Findings


Expected = tuple[Mapping[str, str], Sequence[str]]
expectations: list[Callable[[Reading], Expected]] = []
"""The review adds itself here. It answers with the ratified hashes, and the ratified axioms."""


def expected(reading: Reading) -> Expected:
    return next((expectation(reading) for expectation in expectations), ({}, ()))


def checks_of(tablet: Tablet) -> QuerySet[CheckRecord]:
    found = CheckRecord.objects.filter(Q(tablet=tablet) | Q(tablet=None, place=tablet.place))
    moment = earlier.moment(tablet)
    return found.filter(created__lte=moment.until) if moment else found


def running(tablet: Tablet) -> CheckRecord | None:
    return checks_of(tablet).filter(job__state__in=UNFINISHED).first()


def start(
    reading: Reading,
    user: User,
    expect: Mapping[str, str] = {},
    axioms: Sequence[str] = (),
    switches: Sequence[str] = (),
) -> CheckRecord:
    """While one check of a tablet is under way, it serves for any further request."""
    snapshot = reading.edition.snapshot
    with transaction.atomic():
        database.lock(f"checks of {reading.tablet.id}")
        if record := running(reading.tablet):
            return record
        id = uuid.uuid4()
        arguments = {
            "tablet": reading.tablet.id,
            "record": str(id),
            "snapshot": str(snapshot.id),
            "targets": [name for t in reading.targets for name in (*t.nodes, *t.missing)],
            "axioms": list(axioms),
            "switches": list(switches),
        }
        # One at a time on a machine: a check uses every core.
        key = f"check:{reading.tablet.id}" if settings.SHARED else "check"
        job = enqueue("verify", f"Checking {reading.tablet.slug}", arguments, user, key=key)
        return CheckRecord.objects.create(
            id=id,
            tablet=reading.tablet,
            job=job,
            manifest=currency.lean_inputs(snapshot.manifest),
            commit=snapshot.commit,
            modified=snapshot.modified,
            expect=dict(expect),
        )


def keep(place: str, sources: Sources, expect: Mapping[str, str], result: dict[str, Any]) -> None:
    """Store a command's check. It shows on any tablet of that place, even one added later."""
    CheckRecord.objects.create(
        place=one_spelling(place),
        manifest=currency.lean_inputs(sources.files.manifest()),
        commit=sources.commit,
        modified=sources.modified,
        expect=dict(expect),
        verdict=result["verdict"],
        result=result,
    )


def lapse(record: CheckRecord) -> str:
    """Why a verdict no longer counts. Empty while it does."""
    try:
        return "; ".join(map(str, kernels.revoked(record.result.get("kernels", ()))))
    except Refusal as refusal:
        return str(refusal)


def standing(reading: Reading) -> Standing | None:
    decided = checks_of(reading.tablet).filter(verdict__in=["accepted", "rejected"])
    id = decided.values_list("id", flat=True).first()
    return reading.edition.derived(("check", id), lambda: _standing(reading, id)) if id else None


def _standing(reading: Reading, id: uuid.UUID) -> Standing:
    record = CheckRecord.objects.get(id=id)
    changed = currency.changed_files(record.manifest, reading.edition.snapshot.manifest)
    verified = [name for name, status in record.result["nodes"].items() if status == VERIFIED]
    errors: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for error in record.result["errors"]:
        if error["file"] not in changed:
            errors[error["file"]][error["line"]].append(error["message"])
    still = currency.still_verified(verified, changed, reading.edition)
    return Standing(record, changed, Findings(still, errors))


def findings(reading: Reading) -> Findings | None:
    latest = standing(reading)
    return latest.findings if latest and not lapse(latest.record) else None
