"""Lean as text: what is code, what is a comment or a string, and which names it mentions."""

import re

_WORD = r"(?:«[^»\n]*»|[^\W\dλΠΣᶜᵀ][^\WλΠΣᶜᵀ]*(?:['!?][^\WλΠΣᶜᵀ]*)*)"
NAME = re.compile(rf"{_WORD}(?:\.{_WORD})*")

_WORDS = re.compile(_WORD)
_OPENER = re.compile(r"""--[^\n]*|/-|"|'\\?"'|«[^»\n]*»""")
_NESTING = re.compile(r"/-|-/")
_STRING_REST = re.compile(r'(?:[^"\\]|\\.)*+"', re.DOTALL)
_RAW_PREFIX = re.compile(r"(?<![\w'])r(#*)$")
_TOKEN = re.compile(rf"""(?s)"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)'|{NAME.pattern}|\d[\w.]*|\S""")

Span = tuple[int, int]


def comments_and_strings(text: str) -> tuple[list[Span], list[Span]]:
    """Where the comments are, and the strings' contents. An unclosed one runs to the end."""
    comments: list[Span] = []
    strings: list[Span] = []
    position = 0
    while match := _OPENER.search(text, position):
        start, position = match.span()
        if match[0].startswith("--"):
            comments.append((start, position))
        elif match[0] == "/-":
            position = _comment_end(text, position)
            comments.append((start, position))
        elif match[0] == '"':
            position = _string_end(text, start)
            # s!"{x}" holds code, so it stays visible.
            if text[start - 1 : start] != "!":
                strings.append((start + 1, position - 1))
    return comments, strings


def _comment_end(text: str, position: int) -> int:
    depth = 1
    # Lean takes the character after `/-` as part of the opening, as in `/--` and `/-!`.
    for match in _NESTING.finditer(text, position + 1):
        depth += 1 if match[0] == "/-" else -1
        if depth == 0:
            return match.end()
    return len(text)


def _string_end(text: str, quote: int) -> int:
    if raw := _RAW_PREFIX.search(text, max(0, quote - 16), quote):
        end = text.find('"' + raw[1], quote + 1)
        return len(text) + 1 if end < 0 else end + 1
    rest = _STRING_REST.match(text, quote + 1)
    return rest.end() if rest else len(text) + 1


def _spaces(text: str, keep_lines: bool) -> str:
    if keep_lines:
        return "\n".join(" " * len(line) for line in text.split("\n"))
    _, line_break, last_line = text.rpartition("\n")
    return line_break + " " * len(last_line)


def blank(text: str, spans: list[Span], keep_lines: bool = True) -> str:
    """The text with spaces in those spans. Columns stay as they were, and so may offsets."""
    pieces = []
    position = 0
    for start, end in sorted(spans):
        start = max(start, position)
        if end > start:
            pieces += [text[position:start], _spaces(text[start:end], keep_lines)]
            position = end
    return "".join([*pieces, text[position:]])


def parts(name: str) -> list[str]:
    return [part.strip("«»") for part in name.split(".")]


def mentions(code: str) -> tuple[str, ...]:
    """Every component of every name, in order of appearance: `G.IsFree` may mean either."""
    return tuple(word.strip("«»") for word in dict.fromkeys(_WORDS.findall(code)))


def without_spacing(code: str) -> str:
    """Comment-free Lean as its tokens, so that indenting or breaking a line is no change."""
    return " ".join(_TOKEN.findall(code))
