"""The proofs that `tactics` tries on a node, and the one Lean file that tries them all.

Lean's `first` does not survive a time-out or a deep recursion. So the attempts come in groups, each
in a copy of the theorem with its own allowance, and the one that closes the goal says its number.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from tablet.lean.commands import PREFIXES, PROOFS, statement_end
from tablet.lean.module import LeanModule
from tablet.lean.text import mentions

Proof = tuple[str, ...]
Read = Callable[[str], LeanModule | None]

_HEARTBEATS = 20_000
_NAMES = 16
_VARIABLES = 2
_INDUCTIVE = r"\s*(?:Nat|ℕ|List\b[^(),]*)\s*"
_BINDER = re.compile(rf"[({{]([^(){{}}:]+):{_INDUCTIVE}[)}}]")
_FOR_ALL = re.compile(
    rf":\s*∀\s*\(?((?:[^\W\d][\w']*\s*?)(?:\s[\w'\s]*)?)(?::{_INDUCTIVE})?\)?\s*,"
)
_FAULT = re.compile(r"^\S.*?:(\d+):\d+: (?:error|warning: declaration uses .sorry)", re.M)
_CLOSED = re.compile(r"(?:^|info: )closed by attempt (\d+)\.(\d+)$", re.M)


@dataclass(frozen=True)
class Trial:
    text: str
    groups: Sequence[Sequence[Proof]]
    lines: Sequence[range]
    # The node's file, before and after its proof.
    head: str
    tail: str

    def proved(self, output: str) -> tuple[Proof, str] | None:
        """The first proof that Lean's messages show to work, and the node's file with it."""
        spoilt = [int(line) for line in _FAULT.findall(output)]
        for group, place in sorted((int(g), int(p)) for g, p in _CLOSED.findall(output)):
            if group < len(self.groups) and not any(line in self.lines[group] for line in spoilt):
                proof = self.groups[group][place]
                return proof, self.head + "".join(f"  {line}\n" for line in proof) + self.tail
        return None


def trial_of(node: LeanModule, read: Read) -> Trial | None:
    """None unless the node is a theorem whose proof has its only holes."""
    principal, text, code = node.principal, node.text, node.code
    if principal is None or principal.keyword not in PROOFS or node.problems:
        return None
    end = statement_end(code, principal.start, principal.end)
    if end is None:
        return None
    body_end = principal.start + len(code[principal.start : principal.end].rstrip())
    if not node.has_hole or LeanModule(text[:end] + text[body_end:], "").has_hole:
        return None
    named = code.index(
        principal.name, principal.start + len(principal.modifiers + principal.keyword)
    )
    signature = slice(named + len(principal.name), end)

    # `open X in` belongs to the theorem, so each copy needs it. Its attributes stay out.
    start = principal.start
    for command in reversed(node.commands):
        is_prefix = command.keyword in PREFIXES and command.end == start
        if is_prefix and code[command.start : start].split()[-1] == "in":
            start = command.start
    scratch = text[: len(code[:start].rstrip())] + "\n"
    prefix = code[start : principal.start].strip()

    groups = list(_groups(code[signature], *_vocabulary(node, code[signature], read)))
    lines = []
    for number, group in enumerate(groups):
        first = scratch.count("\n") + 1
        scratch += f"{prefix}\nset_option maxHeartbeats {_HEARTBEATS} in\n"
        scratch += "set_option linter.all false in\nset_option linter.unusedSimpArgs false in\n"
        scratch += f"theorem attempt_{number}{text[signature]}:= by\n  first\n"
        for place, proof in enumerate(group):
            steps = (*proof, "done", f'trace "closed by attempt {number}.{place}"')
            scratch += "  | " + "\n    ".join(steps) + "\n"
        scratch += "  | sorry\n"
        lines.append(range(first, scratch.count("\n") + 1))
    rest = text[body_end:]
    # A remark on the line of the old proof is about that proof.
    tail = re.sub(r"\A[ \t]*(?:--.*)?\n?", "", rest)
    return Trial(
        scratch, groups, lines, f"{text[:end]}:= by\n-- BODY\n", tail if tail.strip() else ""
    )


def _vocabulary(node: LeanModule, signature: str, read: Read) -> tuple[list[str], list[str]]:
    """The definitions that the statement unfolds to, and the lemmas that the node imports."""
    definitions: list[str] = []
    seen = {node.node}
    names = list(mentions(signature))
    while names and len(definitions) < _NAMES:
        if (name := names.pop(0)) in seen:
            continue
        seen.add(name)
        module = read(name)
        if module and module.principal and module.principal.keyword in ("def", "abbrev"):
            definitions.append(name)
            names += mentions(module.code[module.principal.start : module.principal.end])
    imported = (read(name.removeprefix("Tablet.")) for name, _ in node.imports)
    lemmas = [m.node for m in imported if m and m.principal and m.principal.keyword in PROOFS]
    return definitions, lemmas[:_NAMES]


def _with(tactic: str, names: Sequence[str]) -> str:
    return f"{tactic} [{', '.join(names)}]" if names else tactic


def _groups(signature: str, definitions: list[str], lemmas: list[str]) -> Iterator[list[Proof]]:
    """Plainer proofs first."""
    both = definitions + lemmas
    facts = tuple(f"have := @{lemma}" for lemma in lemmas)

    def group(*proofs: str | Proof) -> list[Proof]:
        return list(dict.fromkeys((p,) if isinstance(p, str) else p for p in proofs))

    simp_all = _with("simp_all", definitions)
    yield group(
        "omega",
        "simp",
        _with("simp", definitions),
        *(f"apply {lemma} <;> assumption" for lemma in lemmas),
        ("intros", "omega"),
        simp_all,
        (simp_all, "omega"),
    )
    yield group("decide", "rfl")
    yield group("grind", _with("grind", definitions))
    if lemmas:
        yield group(_with("simp", lemmas), _with("grind", lemmas), _with("simp", both))
        yield group(_with("grind", both), (*facts, _with("grind", definitions)))
    for intro, name, others in _variables(signature):
        each = f"induction {name} <;> "
        proofs = [f"{each}{simp_all}", f"{each}{simp_all} <;> omega"]
        proofs += [each + _with("grind", definitions), each + _with("grind", both)]
        yield group(*((*intro, proof) for proof in proofs))
        if others:
            general = f"induction {name} generalizing {' '.join(others)} <;> "
            yield group((*intro, general + _with("grind", both)))


def _variables(signature: str) -> list[tuple[Proof, str, list[str]]]:
    """What induction may go by: the step that introduces it, its name, and its fellows."""
    depth, colon = 0, len(signature)
    for at, mark in enumerate(signature):
        depth += (mark in "([{⦃") - (mark in ")]}⦄")
        if mark == ":" and depth == 0:
            colon = at
            break
    names = [name for m in _BINDER.finditer(signature, 0, colon) for name in m[1].split()]
    intro: Proof = ()
    if not names and (bound := _FOR_ALL.match(signature, colon)):
        names = bound[1].split()
        intro = (f"intro {' '.join(names)}",)
    names = [name for name in dict.fromkeys(names) if name != "_"]
    return [(intro, name, [n for n in names if n != name]) for name in names[::-1][:_VARIABLES]]
