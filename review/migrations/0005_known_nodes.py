"""Give what was said of a target the nodes that covered it, which its decisions have stored."""

from collections import defaultdict
from typing import Any

from django.db import migrations

_LABELLED = ("statement", "target")


def fill(apps: Any, schema_editor: Any) -> None:
    for tablet in apps.get_model("tablet", "Tablet").objects.all():
        _fill(apps, tablet)


def _fill(apps: Any, tablet: Any) -> None:
    def rows(model: str) -> Any:
        return apps.get_model("review", model).objects.filter(tablet=tablet).order_by("id")

    amendments, wordings = list(rows("Amendment")), apps.get_model("review", "Wording").objects
    revised = max((amendment.last_decision for amendment in amendments), default=0)
    nodes, last = defaultdict(list), {}
    for decision in rows("Decision"):
        kind, _, label = decision.item.partition(":")
        if kind not in _LABELLED:
            continue
        covering = wordings.filter(
            id__in=[id for key, _, id in decision.parts if key == "coverage"]
        )
        names = [name for wording in covering for name in wording.text.splitlines()]
        nodes[label] = [name.removesuffix(" (missing)") for name in names]
        rows("Decision").filter(id=decision.id).update(label=label, nodes=nodes[label])
        # A revision may have removed the target of an earlier one.
        if decision.id > revised:
            last[label, kind, decision.author_id] = decision.verdict
    judges, against = defaultdict(set), defaultdict(set)
    for (label, _, author), verdict in last.items():
        if verdict != "withdraw":
            judges[label].add(author)
        if verdict in ("object", "send-back"):
            against[label].add(author)
    tablet.judged_targets = [
        [label, nodes[label], sorted(ids), sorted(against[label])] for label, ids in judges.items()
    ]
    tablet.save(update_fields=["judged_targets"])
    for label, covering in nodes.items():
        rows("Comment").filter(item__in=[f"{k}:{label}" for k in _LABELLED]).update(nodes=covering)
        rows("PinnedPassage").filter(target=label).update(nodes=covering)
    for amendment in amendments:
        amendment.passages = [[*row, []] for row in amendment.passages]
        amendment.save(update_fields=["passages"])


class Migration(migrations.Migration):
    dependencies = [("review", "0004_judged_targets"), ("tablet", "0004_judged_targets")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
