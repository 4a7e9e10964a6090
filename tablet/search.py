"""Finding nodes by name and by either side's text, and passages of the paper."""

import re
import unicodedata
from dataclasses import dataclass

from tablet import names
from tablet.problems import line_at
from tablet.reading import Card, Reading

LONGEST_QUERY = 200
_MOST_WORDS = 8
_CONTEXT = 60


@dataclass(frozen=True)
class Hit:
    url: str
    where: str
    card: Card | None = None
    excerpt: tuple[str, str, str] | None = None
    """The text before the match, the match, and the text after it."""


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    total: int


def _words(query: str) -> list[str]:
    return query.replace("\0", " ").split()[:_MOST_WORDS]


def search_nodes(reading: Reading, query: str, most: int, in_source: bool = False) -> Found:
    """Nodes whose name and title, or one of whose sides, holds every word. Names come first.

    Unless `in_source`, the authors' notes are neither searched nor shown.
    """

    def text_of(file: str) -> str:
        if in_source or not names.is_latex(file):
            return edition.files[file]
        return edition.derived(("printed", file), lambda: reading.printed(edition.files[file]))

    def title(name: str) -> str:
        return facts[name].title if in_source else reading.printed(facts[name].title)

    edition = reading.edition
    words = _words(query)
    if not words:
        return Found([], 0)
    folded = [word.casefold() for word in words]
    facts = reading.outline.facts
    named = sorted(
        (n for n in reading.outline.nodes if _holds(f"{n} {title(n)}", folded)),
        key=lambda name: (not name.casefold().startswith("".join(folded)), len(name)),
    )
    blobs = reading.tablet.blobs.all()
    for word in words:
        blobs = blobs.filter(text__icontains=word)
    digests = set(blobs.values_list("digest", flat=True))
    manifest = reading.edition.snapshot.manifest
    files: dict[str, str] = dict.fromkeys(named, "")
    for side in (names.tex_file, names.lean_file):
        for name in reading.outline.nodes:
            if manifest.get(file := side(name)) not in digests:
                continue
            if in_source or not names.is_latex(file) or _holds(text_of(file), folded):
                files.setdefault(name, file)
    hits = [
        _node_hit(reading, name, file, file and text_of(file), words)
        for name, file in list(files.items())[:most]
    ]
    return Found(hits, len(files))


def _node_hit(reading: Reading, name: str, file: str, text: str, words: list[str]) -> Hit:
    card = reading.card(name)
    if not file:
        return Hit(card.url, card.kind, card)
    match = _best_match(text, words)
    at = match.start() if match else 0
    if file.endswith(".tex"):
        in_proof = 0 <= text.find(r"\begin{proof}") < at
        url, side = card.url + ("?proof=open" if in_proof else ""), "LaTeX"
    else:
        in_proof = card.kind != "definition" and 0 <= text.find("-- BODY") < at
        url, side = f"{card.url}{'?proof=open' if in_proof else ''}#L{line_at(text, at)}", "Lean"
    return Hit(url, f"{side} proof" if in_proof else side, card, _excerpt(text, match))


def search_paper(reading: Reading, query: str, most: int) -> Found:
    words = _words(query)
    words = [_unaccented(word) for word in words]
    folded = [word.casefold() for word in words]
    texts = reading.edition.derived(
        "texts", lambda: [_unaccented(p.text) for p in reading.passages]
    )
    both = zip(reading.passages, texts, strict=True)
    passages = [(passage, text) for passage, text in both if words and _holds(text, folded)]
    hits = [
        Hit(
            f"{reading.url}paper/#{p.anchor}",
            "paper",
            None,
            _excerpt(p.text, _best_match(text, words)),
        )
        for p, text in passages[:most]
    ]
    return Found(hits, len(passages))


def _unaccented(text: str) -> str:
    """Of the same length, so that a match in it is one in the text."""
    return re.sub("[À-ɏ]", lambda letter: unicodedata.normalize("NFD", letter[0])[0], text)


def _holds(text: str, folded_words: list[str]) -> bool:
    folded = text.casefold()
    return all(word in folded for word in folded_words)


def _best_match(text: str, words: list[str]) -> re.Match[str] | None:
    """The whole phrase, else its longest word, and outside the imports if it stands there too."""
    after_imports = text.find("\n", text.rfind("import Tablet.")) if "import Tablet." in text else 0
    for pattern in (r"\s+".join(map(re.escape, words)), re.escape(max(words, key=len))):
        compiled = re.compile(pattern, re.IGNORECASE)
        if match := compiled.search(text, after_imports) or compiled.search(text):
            return match
    return None


def _excerpt(text: str, match: re.Match[str] | None) -> tuple[str, str, str]:
    start, end = match.span() if match else (0, 0)
    before, after = text[max(0, start - _CONTEXT // 2) : start], text[end : end + _CONTEXT * 2]
    return ("…" if start > len(before) else "") + before, text[start:end], after + "…"
