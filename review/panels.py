"""What the console shows of each item: its texts, and the decisions on it."""

import hashlib
from collections.abc import Collection
from typing import Any

from django.utils.safestring import mark_safe

from review import decisions
from review.comments import comment_html
from review.difference import changes
from review.items import AXIOM, NODE, declaring_modules
from review.standing import APPROVE, RATIFY, ItemStanding, Standing
from tablet import names
from tablet.reading import Reading


def sides(reading: Reading, module: str) -> dict[str, Any]:
    """The Lean is the very text that is pinned, so no comment in it can mislead."""
    meaning = reading.edition.meaning(module)
    files = (names.lean_file(module), names.tex_file(module))
    return {
        "card": reading.card(module),
        "statement": reading.node_statement(module),
        "lean": reading.lean(module, meaning) if meaning else "",
        "ambient": reading.outline.facts[module].ambient,
        "problems": [problem for problem in reading.outline.problems if problem.file in files],
    }


def panel(
    reading: Reading, standing: ItemStanding, person: int | None, own: Collection[str] = ()
) -> dict[str, Any]:
    """Changes to the subjects in `own` are unfolded. The others have an item of their own."""
    item = standing.item
    outdated = standing.outdated(person)
    changed = changes(decisions.judged_parts(outdated), item.parts) if outdated else []
    latest = set(standing.latest.values())
    notes = [
        {
            "judgement": judgement,
            "comment": mark_safe(comment_html(judgement.comment, reading.inline_latex)),
            "stale": judgement.pin != item.pin,
            "superseded": judgement not in latest,
        }
        for judgement in standing.history
    ]
    return {
        "item": item,
        "id": f"{item.kind}-{hashlib.sha256(item.key.encode()).hexdigest()[:10]}",
        "state": standing.state(person),
        "agreed": any(
            j.author_id == person and j.verdict in (APPROVE, RATIFY) for j in standing.current
        ),
        "notes": [note for note in notes if not note["superseded"]],
        "earlier": [note for note in notes if note["superseded"]],
        "outdated": outdated,
        "changes": [(change, change.subject in own or not change.after) for change in changed],
    }


def entry(reading: Reading, standing: ItemStanding, person: int | None) -> dict[str, Any]:
    """A definition or an axiom in the checklist."""
    item = standing.item
    modules = declaring_modules(reading.edition, item.name) if item.kind == AXIOM else [item.name]
    return {
        "panel": panel(reading, standing, person, modules),
        "is_node": item.kind == NODE,
        "sides": [sides(reading, module) for module in modules],
    }


def summary(reading: Reading, standing: Standing, person: int | None) -> dict[str, Any]:
    target = standing.checklist.target
    return {
        "target": target,
        "heading": reading.heading(target),
        "state": standing.state,
        "approved": standing.approved_by(person),
        "total": len(standing.items),
        "obstacle": standing.obstacle(person) if person else "",
    }
