"""A certificate of where a tablet stands now."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from django.db.models import Max
from django.utils import timezone

from checker import records
from checker.advisories import open_now
from checker.axioms import axioms_under
from checker.models import CheckRecord
from review import decisions
from review.certificates import contents
from review.certificates.document import (
    Certificate,
    Check,
    Kernel,
    Proof,
    Ratification,
    Ratifier,
    Source,
    Target,
)
from review.items import CERTIFIED
from review.models import Decision
from review.standing import RATIFIED, Standing
from tablet.reading import Reading


def _time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def last_change(reading: Reading) -> datetime:
    """Since when all that a certificate says has been so."""
    tablet = reading.tablet
    kinds = (tablet.log, Decision.objects.filter(tablet=tablet), records.checks_of(tablet))
    latest = [rows.aggregate(at=Max("created"))["at"] for rows in kinds]
    return max([reading.edition.snapshot.created, *filter(None, latest)])


def certificate_of(
    reading: Reading, standings: Sequence[Standing], issued: datetime | None = None
) -> Certificate:
    as_ratified = decisions.proved_as_ratified(reading)
    verified, latest = reading.verified or frozenset(), records.standing(reading)
    targets, checks = [], {}
    for standing in standings:
        target, proof = standing.checklist.target, None
        if latest and target.nodes and not target.missing and verified.issuperset(target.nodes):
            record = as_ratified.get(target.label, latest.record)
            checks[record.id] = _check(record)
            proof = Proof(
                str(record.id),
                target.label in as_ratified,
                axioms_under(record.result, target.nodes),
            )
        ratification = _ratification(reading, standing) if standing.state == RATIFIED else None
        named = (target.label, reading.heading(target), (*target.nodes, *target.missing))
        targets.append(Target(*named, standing.state, ratification, proof))
    snapshot = reading.edition.snapshot
    return Certificate(
        issued=_time(issued or timezone.now()),
        tablet=reading.tablet.slug,
        title=reading.title,
        source=Source(snapshot.commit, snapshot.modified),
        approvals_needed=reading.tablet.approvals_needed,
        targets_from=reading.targets_source,
        targets=tuple(targets),
        checks=tuple(checks.values()),
        files=contents.files_below(reading.edition, contents.vouched_for(targets)),
    )


def _ratification(reading: Reading, standing: Standing) -> Ratification:
    listed = standing.checklist
    made = Decision.objects.filter(id__in=[judgement.id for judgement in standing.ratifiers])
    rows = made.values_list("author_name", "created", "snapshot__commit", "snapshot__modified")
    # An owner can end an objection by removing its author, and a reader should know of that.
    whole, *items = (replace(each, reviewers=None) for each in (standing.whole, *standing.items))
    unheard = replace(standing, whole=whole, items=tuple(items)).complaints
    return Ratification(
        basis="certified" if listed.basis == CERTIFIED else "provisional",
        pin=listed.whole.pin,
        ratifiers=tuple(
            Ratifier(name, _time(at), Source(commit, modified))
            for name, at, commit, modified in rows
        ),
        set_aside=tuple(sorted({judgement.author_name for judgement in unheard})),
        hashes=dict(listed.expect),
        axioms=listed.axioms,
        items=contents.items_of(reading.edition, listed),
        text_closure=contents.text_closure(reading.edition, listed.target),
    )


def _check(record: CheckRecord) -> Check:
    result = record.result
    judged = (kernel for kernel in result["kernels"] if kernel["verdict"] != "declined")
    kernels = tuple(Kernel(**k | {"guards": tuple(k.get("guards", ()))}) for k in judged)
    return Check(
        id=str(record.id),
        at=_time(record.created),
        source=Source(record.commit, record.modified),
        verdict=record.verdict,
        toolchain=result["toolchain"] or "",
        speed_ups=tuple((result.get("timeline") or {}).get("switches", ())),
        kernels=kernels,
        advisories=tuple(open_now(result["kernels"], (a["message"] for a in result["advisories"]))),
    )
