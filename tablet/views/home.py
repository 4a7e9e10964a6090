"""The list of tablets, and adding one."""

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from tablet import access, adding
from tablet.forms import AddForm
from tablet.reading import Reading
from tablet.store import current_edition
from trellis_web.accounts.models import SignedInRequest


def home(request: HttpRequest) -> HttpResponse:
    rows = []
    for tablet in access.readable(request).select_related("job"):
        edition = current_edition(tablet)
        rows.append((tablet, edition and Reading(tablet, edition)))
    return render(request, "tablet/home.html", {"rows": rows})


@login_required
def add(request: SignedInRequest) -> HttpResponse:
    if request.user.invited:
        raise PermissionDenied("An account that came by an invitation cannot add tablets.")
    data = (request.POST, request.FILES) if request.method == "POST" else ()
    form = AddForm(request.user, *data)
    if form.is_valid():
        return redirect(adding.add(*form.located, request.user, form.cleaned_data["archive"]))
    return render(request, "tablet/add.html", {"form": form})
