"""A plan in words, the same in the terminal and in the site."""

from collections.abc import Sequence
from dataclasses import dataclass

from supervisor.revision.planning import Fate, Plan
from tablet.paper.changes import Cause, Change

_NAMED = 8


@dataclass(frozen=True)
class Row:
    """A result of either paper, or a target that is in neither."""

    name: str
    change: Change | None
    fate: Fate | None
    key: str
    """What would make it a target. Empty if it is one, is gone, or is a definition."""
    causes: tuple[Cause, ...]

    @property
    def status(self) -> str:
        return self.change.change if self.change else "unknown"

    @property
    def is_news(self) -> bool:
        return self.status != "same" or self.fate is not None


def rows(plan: Plan) -> list[Row]:
    found = []
    for place, change in enumerate(plan.changes):
        fate = next((f for f in plan.fates if f.change and f.change.result is change.result), None)
        is_offered = not (fate or change.change == "removed" or "defin" in change.result.kind)
        key = plan.keys[place] if is_offered else ""
        causes = fate.causes if fate and fate.action != "added" else change.through
        found.append(Row(change.result.name, change, fate, key, causes))
    return found + [Row(f.label, None, f, "", ()) for f in plan.fates if f.change is None]


def named(cause: Cause) -> str:
    """Within a sentence."""
    return cause.name.lower() if cause.name.startswith("A ") else cause.name


def consequence(plan: Plan, row: Row) -> str:
    if row.fate:
        return _of_target(row.fate)
    if row.change is None or row.status == "same":
        return ""
    cause = row.change.as_cause
    if above := [f.change.result.name for f in plan.fates if f.change and cause in f.causes]:
        return f"It reopens {_listed(above)}."
    return "It is no target, and no target's statement rests on it."


def _listed(names: Sequence[str]) -> str:
    shown = [*names[:_NAMED], *[f"{len(names) - _NAMED} more"] * (len(names) > _NAMED)]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _of_target(fate: Fate) -> str:
    if fate.action == "removed":
        return "It stops being a target. Its proved nodes stay in the tablet."
    if fate.action == "added":
        return "It becomes a target, to be stated, ratified and proved."
    is_renamed = fate.label != fate.old_label
    sentences = [f"The target {fate.old_label} is now {fate.label}."] * is_renamed
    if fate.action == "restated":
        sentences.append("It will be restated, ratified again and proved.")
        sentences += [f"That reopens {_listed(fate.reopened)}."] if fate.reopened else []
        return " ".join(sentences)
    if fate.asked:
        sentences += ["It keeps its nodes, and a person will be asked to ratify it.", fate.asked]
    else:
        sentences.append("It keeps its nodes and its ratification.")
    if fate.reopened:
        sentences.append(f"Its proof uses {_listed(fate.reopened)}, so it may have to be mended.")
    return " ".join(sentences)


def _counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'s' * (count != 1)}"


def summary(plan: Plan, needs_agents: bool) -> str:
    stated, kept = len(plan.having("restated", "added")), plan.having("kept")
    asked = stated + sum(bool(fate.asked) for fate in kept)
    sentence = f"This reopens {_counted(len(plan.having('restated')), 'target')}"
    for verb, action in (("adds", "added"), ("removes", "removed")):
        sentence += f", {verb} {count}" if (count := len(plan.having(action))) else ""
    sentence += f" and keeps {len(kept) or 'none'}. It asks for {_counted(asked, 'ratification')}"
    work = "" if stated else " Agents will finish what is unproved or unjudged."
    rest = f".{work}" if needs_agents else ", and calls no agent."
    return f"{sentence}{rest} Every target is checked again at the end."


def warnings(plan: Plan) -> list[str]:
    found = [
        f"The new manuscript came without {name}, so the tablet's own copy is used."
        for name in plan.borrowed
    ]
    if plan.is_same:
        found.append(
            "This is the tablet's own manuscript. If you have edited it there, put the old text "
            "back, and give the new one from another place."
        )
    for problem in plan.new.problems[:_NAMED]:
        place = problem.file.removeprefix("paper/revision/").removeprefix("new/")
        found.append(f"{place}:{problem.line}: {problem.message}")
    return found
