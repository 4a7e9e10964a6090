"""Recording a decision, and reading decisions back."""

import hashlib
from dataclasses import fields

from django.db import transaction

from review.comments import LONGEST_COMMENT
from review.items import Part, checklist
from review.models import Decision, Wording
from review.standing import (
    APPROVE,
    OBJECT,
    OBJECTED,
    RATIFY,
    SEND_BACK,
    Judgement,
    Standing,
    standing_of,
)
from tablet.models import Tablet
from tablet.reading import Reading
from tablet.store import current_edition
from trellis_web.accounts.models import User
from trellis_web.errors import Refusal


class Outdated(Refusal):
    """The page showed something other than what the tablet now says."""


def judgements(tablet: Tablet) -> list[Judgement]:
    rows = Decision.objects.filter(tablet=tablet).values_list(*(f.name for f in fields(Judgement)))
    return [Judgement(*row) for row in rows]


def standings(reading: Reading) -> list[Standing]:
    made = judgements(reading.tablet)
    return [standing_of(checklist(reading.edition, target), made) for target in reading.targets]


def judged_parts(judgement: Judgement) -> list[Part]:
    rows = Decision.objects.values_list("parts", flat=True).get(id=judgement.id)
    wordings = Wording.objects.in_bulk([wording for _, _, wording in rows])
    return [Part(key, digest, wordings[wording].text) for key, digest, wording in rows]


def decide(
    tablet: Tablet, author: User, *, target: str, pin: str, item: str, verdict: str, comment: str
) -> Decision:
    """`pin` is the target's, as the page showed it. It covers every item on that page."""
    comment = comment.replace("\r\n", "\n").replace("\0", "").strip()
    if len(comment) > LONGEST_COMMENT:
        raise Refusal(f"A comment may have at most {LONGEST_COMMENT:,} characters.")
    with transaction.atomic():
        # Read under the lock, so that no import and no objection slips in before we write.
        tablet = Tablet.objects.select_for_update().get(id=tablet.id)
        edition = current_edition(tablet)
        chosen = Reading(tablet, edition).target(target) if edition else None
        if not edition or not chosen or checklist(edition, chosen).whole.pin != pin:
            raise Outdated("The tablet has changed since this page was loaded.")
        standing = standing_of(checklist(edition, chosen), judgements(tablet))
        offered = standing.items if verdict in (APPROVE, OBJECT) else (standing.whole,)
        judged = next((each.item for each in offered if each.item.key == item), None)
        if judged is None or verdict not in (APPROVE, OBJECT, RATIFY, SEND_BACK):
            raise Refusal("That decision does not fit this item.")
        if verdict == RATIFY and (obstacle := standing.obstacle(author.pk)):
            raise Refusal(obstacle)
        explained = comment or (verdict == SEND_BACK and standing.state == OBJECTED)
        if verdict in (OBJECT, SEND_BACK) and not explained:
            raise Refusal("Say what is wrong, so that it can be mended.")

        ids = {part: hashlib.sha256(part.text.encode()).hexdigest() for part in judged.parts}
        wordings = [Wording(id=id, text=part.text) for part, id in ids.items()]
        Wording.objects.bulk_create(wordings, ignore_conflicts=True)
        return Decision.objects.create(
            tablet=tablet,
            snapshot=edition.snapshot,
            item=item,
            verdict=verdict,
            comment=comment,
            author=author,
            author_name=str(author),
            pin=judged.pin,
            parts=[[part.key, part.digest, id] for part, id in ids.items()],
        )
