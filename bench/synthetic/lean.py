"""The Lean side of synthetic nodes. It has the look of Lean with Mathlib, and does not build."""

from collections.abc import Iterator
from random import Random

from bench.synthetic.grammar import Grammar, weighted
from bench.synthetic.plan import Node, apportion
from bench.synthetic.tactics import Proofs
from bench.synthetic.vocabulary import LEAN_WORDS

LINES_PER_NODE = 530_000 / 1500

_LONG_STATEMENT_LINES = 490
_SHORTEST_PROOF_LINES = 2
_RULES = LEAN_WORDS | {
    "binders": [
        "(«x» «x» : ℕ)",
        "(«x» : «type») («x» : ℝ)",
        "{V : Type u} [Fintype V] («x» : «type»)",
    ],
    "premise": [
        "(«hypothesis» : «proposition»)",
        "(«hypothesis» : «proposition») («hypothesis» : 0 < «x»)",
        "(«x» : «type») («hypothesis» : «proposition»)",
    ],
    "clause": [*["«proposition» ∧"] * 3, "∀ «x» : «type», «proposition» →", "let «x» := «term»"],
    "setting": weighted(
        {
            "": 12,
            "open Finset\n\n": 2,
            "open Classical\nopen scoped BigOperators\n\n": 2,
            "set_option maxHeartbeats 800000\n\n": 1,
            "noncomputable section\n\n": 1,
            "/-! «remark»\n\n«remark» -/\n\n": 1,
        }
    ),
    "doc": ["", "", "", "/-- «remark» -/\n", "/-- «remark»\n«remark» -/\n"],
}


def lean_sides(nodes: list[Node], rng: Random) -> Iterator[str]:
    """The text of each node's file. The proofs take up the lines that the rest leaves."""
    grammar = Grammar(rng, _RULES)
    for name in ("term", "proposition", "hypothesis"):
        grammar.prepare(name, 10 * len(nodes))
    proofs = Proofs(grammar, rng)
    heads = [_head(node, grammar, rng) for node in nodes]
    spare = round(len(nodes) * LINES_PER_NODE) - sum(head.count("\n") for head in heads)
    spare -= _SHORTEST_PROOF_LINES * sum(not node.is_definition for node in nodes)
    shares = apportion(spare, [node.weight for node in nodes])
    for node, head, share in zip(nodes, heads, shares, strict=True):
        if node.is_definition:
            yield head
        else:
            yield head + proofs.write(node, _SHORTEST_PROOF_LINES + share)


def _head(node: Node, grammar: Grammar, rng: Random) -> str:
    """A definition's whole file, or a theorem's up to its proof."""
    imports = sorted(other.name for other in node.imports) or ["Preamble"]
    write = _definition if node.is_definition else _statement
    declaration = grammar["doc"] + write(node, grammar, rng)
    text = "".join(f"import Tablet.{name}\n" for name in imports) + "\n" + grammar["setting"]
    if "Type u" in declaration:
        text += "universe u\n\n"
    if not node.is_definition and rng.random() < 0.03:
        text += f"theorem {node.name}.aux "
        text += grammar.fill("«binders» :\n    «proposition» := by\n  simp [«library»]\n\n")
    return f"{text}-- [TABLET NODE: {node.name}]\n{declaration}"


def _uses(node: Node, grammar: Grammar) -> list[str]:
    return [other.name + grammar.fill(" «x» («term»)") for other in node.mentions]


def _definition(node: Node, grammar: Grammar, rng: Random) -> str:
    parts = _uses(node, grammar)
    extra = 1 + int(rng.lognormvariate(0.3, 1))
    signature = f"{node.name} {grammar['binders']}"
    form = rng.random()
    if form < 0.12:
        parts += [grammar["proposition"] for _ in range(extra)]
        fields = "".join(
            f"  {grammar['topic']}_{number} : {part}\n" for number, part in enumerate(parts, 1)
        )
        return f"structure {signature} where\n-- BODY\n  carrier : Finset ℕ\n{fields}"
    if form < 0.55:
        parts += [f"({grammar['proposition']})" for _ in range(extra)]
        return f"def {signature} : Prop :=\n-- BODY\n  " + " ∧\n    ".join(parts) + "\n"
    parts += [grammar["term"] for _ in range(extra)]
    keyword = "abbrev" if form < 0.6 else "noncomputable def"
    text = f"{keyword} {signature} : ℝ :=\n-- BODY\n  " + " +\n    ".join(parts) + "\n"
    if form > 0.95:
        text += f"\ntheorem {node.name}.nonneg (n : ℕ) : 0 ≤ {node.name} n n := by\n  positivity\n"
    return text


def _statement(node: Node, grammar: Grammar, rng: Random) -> str:
    if node.is_instance:
        carrier = grammar.fill("{«x» : ℕ // «proposition»}")
        return (
            f"instance {node.name} {grammar['binders']} :\n    Nonempty {carrier} := by\n-- BODY\n"
        )
    length = _LONG_STATEMENT_LINES if node.has_long_statement else int(rng.lognormvariate(1.5, 0.8))
    premises = min(12, rng.randint(0, length))
    lines = [f"{rng.choice(('theorem',) * 5 + ('lemma',))} {node.name} {grammar['binders']}"]
    lines += [grammar["premise"] for _ in range(premises)]
    lines[-1] += " :"
    lines += [grammar["clause"] for _ in range(length - premises)]
    lines += [f"{use} ∧" for use in _uses(node, grammar)]
    lines.append(grammar["proposition"])
    return "\n    ".join(lines) + " := by\n-- BODY\n"
