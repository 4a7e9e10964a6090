from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from trellis_web.accounts.models import SignedInRequest
from trellis_web.jobs import queue
from trellis_web.jobs.models import Job


@require_POST
def cancel(request: SignedInRequest, id: UUID) -> HttpResponse:
    queue.cancel(get_object_or_404(Job.objects.visible_to(request.user), id=id))
    return HttpResponse(status=204)
