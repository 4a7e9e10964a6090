"""Lean as text: what is code, what is a comment or a string, and which names it mentions."""

import re
from bisect import bisect
from itertools import pairwise

_WORD = r"(?:«[^«»\n]*»|[^\W\dλΠΣᶜᵀ][^\WλΠΣᶜᵀ]*(?:['!?][^\WλΠΣᶜᵀ]*)*)"
NAME = re.compile(rf"{_WORD}(?:\.{_WORD})*")

_WORDS = re.compile(_WORD)
_OPENER = re.compile(r"""--[^\n]*|/-|"|'(?<![\w']')(?:[^'\\\n]|\\.)'|«[^«»\n]*»""")
_OPENER_OR_BRACE = re.compile(_OPENER.pattern + "|[{}]")
_INTERPOLATED_TEXT = re.compile(r'(?:[^"\\{]|\\.?)*+', re.DOTALL)
_NESTING = re.compile(r"/-|-/")
_STRING_REST = re.compile(r'(?:[^"\\]|\\.)*+"', re.DOTALL)
_RAW_PREFIX = re.compile(r"(?<![\w'])r(#*)$")
_TOKEN = re.compile(rf"""(?s)"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)'|{NAME.pattern}|\d[\w.]*|\S""")

Span = tuple[int, int]


def comments_and_strings(text: str) -> tuple[list[Span], list[Span]]:
    """Where the comments are, and the strings' contents. An unclosed one runs to the end."""
    comments: list[Span] = []
    strings: list[Span] = []
    # For each `{` of an interpolated string that we are in, the plain braces open inside it.
    holes: list[int] = []
    position = 0
    while match := (_OPENER_OR_BRACE if holes else _OPENER).search(text, position):
        token, (start, position) = match[0], match.span()
        interpolates = token == '"' and text.endswith(("s!", "m!", "f!"), 0, start)
        if token.startswith("--"):
            comments.append((start, position))
        elif token == "/-":
            position = _comment_end(text, position)
            comments.append((start, position))
        elif interpolates or (token == "}" and not holes[-1]):
            if token == "}":
                holes.pop()
            end = found.end() if (found := _INTERPOLATED_TEXT.match(text, position)) else position
            strings.append((position, end))
            holes += [0] if text.startswith("{", end) else []
            position = end + 1
        elif token in "{}":
            holes[-1] += 1 if token == "{" else -1
        elif token[0] in "\"'":
            position = _string_end(text, start) if token == '"' else position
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
    """Each part of each name in order of appearance, since `G.IsFree` may mean either, and then
    each two parts that stand together."""
    words = [word.strip("«»") for word in dict.fromkeys(_WORDS.findall(code))]
    dotted = (name for name in dict.fromkeys(NAME.findall(code)) if "." in name)
    return (*words, *dict.fromkeys(".".join(p) for name in dotted for p in pairwise(parts(name))))


def without_spacing(code: str) -> str:
    """Comment-free Lean as its tokens, so that indenting or breaking a line is no change."""
    tokens = _TOKEN.findall(code)
    # Indentation says which loop a statement is in, and which `match` an alternative is of.
    if "do" in tokens or tokens.count("match") > 1:
        indents = [len(line) - len(line.lstrip()) for line in code.split("\n")]
        levels = sorted(set(indents))
        lines = zip(indents, code.split("\n"), strict=True)
        layout = (f"{bisect(levels, indent)}:{_TOKEN.findall(line)[:1]}" for indent, line in lines)
        tokens += ["\n", *layout]
    return " ".join(tokens)
