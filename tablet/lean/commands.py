"""Cutting a Lean file into its top-level commands, without Lean.

The keywords are reserved words, so one starts a command wherever it stands. Indenting an instance
into the proof above it does not hide it.
"""

import re
from dataclasses import dataclass

from tablet.lean.text import NAME, parts

PROOFS = frozenset({"theorem", "lemma", "example"})
DEFINITIONS = frozenset({"def", "abbrev", "structure", "class", "inductive", "irreducible_def"})
DECLARATIONS = PROOFS | DEFINITIONS | {"instance", "axiom", "opaque", "alias"}
# These change what an importer's text means, with no name of theirs standing in it.
AMBIENT = frozenset(
    {"instance", "notation", "notation3", "infix", "infixl", "infixr", "prefix", "postfix"}
    | {"macro", "macro_rules", "syntax", "elab", "elab_rules", "attribute", "export", "unif_hint"}
    | {"initialize", "run_cmd", "run_meta", "run_elab", "#eval"}
)
_SCOPES = frozenset({"namespace", "section", "end", "variable", "include", "omit", "universe"})

# These are tactics too, so they count only in the first column.
_AT_THE_MARGIN = frozenset({"open", "set_option"})


def _whole_words(words: frozenset[str]) -> re.Pattern[str]:
    """Testing three letters by their classes first is 2.3 times as fast as a plain alternation."""
    start = "".join(f"[{''.join(sorted({word[at] for word in words}))}]" for at in range(3))
    rest = "|".join(f"(?<={word[:3]}){word[3:]}" for word in sorted(words))
    return re.compile(rf"{start}(?<![\w'.`«]...)(?:{rest})(?![\w'!?.])")


_KEYWORD = _whole_words(DECLARATIONS | AMBIENT | _SCOPES | _AT_THE_MARGIN)
_MODIFIERS = re.compile(
    r"(?:(?:@\[[^\]]*\]|\b(?:private|protected|public|noncomputable|unsafe|partial|nonrec|local"
    r"|scoped|meta|deriving)\b)\s*)*\Z"
)
_MODIFIERS_REACH = 200
_DECLARED_NAME = re.compile(rf"\s*(?:\(priority\s*:=[^)]*\)\s*)?({NAME.pattern})")
_STATEMENT_TOKEN = re.compile(r":=|[(\[{⟨⦃)\]}⟩⦄]|(?<![\w'.])(?:let|have)(?:I|_\w+)?(?![\w'])")


@dataclass(frozen=True)
class Command:
    keyword: str
    name: str
    """Empty where it declares nothing by name."""
    modifiers: str
    start: int
    end: int

    @property
    def short_name(self) -> str:
        return parts(self.name)[-1]

    @property
    def is_ambient(self) -> bool:
        if re.search(r"@\[[^\]]*(instance|macro|elab|unification_hint)", self.modifiers):
            return True
        return self.keyword in AMBIENT and "local" not in self.modifiers.split()


def split_commands(code: str) -> list[Command]:
    """`code` has its comments and strings blanked."""
    heads: list[tuple[str, str, str, int]] = []
    floor = 0
    for match in _KEYWORD.finditer(code):
        keyword, at = match[0], match.start()
        if keyword in _AT_THE_MARGIN and at and code[at - 1] != "\n":
            continue
        before = code[max(floor, at - _MODIFIERS_REACH) : at]
        names_an_attribute = keyword in AMBIENT and before.rfind("[") > before.rfind("]")
        if names_an_attribute or (heads and heads[-1][0] == "class" and not before.strip()):
            continue
        modifiers = found[0] if (found := _MODIFIERS.search(before)) else ""
        named = _DECLARED_NAME.match(code, match.end()) if keyword in DECLARATIONS else None
        if named and keyword == "class" and named[1] in DEFINITIONS:
            named = _DECLARED_NAME.match(code, named.end())
        name = named[1] if named and keyword != "example" else ""
        heads.append((keyword, name, modifiers, at - len(modifiers)))
        floor = match.end()
    ends = [head[3] for head in heads[1:]] + [len(code)]
    return [Command(*head, end) for head, end in zip(heads, ends, strict=False)]


def statement_end(code: str, start: int, end: int) -> int | None:
    """The offset of the first `:=` that no bracket, `let` or `have` accounts for."""
    depth = binders = 0
    for match in _STATEMENT_TOKEN.finditer(code, start, end):
        token = match[0]
        if token in "([{⟨⦃":
            depth += 1
        elif token in ")]}⟩⦄":
            depth -= 1
        elif depth == 0:
            binders += -1 if token == ":=" else 1
            if binders < 0:
                return match.start()
    return None
