"""Tells every template whether it is rendered for a static site."""

from django.http import HttpRequest


def published(request: HttpRequest) -> dict[str, bool]:
    """The publisher's requests, and no others, carry `published`: the `Reading` of their tablet."""
    return {"published": hasattr(request, "published")}
