"""The review's part in the tablet's own pages."""

from collections import Counter
from dataclasses import dataclass

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from review import decisions, standing
from review.items import checklist
from tablet.reading import Reading

register = template.Library()

_BADGES = {
    standing.UNDECIDED: ("", "not judged"),
    standing.APPROVED: ("✓", "approved"),
    standing.OBJECTED: ("✕", "objection"),
    standing.STALE: ("↻", "stale"),
    standing.RATIFIED: ("✓", "ratified"),
    standing.SENT_BACK: ("✕", "sent back"),
}
_PAST = {
    standing.APPROVE: "approved",
    standing.OBJECT: "objected",
    standing.RATIFY: "ratified",
    standing.SEND_BACK: "sent it back",
}


@dataclass(frozen=True)
class Ratification:
    states: dict[str, str]
    """By the target's label."""

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(self.states.values())
        disputed = counts[standing.OBJECTED] + counts[standing.SENT_BACK]
        ratified, stale = counts[standing.RATIFIED], counts[standing.STALE]
        return {"all": len(self.states), "ratified": ratified, "stale": stale, "disputed": disputed}


@register.simple_tag
def ratification(reading: Reading) -> Ratification:
    made = decisions.judgements(reading.tablet)
    # Pins are costly on a large tablet, and with no decision there is nothing to compare them to.
    return Ratification(
        {
            target.label: standing.standing_of(checklist(reading.edition, target), made).state
            if made
            else standing.UNDECIDED
            for target in reading.targets
        }
    )


@register.simple_tag
def target_badge(found: Ratification, label: str) -> SafeString:
    return review_badge(found.states[label], undecided="not ratified")


@register.simple_tag
def review_badge(state: str, undecided: str = "") -> SafeString:
    sign, words = _BADGES[state]
    words = undecided if undecided and state == standing.UNDECIDED else words
    badge = '<span class="badge {}"><span aria-hidden="true">{}</span>{}</span>'
    return format_html(badge, state, sign, words)


@register.filter
def in_the_past(verdict: str) -> str:
    return _PAST[verdict]
