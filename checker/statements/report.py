"""What the kernel sees of some statements: their closures, hashes, prints and flags."""

from dataclasses import dataclass, field

from checker.names import Name

Span = tuple[int, int]
"""Offsets into a text, in code points."""


@dataclass(frozen=True)
class Flag:
    declaration: Name
    code: str
    message: str
    span: Span | None = None
    """In the printed statement. For a flag that is not confirmed, in the source that was read."""
    confirmed: bool = True
    """Lean found it, and not a reading of the text."""


@dataclass(frozen=True)
class Seen:
    """One of the tablet's own constants."""

    kind: str
    module: Name
    hash: str
    """Its meaning hash."""
    mentions: tuple[Name, ...]
    """What its meaning names itself, of the tablet and of the library."""
    auxiliary: bool = False
    """Lean made it, so that its name and its very presence mean nothing."""
    printed: str = ""
    """A theorem's statement, or all of a definition. Empty where another's print covers it."""


@dataclass(frozen=True)
class LibraryConstant:
    module: Name
    signature: str
    value: str = ""
    doc: str = ""


@dataclass(frozen=True)
class Statements:
    constants: dict[Name, Seen] = field(default_factory=dict)
    """The examined constants, and all of the tablet's that their meanings rest on."""
    axioms: dict[Name, tuple[Name, ...]] = field(default_factory=dict)
    """For each examined node, those that its proof rests on."""
    library: dict[Name, LibraryConstant] = field(default_factory=dict)
    flags: tuple[Flag, ...] = ()
    unfinished: tuple[Name, ...] = ()
    """Those in which the search for flags ran out of time."""
    failure: str = ""
    """Why nothing could be printed. The hashes hold all the same."""
    version: int = 1
