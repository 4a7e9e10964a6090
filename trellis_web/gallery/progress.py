"""How far a tablet's targets have come, for the gallery, the badge, the API and the export."""

from dataclasses import dataclass

from checker import records
from checker.axioms import axioms_under
from review import decisions
from review.models import Decision
from review.standing import OBJECTED, RATIFIED, SENT_BACK, UNDECIDED, Judgement
from tablet.metadata import STANDARD_AXIOMS
from tablet.nodes import CLOSED, VERIFIED
from tablet.reading import CHOSEN, Reading
from tablet.targets import GUESSED, Target


@dataclass(frozen=True)
class TargetProgress:
    target: Target
    written: bool
    verified: bool
    state: str
    """Of its review."""
    as_ratified: bool
    ratifiers: tuple[Judgement, ...] = ()
    axioms: tuple[str, ...] = ()
    """Those that its proof rests on, once it is verified."""

    @property
    def ratified(self) -> bool:
        return self.state == RATIFIED


@dataclass(frozen=True)
class Progress:
    targets: tuple[TargetProgress, ...]
    guessed: bool = False
    rejected: bool = False
    """The check that counts rejected the present files."""
    chosen: bool = False
    """The targets were chosen in the site, and need not be those that the tablet names."""

    @property
    def counts(self) -> dict[str, int]:
        return {
            "targets": len(self.targets),
            "written": sum(each.written for each in self.targets),
            "verified": sum(each.verified for each in self.targets),
            "ratified": sum(each.ratified for each in self.targets),
            "proved_as_ratified": sum(each.as_ratified for each in self.targets),
            "disputed": sum(each.state in (OBJECTED, SENT_BACK) for each in self.targets),
        }

    @property
    def extra_axioms(self) -> list[str]:
        return sorted({a for each in self.targets for a in each.axioms}.difference(STANDARD_AXIOMS))


def progress_of(reading: Reading) -> Progress:
    # Pins are costly on a large tablet, and with no decision there is nothing to compare them to.
    is_judged = Decision.objects.filter(tablet=reading.tablet).exists()
    judged = {s.checklist.target: s for s in decisions.standings(reading)} if is_judged else {}
    as_ratified = decisions.proved_as_ratified(reading) if is_judged else {}
    check = None if reading.verified is None else records.standing(reading)
    targets = []
    for target in reading.targets:
        statuses = set(map(reading.status, target.nodes))
        is_covered = bool(statuses) and not target.missing
        verified = is_covered and statuses == {VERIFIED}
        standing = judged.get(target)
        targets.append(
            TargetProgress(
                target,
                written=is_covered and statuses <= {CLOSED, VERIFIED},
                verified=verified,
                state=standing.state if standing else UNDECIDED,
                as_ratified=verified and target.label in as_ratified,
                ratifiers=tuple(standing.ratifiers) if standing else (),
                axioms=axioms_under(check.record.result, target.nodes)
                if check and verified
                else (),
            )
        )
    rejected = bool(check and check.record.verdict == "rejected" and not check.changed)
    source = reading.targets_source
    return Progress(tuple(targets), source == GUESSED, rejected, source == CHOSEN)
