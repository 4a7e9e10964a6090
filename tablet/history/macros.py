"""Which texts a change of macros may affect. It only spares work, so in doubt it includes one."""

import re

from tablet.latex.macros import Macros

_WORD = re.compile(r"[A-Za-z]+|[^A-Za-z]")
# With these, a text can use a macro without holding its name.
_NAME_MAKERS = {"csname", "nameuse"}


def redefined(old: Macros, new: Macros) -> set[str]:
    """A word of the name of each macro that may now stand for something else."""
    bodies = {
        token: " ".join([*m.body, m.alias, *(t for p in m.parameters for t in p.default)])
        for token, m in new.table.items()
    }
    words: set[str] = set()
    found = {token for token, _ in old.table.items() ^ new.table.items()}
    while found:
        words |= _NAME_MAKERS | {_word_of(token) for token in found}
        found = {t for t, body in bodies.items() if _word_of(t) not in words and uses(body, words)}
    return words


def uses(text: str, words: set[str]) -> bool:
    return any(word in text for word in words) and not words.isdisjoint(_WORD.findall(text))


def _word_of(token: str) -> str:
    name = re.sub(r"^\\(?:(?:begin|end)\{)?", "", token)
    return max(_WORD.findall(name), key=len, default="\\")
