"""Who may read a tablet, and who may change what it is."""

from ipaddress import ip_address

from django.db.models import Q, QuerySet
from django.http import HttpRequest

from tablet.models import Tablet


def is_on_loopback(request: HttpRequest) -> bool:
    try:
        return ip_address(request.META["REMOTE_ADDR"]).is_loopback
    except ValueError:
        return False


def readable(request: HttpRequest) -> QuerySet[Tablet]:
    if request.user.is_superuser:
        return Tablet.objects.all()
    allowed = Q(owner_id=request.user.pk) if request.user.is_authenticated else Q(pk=None)
    if is_on_loopback(request):
        allowed |= Q(on_loopback=True)
    return Tablet.objects.filter(allowed)


def manages(request: HttpRequest, tablet: Tablet) -> bool:
    return request.user.is_superuser or tablet.owner_id == request.user.pk
