"""Where a target stands, given every decision made on it and on its items."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from review.items import STATEMENT, Checklist, Item

APPROVE, OBJECT, RATIFY, SEND_BACK = "approve", "object", "ratify", "send-back"

UNDECIDED, APPROVED, OBJECTED, STALE = "undecided", "approved", "objected", "stale"
RATIFIED, SENT_BACK = "ratified", "sent-back"


@dataclass(frozen=True)
class Judgement:
    id: int
    item: str
    verdict: str
    pin: str
    author_id: int
    author_name: str
    comment: str
    created: datetime


@dataclass(frozen=True)
class ItemStanding:
    item: Item
    history: tuple[Judgement, ...]
    """Oldest first."""

    @property
    def latest(self) -> dict[int, Judgement]:
        """Each person's last word, by their id."""
        return {judgement.author_id: judgement for judgement in self.history}

    @property
    def current(self) -> list[Judgement]:
        return [judgement for judgement in self.latest.values() if judgement.pin == self.item.pin]

    def state(self, person: int | None = None) -> str:
        """For one person, only their own approval counts, and anyone's objection."""
        if any(judgement.verdict in (OBJECT, SEND_BACK) for judgement in self.current):
            return SENT_BACK if self.current[0].verdict in (RATIFY, SEND_BACK) else OBJECTED
        own = [j for j in self.latest.values() if person in (None, j.author_id)]
        if standing := next((j for j in own if j.pin == self.item.pin), None):
            return RATIFIED if standing.verdict == RATIFY else APPROVED
        return STALE if own else UNDECIDED

    def outdated(self, person: int | None = None) -> Judgement | None:
        """The stale decision to show the difference from: the person's own, else the newest."""
        latest = self.latest
        if person in latest:
            return latest[person] if latest[person].pin != self.item.pin else None
        return self.history[-1] if self.history and not self.current else None


@dataclass(frozen=True)
class Standing:
    checklist: Checklist
    whole: ItemStanding
    items: tuple[ItemStanding, ...]

    @property
    def state(self) -> str:
        own = self.whole.state()
        objected = any(item.state() == OBJECTED for item in self.items)
        return OBJECTED if objected and own != SENT_BACK else own

    def approved_by(self, person: int | None) -> int:
        return sum(item.state(person) == APPROVED for item in self.items)

    def obstacle(self, person: int) -> str:
        """Why this person cannot ratify the target yet. Empty if they can."""
        target = self.checklist.target
        if target.missing or not target.nodes:
            return "A node that should cover this target does not exist."
        for each in self.items:
            for objection in (j for j in each.current if j.verdict == OBJECT):
                subject = "the statement" if each.item.kind == STATEMENT else each.item.name
                who = objection.author_name
                return f"An objection to {subject} stands until {who} approves it, or it changes."
        for other in self.whole.current:
            if other.verdict == SEND_BACK and other.author_id != person:
                return f"It stays sent back until {other.author_name} ratifies it, or it changes."
        if self.approved_by(person) < len(self.items):
            return "To ratify, approve them all."
        return ""


def standing_of(checklist: Checklist, judgements: Iterable[Judgement]) -> Standing:
    history = defaultdict(list)
    for judgement in judgements:
        history[judgement.item].append(judgement)
    whole, *items = (
        ItemStanding(item, tuple(history[item.key])) for item in (checklist.whole, *checklist.items)
    )
    return Standing(checklist, whole, tuple(items))
