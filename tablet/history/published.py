"""The history pages of a published site."""

from tablet.models import Tablet


def addresses(tablet: Tablet) -> dict[str, str]:
    """Each address, with a stamp that changes whenever its page would."""
    return {}
