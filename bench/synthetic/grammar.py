"""Random text from templates, in which «name» stands for one of that rule's alternatives."""

from collections.abc import Iterable, Mapping
from functools import cache
from random import Random

# `str.format_map` fills the blanks, which is fast enough for millions of lines. Its own braces
# would make Lean and LaTeX templates unreadable.
_TO_FORMAT = str.maketrans({"{": "{{", "}": "}}", "«": "{", "»": "}"})


def weighted(weights: Mapping[str, int]) -> list[str]:
    return [text for text, weight in weights.items() for _ in range(weight)]


@cache
def _format_string(template: str) -> str:
    return template.translate(_TO_FORMAT)


class Grammar:
    def __init__(self, rng: Random, rules: Mapping[str, Iterable[str]]) -> None:
        """A rule lists its alternatives, or is one string whose words are the alternatives."""
        self._random = rng.random
        self._rules = {
            name: rule.split() if isinstance(rule, str) else list(rule)
            for name, rule in rules.items()
        }

    def define(self, name: str, alternatives: Iterable[str]) -> None:
        self._rules[name] = list(alternatives)

    def prepare(self, name: str, count: int) -> None:
        """Replace a rule by `count` of its results, so that each later use costs one choice."""
        self._rules[name] = [self[name] for _ in range(count)]

    def fill(self, template: str) -> str:
        return _format_string(template).format_map(self)

    def __getitem__(self, name: str) -> str:
        alternatives = self._rules[name]
        text = alternatives[int(self._random() * len(alternatives))]
        return _format_string(text).format_map(self) if "«" in text else text
