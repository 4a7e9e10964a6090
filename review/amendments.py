"""What the revisions of a tablet's paper do to the decisions that were made before them.

A pin has the paper's statement of a target, but not the definitions and conventions around it. So a
revision that reopens a target makes its approvals lapse, whatever their pins. A pin also has the
target's label, which is nothing that a person judges. So a decision follows a renamed label, with
its pin worked out again from the very texts that it stored.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from django.db.models import Max

from review.items import PROVISIONAL, STATEMENT, TARGET, checklist, pin_of
from review.models import Amendment, Comment, Decision, PinnedPassage
from review.standing import APPROVE, RATIFY, Judgement
from tablet import earlier
from tablet.models import Tablet
from tablet.store import current_edition
from trellis_web.accounts.models import User

Difference = Sequence[str]
"""A title, and a text of the paper as it was and as it is."""


def record(
    tablet: Tablet,
    author: User,
    renamed: Mapping[str, str],
    reopened: Mapping[str, Sequence[Difference]],
) -> Amendment:
    """Call it in a transaction, while the site still shows the old paper.

    `renamed` has each old label's new one, and `reopened` goes by the new labels.
    """
    # Decisions are made under this lock.
    tablet = Tablet.objects.select_for_update(no_key=True).get(id=tablet.id)
    passages = list(PinnedPassage.objects.filter(tablet=tablet))
    amendment = Amendment.objects.create(
        tablet=tablet,
        number=Amendment.objects.filter(tablet=tablet).count() + 1,
        author=author,
        before_id=tablet.snapshot_id,
        last_decision=Decision.objects.filter(tablet=tablet).aggregate(id=Max("id"))["id"] or 0,
        renamed=dict(renamed),
        text_pins=_text_pins(tablet, renamed),
        reopened=dict(reopened),
        passages=[[row.target, row.source, row.author_id] for row in passages],
    )
    for row in passages:
        row.target = _label(amendment, row.target)
    PinnedPassage.objects.bulk_update(passages, ["target"])
    return amendment


def _text_pins(tablet: Tablet, renamed: Mapping[str, str]) -> dict[str, str]:
    """A decision on a certified closure does not store the parts of its `text_pin`."""
    if (edition := current_edition(tablet)) is None:
        return {}
    lists = (checklist(edition, t) for t in edition.outline.targets if t.label in renamed)
    return {
        item.text_pin: _pin(
            PROVISIONAL, ((p.key, p.digest) for p in item.parts), renamed[item.name]
        )
        for listed in lists
        for item in (listed.whole, listed.items[0])
    }


def _pin(basis: str, parts: Iterable[Sequence[str]], label: str) -> str:
    return pin_of(basis, ((part_key(part[0], label), part[1]) for part in parts))


def part_key(key: str, label: str) -> str:
    """A stored part's key, for the target as it is now labelled."""
    return f"paper:{label}" if key.startswith("paper:") else key


def _label(amendment: Amendment, label: str) -> str:
    """One that has passed to another target must not bring along what was said of its last."""
    is_taken = label in amendment.renamed.values()
    return str(amendment.renamed.get(label, f"{label}\n" if is_taken else label))


def _item(amendment: Amendment, item: str) -> str:
    kind, _, label = item.partition(":")
    return f"{kind}:{_label(amendment, label)}" if kind in (STATEMENT, TARGET) else item


def _past(tablet: Tablet) -> list[Amendment]:
    found = Amendment.objects.filter(tablet=tablet)
    moment = earlier.moment(tablet)
    return list(found.filter(number__lt=moment.number) if moment else found)


def _ending(tablet: Tablet) -> Amendment | None:
    moment = earlier.moment(tablet)
    return Amendment.objects.get(tablet=tablet, number=moment.number) if moment else None


def amended(tablet: Tablet, judgements: list[Judgement]) -> list[Judgement]:
    """The tablet's decisions as they now count."""
    if ending := _ending(tablet):
        judgements = [each for each in judgements if each.id <= ending.last_decision]
    for amendment in _past(tablet):
        judgements = [_after(amendment, judgement) for judgement in judgements]
    return judgements


def _after(amendment: Amendment, judgement: Judgement) -> Judgement:
    kind, _, label = (item := _item(amendment, judgement.item)).partition(":")
    if judgement.id > amendment.last_decision or kind not in (STATEMENT, TARGET):
        return judgement
    if item != judgement.item:
        parts = Decision.objects.values_list("parts", flat=True).get(id=judgement.id)
        own = [part for part in parts if not part[0].startswith("passage:")]
        judgement = replace(
            judgement,
            item=item,
            pin=_pin(judgement.basis, parts, label),
            tablet_pin=_pin(judgement.basis, own, label),
            text_pin=amendment.text_pins.get(judgement.text_pin, ""),
        )
    if label in amendment.reopened and judgement.verdict in (APPROVE, RATIFY):
        return replace(judgement, is_lapsed=True)
    return judgement


def comments(tablet: Tablet) -> list[Comment]:
    """Each with the item that it now belongs to. They are not to be saved."""
    rows, moment = Comment.objects.filter(tablet=tablet), earlier.moment(tablet)
    found = list(rows.filter(created__lte=moment.until) if moment else rows)
    for amendment in _past(tablet) if found else ():
        for comment in (each for each in found if each.created <= amendment.created):
            comment.item = _item(amendment, comment.item)
            comment.pin = amendment.text_pins.get(comment.pin, comment.pin)
    return found


def pinned_passages(tablet: Tablet) -> list[PinnedPassage]:
    if ending := _ending(tablet):
        return [PinnedPassage(target=t, source=s, author_id=a) for t, s, a in ending.passages]
    return list(PinnedPassage.objects.filter(tablet=tablet))


def last_reopening(tablet: Tablet, label: str) -> int:
    """The number of the last revision that made this target's approvals lapse, or 0."""
    return max((each.number for each in _past(tablet) if label in each.reopened), default=0)


def differences(tablet: Tablet, label: str, since: int) -> list[Difference]:
    """What has reopened a target since the decision with this id, oldest first."""
    found: dict[str, list[Difference]] = {}
    for amendment in _past(tablet):
        found = {_label(amendment, old): listed for old, listed in found.items()}
        for target, listed in (
            amendment.reopened.items() if amendment.last_decision >= since else ()
        ):
            found[target] = [*found.get(target, ()), *listed]
    return found.get(label, [])


def moment_before(tablet: Tablet, number: int) -> earlier.Moment | None:
    found = Amendment.objects.filter(tablet=tablet, number=number).first()
    if found is None or found.before_id is None:
        return None
    return earlier.Moment(number, found.before_id, found.created, tablet.get_absolute_url())
