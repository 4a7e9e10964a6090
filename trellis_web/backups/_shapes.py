"""A backup has the shape of a site on one machine, wherever it was made or is restored."""

import json
from dataclasses import asdict
from pathlib import Path

from django.conf import settings

from checker import kernels
from checker.models import CheckRecord
from supervisor.loop.machines import hand_over
from supervisor.models import OVER, Run
from supervisor.workbench import copies
from supervisor.workbench.moving import follow_folder
from tablet.models import Tablet
from trellis_web.accounts.models import Key
from trellis_web.home import home
from trellis_web.storage.commons import commons

_REVOKED = "revoked-kernels.json"


def gather() -> dict[str, str]:
    """Fetch what other machines made. Gives the files that a shared site keeps as rows."""
    if not settings.SHARED:
        return {}
    for store in home().glob("runs/*/"):
        copies.fetch_all(store)
    revoked = json.dumps([asdict(revocation) for revocation in kernels.revocations()])
    return {**dict(Key.objects.values_list("name", "text")), _REVOKED: revoked}


def settle(former_home: Path) -> None:
    """After a restore. The keys need nothing, since a shared site takes up the files'."""
    # The tablets that the site made lie in its home, and that may now be another.
    for tablet in Tablet.objects.filter(place__startswith=f"{former_home}/"):
        place = home() / Path(tablet.place).relative_to(former_home)
        CheckRecord.objects.filter(place=tablet.place).update(place=str(place))
        Tablet.objects.filter(id=tablet.id).update(place=str(place))
        for run in Run.objects.filter(tablet=tablet):
            follow_folder(run.store, place)
    if (site := commons()) and (revoked := home() / _REVOKED).exists():
        site.change_note(_REVOKED, lambda _: revoked.read_text())
        revoked.unlink()
    for run in Run.objects.exclude(status__in=OVER):
        hand_over(run)
