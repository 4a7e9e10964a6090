"""Words for a page to translate, written where there is no Django."""

from collections.abc import Callable
from typing import Self


class Phrase(str):
    """English text that keeps its pattern, which `scripts/translate` collects."""

    pattern: str
    values: dict[str, object]

    def __new__(cls, pattern: str, **values: object) -> Self:
        phrase = super().__new__(cls, pattern % values if values else pattern)
        phrase.pattern, phrase.values = pattern, values
        return phrase


def say(text: object, translate: Callable[[str], str]) -> str:
    """Anything but a phrase stays as it is, so a node that is named `Build` is not translated."""
    if not isinstance(text, Phrase):
        return str(text)
    values = {name: say(value, translate) for name, value in text.values.items()}
    return translate(text.pattern) % values if values else translate(text.pattern)
