"""A tablet's checks: the list, one of them, and the Verify button."""

from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from checker import currency, records
from checker.switches import SWITCHES
from tablet.nodes import VERIFIED
from tablet.reading import Reading
from tablet.views.opening import page, reading_view, require_manager
from trellis_web.accounts.models import SignedInRequest
from trellis_web.jobs.models import Job

_CHECKS_A_PAGE = 50


@require_POST
@reading_view
def start(request: SignedInRequest, reading: Reading) -> HttpResponse:
    require_manager(request, reading.tablet)
    switches = SWITCHES if "fast" in request.POST else ()
    record = records.start(reading, request.user, *records.expected(reading), switches)
    return redirect("checker:check", reading.tablet.slug, record.id)


@reading_view
def checks(request: HttpRequest, reading: Reading) -> HttpResponse:
    found = records.checks_of(reading.tablet).select_related("job").defer("manifest")
    shown = Paginator(found, _CHECKS_A_PAGE).get_page(request.GET.get("page"))
    rows = [(record, records.lapse(record)) for record in shown]
    return page(request, reading, "checker/checks.html", rows=rows, pages=shown)


@reading_view
def check(request: HttpRequest, reading: Reading, id: UUID) -> HttpResponse:
    record = get_object_or_404(records.checks_of(reading.tablet), id=id)
    result, job = record.result, record.job
    events = job.events.values_list("data", flat=True) if job and job.is_over else []
    return page(
        request,
        reading,
        "checker/check.html",
        record=record,
        result=result,
        follows=job and Job.objects.visible_to(request.user).filter(id=job.id).exists(),
        lapse=records.lapse(record),
        changed=len(currency.changed_files(record.manifest, reading.edition.snapshot.manifest)),
        verified=sum(status == VERIFIED for status in result.get("nodes", {}).values()),
        culprit=result.get("node") and reading.node_url(result["node"]),
        errors=[(error, _error_url(reading, error)) for error in result.get("errors", ())],
        closures=[
            (name, reading.node_url(name), result["hashes"][name], closure)
            for name, closure in result.get("closures", {}).items()
        ],
        seconds=sum(step["seconds"] for step in result.get("steps", ())),
        log="\n".join(event["log"] for event in events if "log" in event),
    )


def _error_url(reading: Reading, error: dict[str, Any]) -> str:
    url = reading.node_url(error["node"] or "") or reading.file_url(error["file"])
    return f"{url}#L{error['line']}"
