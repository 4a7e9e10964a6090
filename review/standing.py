"""Where a target stands, given every decision made on it and on its items."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from review.items import CERTIFIED, PROVISIONAL, STATEMENT, Checklist, Item

APPROVE, OBJECT, RATIFY, SEND_BACK = "approve", "object", "ratify", "send-back"
WITHDRAW = "withdraw"
_AGAINST = (OBJECT, SEND_BACK)

UNDECIDED, APPROVED, OBJECTED, STALE = "undecided", "approved", "objected", "stale"
RATIFIED, SENT_BACK = "ratified", "sent-back"
SHORT = "short"
"""Ratified by fewer people than the tablet needs."""
UNCONFIRMED = "unconfirmed"
"""Agreed to from the text alone. The text is the same, and a check has since shown more."""
UNCHECKED = "unchecked"
"""Agreed to as the kernel saw it. The text is the same, but Lean files below it have changed."""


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
    basis: str = PROVISIONAL
    tablet_pin: str = ""
    text_pin: str = ""
    is_lapsed: bool = False
    """It is an approval, and a revision of the paper has since reopened its target."""


@dataclass(frozen=True)
class ItemStanding:
    item: Item
    history: tuple[Judgement, ...]
    """Oldest first."""
    reviewers: Container[int] | None = None
    """Whose word counts. With None, everybody's."""
    retracted: Container[int] = ()
    """Those whose ratification is void, since they took back their word on one of its items."""

    @cached_property
    def latest(self) -> dict[int, Judgement]:
        """Each reviewer's last word, by their id, unless they withdrew it."""
        last = {judgement.author_id: judgement for judgement in self.history}
        return {
            person: judgement
            for person, judgement in last.items()
            if judgement.verdict != WITHDRAW
            and not (judgement.verdict == RATIFY and person in self.retracted)
            and (self.reviewers is None or person in self.reviewers)
        }

    @cached_property
    def current(self) -> list[Judgement]:
        return [judgement for judgement in self.latest.values() if self.holds(judgement)]

    def holds(self, judgement: Judgement) -> bool:
        """An objection lapses only with the item's text, and not by a check or a pinned passage."""
        item = self.item
        if judgement.verdict in _AGAINST and judgement.pin != item.pin:
            return judgement.tablet_pin == item.tablet_pin or judgement.text_pin == item.text_pin
        return judgement.pin == item.pin and not judgement.is_lapsed

    def same_text(self, judgement: Judgement) -> bool:
        """Whether only the kind of closure sets it apart from the item as it is now."""
        is_other = judgement.basis != self.item.basis and not judgement.is_lapsed
        return is_other and judgement.text_pin == self.item.text_pin

    def state(self, person: int | None = None, needed: int = 1) -> str:
        """For one person, only their own approval counts, and anyone's objection."""
        if against := [j for j in self.current if j.verdict in _AGAINST]:
            return SENT_BACK if against[0].verdict == SEND_BACK else OBJECTED
        own = [j for j in self.latest.values() if person in (None, j.author_id)]
        agreed = [j for j in own if j in self.current]
        if len(agreed) >= needed:
            return RATIFIED if agreed[0].verdict == RATIFY else APPROVED
        if len(agreed) + sum(map(self.same_text, own)) >= needed:
            return UNCONFIRMED if self.item.basis == CERTIFIED else UNCHECKED
        if agreed or any(map(self.same_text, own)):
            return SHORT
        return STALE if own else UNDECIDED

    def outdated(self, person: int | None = None) -> Judgement | None:
        """The stale decision to show the difference from: the person's own, else the newest."""
        if person in self.latest:
            return None if self.holds(self.latest[person]) else self.latest[person]
        newest = max(self.latest.values(), key=lambda judgement: judgement.id, default=None)
        return None if self.current else newest


@dataclass(frozen=True)
class Standing:
    checklist: Checklist
    whole: ItemStanding
    items: tuple[ItemStanding, ...]
    needed: int = 1
    """How many people must ratify it."""

    @property
    def state(self) -> str:
        own = self.whole.state(needed=self.needed)
        objected = any(item.state() == OBJECTED for item in self.items)
        return OBJECTED if objected and own != SENT_BACK else own

    @property
    def ratifiers(self) -> list[Judgement]:
        return [judgement for judgement in self.whole.current if judgement.verdict == RATIFY]

    @property
    def complaints(self) -> list[Judgement]:
        """Every objection that stands, and every sending back."""
        return [j for i in (*self.items, self.whole) for j in i.current if j.verdict in _AGAINST]

    def waits_for(self, person: int) -> bool:
        spoken = {j.author_id for j in (*self.ratifiers, *self.complaints)}
        return self.state not in (RATIFIED, UNCHECKED) and person not in spoken

    def approved_by(self, person: int | None) -> int:
        return sum(item.state(person) == APPROVED for item in self.items)

    def obstacle(self, person: int) -> str:
        """Why this person cannot ratify the target yet. Empty if they can."""
        target = self.checklist.target
        if target.missing or not target.nodes:
            return "A node that should cover this target does not exist."
        until = "until {} withdraws that, or it changes."
        for each in self.items:
            for objection in (j for j in each.current if j.verdict == OBJECT):
                subject = "the statement" if each.item.kind == STATEMENT else each.item.name
                return f"An objection to {subject} stands {until.format(objection.author_name)}"
        for other in self.whole.current:
            if other.verdict == SEND_BACK and other.author_id != person:
                return f"It stays sent back {until.format(other.author_name)}"
        if self.approved_by(person) < len(self.items):
            return "To ratify, approve them all."
        return ""


def standing_of(
    checklist: Checklist,
    judgements: Iterable[Judgement],
    needed: int = 1,
    reviewers: Container[int] | None = None,
    elsewhere: Iterable[Item] = (),
) -> Standing:
    """`elsewhere` are the items of its other kind of closure. One that is objected to stays."""
    history = defaultdict(list)
    for judgement in judgements:
        history[judgement.item].append(judgement)

    def of(item: Item, retracted: Container[int] = ()) -> ItemStanding:
        return ItemStanding(item, tuple(history[item.key]), reviewers, retracted)

    listed = {item.key for item in checklist.items}
    others = (of(item) for item in elsewhere if item.key not in listed)
    items = [*map(of, checklist.items), *(each for each in others if each.state() == OBJECTED)]
    last = {(j.author_id, j.item): j.verdict for each in items for j in each.history}
    whole = of(checklist.whole, {who for (who, _), verdict in last.items() if verdict == WITHDRAW})
    return Standing(checklist, whole, tuple(items), needed)
