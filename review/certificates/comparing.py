"""How a checkout differs from what a certificate says, as far as its text can show."""

from collections.abc import Iterator
from dataclasses import dataclass

from review import parts
from review.certificates import contents
from review.certificates.document import Certificate, Item, Kind, Ratification
from review.certificates.document import Target as Certified
from review.items import checklist
from tablet.edition import Edition
from tablet.targets import GUESSED, Target, group

_CHOSEN_IN_THE_SITE = "site"
_SUBJECTS = {
    "paper": "The paper's statement of {}",
    "passage": "A passage of the paper that is pinned to it",
    "coverage": "The list of nodes that cover it",
    "lean": "The Lean side of {}",
    "latex": "The LaTeX side of {}",
}


@dataclass(frozen=True)
class Difference:
    target: str
    kind: Kind
    name: str
    message: str
    ratified: str = ""
    found: str = ""


@dataclass(frozen=True)
class Files:
    changed: tuple[str, ...]
    """Edited, added or gone."""
    reflowed: tuple[str, ...]
    """Edited in their comments or spacing alone."""


def differences(certificate: Certificate, edition: Edition) -> list[Difference]:
    return [
        difference
        for target, ratification in certificate.ratified
        for difference in _of_target(certificate, target, ratification, edition)
    ]


def _of_target(
    certificate: Certificate, certified: Certified, ratification: Ratification, edition: Edition
) -> Iterator[Difference]:
    label, outline = certified.label, edition.outline
    # The ratified nodes are compared even where the tablet now names others.
    target = next(iter(group([(label, n) for n in certified.nodes], outline.nodes)), None)
    target = target or Target(label, ())
    covering = target
    is_our_choice = certificate.targets_from == _CHOSEN_IN_THE_SITE or (
        certificate.targets_from == outline.targets_source == GUESSED
    )
    if not is_our_choice:
        covering = next((t for t in outline.targets if t.label == label), Target(label, ()))

    modules = [item.name for item in ratification.items if item.kind == "lean"]
    present = parts.of_modules(edition, modules)
    now = {
        (item.kind, item.name): item
        for item in map(contents.item_of, (*parts.of_paper(edition, covering), *present))
    }
    claimed = checklist(edition, target).axioms
    for item in ratification.items:
        if item.kind == "axioms":
            yield from _of_axioms(label, item.text.splitlines(), claimed)
        elif item.kind == "passage":
            yield from _of_item(label, item, contents.item_of(parts.of_passage(edition, item.text)))
        else:
            yield from _of_item(label, item, now.pop((item.kind, item.name), None))
    for item in (item for item in now.values() if item.kind == "latex"):
        message = f"The LaTeX side of {item.name} is new."
        yield Difference(label, "latex", item.name, message, found=item.text)
    for name in contents.text_closure(edition, target):
        if name not in (*modules, *ratification.text_closure):
            message = f"{name} has entered its closure, and was not ratified."
            yield Difference(label, "lean", name, message, found=edition.meaning(name))


def _of_item(label: str, ratified: Item, found: Item | None) -> Iterator[Difference]:
    if found is None or found.digest != ratified.digest:
        text = found.text if found else ""
        subject = _SUBJECTS[ratified.kind].format(ratified.name)
        message = f"{subject} {'differs' if text else 'is missing'}."
        yield Difference(label, ratified.kind, ratified.name, message, ratified.text, text)


def _of_axioms(label: str, ratified: list[str], claimed: tuple[str, ...]) -> Iterator[Difference]:
    for name in sorted(set(ratified).symmetric_difference(claimed)):
        fate = "was ratified, and is no longer claimed" if name in ratified else "was not ratified"
        yield Difference(label, "axioms", name, f"The extra axiom {name} {fate}.")


def files(certificate: Certificate, edition: Edition) -> Files:
    then = {file.path: file for file in certificate.files}
    now = {
        f.path: f for f in contents.files_below(edition, contents.vouched_for(certificate.targets))
    }
    differing = sorted(path for path in {*then, *now} if then.get(path) != now.get(path))
    reflowed = [p for p in differing if p in then and p in now and then[p].tokens == now[p].tokens]
    return Files(tuple(path for path in differing if path not in reflowed), tuple(reflowed))
