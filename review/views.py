from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import reswap, retarget

from review import decisions, panels
from review.standing import RATIFIED, Standing
from tablet.reading import Reading
from tablet.views.opening import page, reading_view
from trellis_web.accounts.models import SignedInRequest
from trellis_web.errors import Refusal

_FIELDS = ("target", "pin", "item", "verdict", "comment")


def _context(
    reading: Reading, label: str | None, person: int | None
) -> tuple[Standing, dict[str, Any]]:
    """The target's standing, and what every answer about it shows."""
    standings = decisions.standings(reading)
    chosen = next((s for s in standings if label in (None, s.checklist.target.label)), None)
    if chosen is None:
        raise Http404("The tablet has no such target.")
    at = standings.index(chosen)
    others = [s for s in standings[at + 1 :] + standings[:at] if s.state != RATIFIED]
    return chosen, {
        "summaries": [panels.summary(reading, standing, person) for standing in standings],
        "summary": panels.summary(reading, chosen, person),
        "target": chosen.checklist.target,
        "pin": chosen.checklist.whole.pin,
        "verdict": panels.panel(reading, chosen.whole, person),
        "next": panels.summary(reading, others[0], person) if others else None,
    }


@never_cache
@reading_view
def console(request: HttpRequest, reading: Reading) -> HttpResponse:
    if not reading.targets:
        return page(request, reading, "review/no_targets.html")
    person = request.user.pk
    standing, context = _context(reading, request.GET.get("target"), person)
    target = standing.checklist.target
    statement, *closure = standing.items
    return page(
        request,
        reading,
        "review/console.html",
        of_paper=reading.paper_statement(target),
        covering=[panels.sides(reading, name) for name in target.nodes],
        statement=panels.panel(reading, statement, person, ["", *target.nodes]),
        entries=[panels.entry(reading, item, person) for item in closure],
        **context,
    )


@require_POST
@reading_view
def decide(request: SignedInRequest, reading: Reading) -> HttpResponse:
    posted = {field: request.POST.get(field, "") for field in _FIELDS}
    address = f"{reading.url}review/?{urlencode({'target': posted['target']})}"
    in_place = "HX-Request" in request.headers
    try:
        decisions.decide(reading.tablet, request.user, **posted)
    except Refusal as refusal:
        outdated = isinstance(refusal, decisions.Outdated)
        template = "review/parts/refusal.html" if in_place else "review/refusal.html"
        context: dict[str, Any] = {
            "refusal": refusal,
            "outdated": outdated,
            "address": address,
            **posted,
        }
        response = page(request, reading, template, status=409 if outdated else 422, **context)
        return reswap(retarget(response, "find .refusal"), "innerHTML")
    if not in_place:
        return redirect(address)
    standing, context = _context(reading, posted["target"], request.user.pk)
    # The new forms must carry the pin of what the page shows, whatever has been imported since.
    context["pin"] = posted["pin"]
    judged = next((each for each in standing.items if each.item.key == posted["item"]), None)
    panel = judged and panels.panel(reading, judged, request.user.pk)
    response = page(request, reading, "review/parts/decided.html", panel=panel, **context)
    # Only now may the browser forget its draft of the comment.
    response["Trellis-Recorded"] = "yes"
    return response
