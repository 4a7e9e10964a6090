"""The checker's part in the tablet's own pages."""

from dataclasses import dataclass

from django import template

from checker import records
from checker.models import CheckRecord
from tablet.metadata import STANDARD_AXIOMS
from tablet.reading import Reading

register = template.Library()


@dataclass(frozen=True)
class Proved:
    targets: int
    standing: records.Standing | None
    lapse: str
    latest: CheckRecord | None
    """It may be under way, or have ended with no verdict."""

    @property
    def extra_axioms(self) -> list[str]:
        result = self.standing.record.result if self.standing else {}
        permitted = result.get("axiom_hashes", {})
        return [a for a in result.get("axioms", ()) if a in permitted and a not in STANDARD_AXIOMS]


@register.simple_tag
def proved(reading: Reading) -> Proved:
    verified = reading.verified or frozenset()
    standing = records.standing(reading)
    return Proved(
        targets=sum(
            bool(t.nodes) and not t.missing and verified.issuperset(t.nodes)
            for t in reading.targets
        ),
        standing=standing,
        lapse=records.lapse(standing.record) if standing else "",
        latest=records.checks_of(reading.tablet).defer("manifest", "result").first(),
    )


@register.simple_tag
def fault_entering(reading: Reading, node: str) -> CheckRecord | None:
    """The latest check, if it blames this node and the node's Lean is as it was then."""
    standing = None if reading.verified is None else records.standing(reading)
    if standing and standing.record.result["node"] == node:
        return None if f"Tablet/{node}.lean" in standing.changed else standing.record
    return None
