"""Tactic proofs of an exact length.

Expanding the grammar for each of millions of lines is slow. So a stock of passages is made once,
with `%(name)s` where a hypothesis, term or citation goes, and each proof fills those in.
"""

from random import Random

from bench.synthetic.grammar import Grammar, weighted
from bench.synthetic.plan import Node
from bench.synthetic.vocabulary import LEAN_WORDS

_LONGEST_PASSAGE = 60
_PASSAGES_OF_EACH_LENGTH = 12
_BLANKS = {
    kind: [f"{kind}{number}" for number in range(count)]
    for kind, count in {"h": 8, "p": 6, "term": 10, "cited": 3}.items()
}
_RULES = {
    **LEAN_WORDS,
    **{kind: [f"%({blank})s" for blank in blanks] for kind, blanks in _BLANKS.items()},
    "lemma": ["«library»", "«library»", "«h»", "«h»", "«cited»"],
    "tactic": weighted(
        {
            "exact «lemma» «h» «h»": 24,
            "exact «lemma» («library» «h» «h») (by positivity)": 8,
            "have «h» : «p» := «lemma» «h»": 22,
            "have «h» := «cited» «x» «x» «h» «h»": 8,
            "rw [«lemma», ← «lemma»]": 14,
            "rw [«lemma»] at «h»": 8,
            "let «x» : «type» := «term»": 14,
            "intro «x» «h»": 16,
            "simpa [«x», «library»] using «h»": 12,
            "simp only [«library», «library», «lemma»]": 9,
            "dsimp [«x»]": 9,
            "refine ⟨«x», «h», ?_⟩": 7,
            "obtain ⟨«x», «h», «h»⟩ := «cited» «x» «h»": 8,
            "change «p»": 4,
            "nlinarith [«h», «h», sq_nonneg («term»)]": 5,
            "ring": 4,
            "omega": 4,
            "positivity": 4,
            "linarith -- «remark»": 1,
        }
    ),
    "step": weighted(
        {
            "«tactic»": 330,
            "have «h» :\n    «p» :=\n  «lemma» «h» «h»": 30,
            "calc\n  «term» ≤ «term» := by\n    «tactic»\n  _ = «term» := by ring\n"
            "  _ ≤ «term» := «lemma» «h»": 22,
            "by_cases «h» : «p»\n· «tactic»\n  «tactic»\n· «tactic»": 16,
            "-- «remark»\n«tactic»": 8,
            "/- «remark»\n   /- «remark» -/ -/\n«tactic»": 1,
            'trace "«topic»: -- is no comment and \\"sorry\\" no gap"': 1,
        }
    ),
    "opening": [
        "have «h» : «p» := by",
        "have «h» : «p» := by",
        "have «h» :\n    «p» →\n      «p» := by",
    ],
}


class Proofs:
    def __init__(self, words: Grammar, rng: Random) -> None:
        self._words = words
        self._rng = rng
        grammar = Grammar(rng, _RULES)
        self._passages = {
            length: [_passage(length, grammar, rng) for _ in range(_PASSAGES_OF_EACH_LENGTH)]
            for length in range(1, _LONGEST_PASSAGE + 1)
        }

    def write(self, node: Node, length: int) -> str:
        """Exactly `length` lines, which use each import if there is room."""
        words, rng = self._words, self._rng
        imports = [other.name for other in node.imports]
        # Hypotheses and terms recur within a proof.
        choices = {
            "h": [words["hypothesis"] for _ in range(6 + length // 32)],
            "p": [words["proposition"] for _ in range(4 + length // 12)],
            "term": [words["term"] for _ in range(6 + length // 12)],
            "cited": imports or [words["library"]],
        }
        parts = [
            f"  have {rng.choice(choices['h'])} := {name} {words['x']}\n"
            for name in imports[: length - 1]
        ]
        left = length - 1 - len(parts)
        while left:
            size = min(left, rng.randint(1, _LONGEST_PASSAGE))
            filling: dict[str, str] = {}
            for kind, blanks in _BLANKS.items():
                filling.update(zip(blanks, rng.choices(choices[kind], k=len(blanks)), strict=True))
            parts.append(rng.choice(self._passages[size]) % filling)
            left -= size
        rng.shuffle(parts)
        return "".join(parts) + ("  sorry\n" if node.is_open else f"  exact {choices['h'][0]}\n")


def _passage(length: int, grammar: Grammar, rng: Random) -> str:
    steps = []
    depth = 1
    while length:
        chance = rng.random()
        # Near the end, only a single line is sure to fit.
        if length < 6:
            step, rise = grammar["tactic"], 0
        elif chance < 0.36 - 0.025 * depth:
            step, rise = grammar["opening"], 1
        else:
            step, rise = grammar["step"], -1 if depth > 1 and chance > 0.75 else 0
        indent = "  " * depth
        steps.append(indent + step.replace("\n", "\n" + indent) + "\n")
        if rise < 0 and chance > 0.95 and "\n" not in step:
            steps[-1] += "\n"
        length -= steps[-1].count("\n")
        depth += rise
    return "".join(steps)
