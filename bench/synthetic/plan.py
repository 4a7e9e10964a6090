"""The nodes of a synthetic tablet and their imports.

Nodes come in chapters, and a node imports only earlier ones. Most imports stay inside a chapter.
The rest go to the chapters that it builds on, or to the first chapter, whose nodes become hubs.
The targets come last, and every other node lies below one of them.
"""

from dataclasses import dataclass, field
from itertools import accumulate
from random import Random

from bench.synthetic.grammar import Grammar, weighted

MIN_NODES = 30
EDGES_PER_NODE = 7000 / 1500
DEFINITION_SHARE = 390 / 1500

_CHAPTER_NODES = 50
_CLOSURE_SIZES = (2, 4, 7, 12, 18, 26, 36, 48)
_PROOF_KINDS = weighted({"helper": 40, "lemma": 7, "corollary": 2, "theorem": 1})
_NAMES = {
    "adjective": """Sparse Dense Local Uniform Weighted Dyadic Regular Balanced Maximal Bounded
        Random Signed Nested Reduced Shifted Compact Minimal Coarse Stable Finite""",
    "noun": """Cover Kernel Lattice Matching Measure Partition Walk Cycle Flow Tiling Orbit Chain
        Spectrum Fibre Cut Net Energy Entropy Degree Window Cluster Frame Basis Layer""",
    "claim": """Bound Estimate Exists Monotone Nonempty Identity Transfer Step Reduction Unique
        Positive Expansion Invariance Comparison Count Decay LowerBound UpperBound""",
    "object": ["«adjective»«noun»", "«adjective»«noun»«noun»", "«adjective»«adjective»«noun»"],
    "definition": ["«object»", "«object»«noun»", "Is«object»", "«object»Of«noun»"],
    "result": ["«object»«claim»", "«object»«noun»«claim»", "«object»«claim»For«object»"],
}


@dataclass(eq=False)
class Node:
    name: str
    kind: str
    imports: list["Node"] = field(default_factory=list, repr=False)
    # The imported definitions that the statement names. A definition names all that it imports.
    mentions: list["Node"] = field(default_factory=list, repr=False)
    # The share of the tablet's proof text that falls to this node.
    weight: float = 0.0
    target_label: str | None = None
    is_instance: bool = False
    is_open: bool = False
    is_sketch: bool = False
    has_long_statement: bool = False

    @property
    def is_definition(self) -> bool:
        return self.kind == "definition"

    def add_import(self, other: "Node") -> bool:
        """Import `other`, and say whether that made a new edge."""
        if other in self.imports:
            return False
        self.imports.append(other)
        return True


def plan(count: int, rng: Random) -> list[Node]:
    """`count` nodes, each after all that it imports."""
    nodes, chapters = _lay_out(count, rng)
    targets = nodes[-len(_CLOSURE_SIZES) :]
    bases = _connect(chapters, targets, rng)
    nearby = _Nearby(chapters, bases, targets, rng)
    definitions = [node for node in nodes if node.is_definition]
    proofs = [node for node in nodes if not node.is_definition]
    for node in definitions:
        for _ in range(rng.choice((0, 1, 1, 2, 2, 3))):
            if other := nearby.pick(node, definition=True):
                node.add_import(other)
        node.mentions = list(node.imports)
    _state_targets(targets, definitions, rng)
    for node in proofs:
        node.weight = rng.lognormvariate(0, 1.15)
        if node.target_label is None:
            if other := nearby.pick(node, definition=True):
                node.add_import(other)
            imported = [other for other in node.imports if other.is_definition]
            node.mentions = imported[-rng.randint(1, 4) :]
    # Long proofs cite more than short ones.
    odds = list(accumulate(node.weight**0.7 for node in proofs))
    missing = round(count * EDGES_PER_NODE) - sum(len(node.imports) for node in nodes)
    while missing > 0:
        [node] = rng.choices(proofs, cum_weights=odds)
        if other := nearby.pick(node, definition=rng.random() < 0.3):
            missing -= node.add_import(other)
    _mark_rare_cases([node for node in proofs if node.target_label is None], count, rng)
    return nodes


def _lay_out(count: int, rng: Random) -> tuple[list[Node], list[list[Node]]]:
    names = Grammar(rng, _NAMES)
    taken: set[str] = set()

    def new_node(kind: str) -> Node:
        while (name := names["definition" if kind == "definition" else "result"]) in taken:
            pass
        taken.add(name)
        return Node(name, kind)

    body = count - len(_CLOSURE_SIZES)
    parts = max(1, body // _CHAPTER_NODES)
    chapters = []
    for size, defined in zip(
        apportion(body, [1] * parts),
        apportion(round(count * DEFINITION_SHARE), [1] * parts),
        strict=True,
    ):
        # A chapter opens with a definition, has the others early, and ends in a lemma.
        places = {0, *rng.sample(range(1, size * 2 // 3), defined - 1)}
        kinds = ["definition" if i in places else rng.choice(_PROOF_KINDS) for i in range(size - 1)]
        chapters.append([new_node(kind) for kind in [*kinds, "lemma"]])
    targets = [new_node("theorem") for _ in _CLOSURE_SIZES]
    for number, target in enumerate(targets, 1):
        target.target_label = f"thm:main-{number}"
    return [node for chapter in [*chapters, targets] for node in chapter], chapters


def _connect(chapters: list[list[Node]], targets: list[Node], rng: Random) -> list[list[int]]:
    """Give each node a user, and return the earlier chapters that each chapter builds on."""
    bases: list[list[int]] = [[] for _ in chapters]
    for number, chapter in enumerate(chapters):
        for place, node in enumerate(chapter[:-1]):
            later = chapter[place + 1 :]
            users = [other for other in later if node.is_definition or not other.is_definition]
            rng.choice(users[:10]).add_import(node)
        remaining = len(chapters) - 1 - number
        if remaining < len(targets) // 2:
            targets[-1 - remaining].add_import(chapter[-1])
        else:
            above = number + _short_distance(remaining, rng)
            bases[above].append(number)
            users = [other for other in chapters[above] if not other.is_definition]
            rng.choice(users).add_import(chapter[-1])
    for target in targets:
        target.add_import(rng.choice(chapters)[-1])
    return bases


class _Nearby:
    """Picks an earlier node for a node to import."""

    def __init__(
        self, chapters: list[list[Node]], bases: list[list[int]], targets: list[Node], rng: Random
    ) -> None:
        self._chapters = chapters
        self._bases = bases
        self._rng = rng
        self._places = {
            node: (number, place)
            for number, chapter in enumerate(chapters)
            for place, node in enumerate(chapter)
        }
        self._places |= dict.fromkeys(targets, (len(chapters) - 1, len(chapters[-1])))

    def pick(self, node: Node, *, definition: bool) -> Node | None:
        number, place = self._places[node]
        earlier = self._chapters[number][:place]
        likeliest_first = earlier[::-1]
        chance = self._rng.random()
        if number and (chance < 0.1 or not earlier):
            likeliest_first = self._chapters[0]
        elif chance < 0.3 and self._bases[number]:
            likeliest_first = self._chapters[self._rng.choice(self._bases[number])][::-1]
        found = [other for other in likeliest_first if other.is_definition == definition]
        return found[_short_distance(len(found), self._rng) - 1] if found else None


def _state_targets(targets: list[Node], definitions: list[Node], rng: Random) -> None:
    """Have each target mention a few definitions that together give a closure of its size."""
    closures: dict[Node, set[Node]] = {}
    for node in definitions:
        closures[node] = {node}.union(*(closures[other] for other in node.mentions))
    for target, size in zip(targets, _CLOSURE_SIZES, strict=True):
        candidates = rng.sample(definitions, len(definitions))
        closure: set[Node] = set()
        for node in sorted(candidates, key=lambda node: -len(closures[node])):
            if len(target.mentions) < 5 and len(closure) < len(closure | closures[node]) <= size:
                closure |= closures[node]
                target.mentions.append(node)
                target.add_import(node)


def _mark_rare_cases(proofs: list[Node], count: int, rng: Random) -> None:
    shuffled = rng.sample(proofs, len(proofs))
    for _ in range(max(1, count // 250)):
        unfinished = shuffled.pop()
        unfinished.is_open = unfinished.is_sketch = True
    for _ in range(max(1, count // 500)):
        shuffled.pop().is_sketch = True
    for _ in range(max(1, count // 1500)):
        shuffled.pop().has_long_statement = True
    # An instance enters the provisional closure of every target above it. Their number is fixed,
    # so that closures are of one size in tablets of any size.
    for node in shuffled[-3:]:
        node.is_instance = True
        node.mentions = []


def _short_distance(limit: int, rng: Random) -> int:
    """A number from 1 to `limit`, with odds that fall like 1/n."""
    return min(limit, int((limit + 1) ** rng.random()))


def apportion(total: int, weights: list[float]) -> list[int]:
    """Whole numbers in proportion to `weights` that add up to `total`."""
    sums = list(accumulate(weights))
    marks = [round(total * part / sums[-1]) for part in sums]
    return [end - start for start, end in zip([0, *marks], marks, strict=False)]
