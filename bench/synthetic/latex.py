"""The LaTeX side of synthetic nodes. KaTeX can set every formula, given `MACROS`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from bench.synthetic.grammar import Grammar, weighted
from bench.synthetic.plan import Node, apportion

FORMULAS_PER_NODE = 35
MACROS = r"""\newcommand{\R}{\mathbb{R}}
\newcommand{\N}{\mathbb{N}}
\newcommand{\eps}{\varepsilon}
\newcommand{\abs}[1]{\left\lvert #1 \right\rvert}
\newcommand{\inner}[2]{\langle #1, #2 \rangle}
\DeclareMathOperator{\supp}{supp}
"""

# A formula that is nested in `\text` is part of the one around it.
_FORMULA = re.compile(r"(?<!\\text\{by )\\[(\[]")
_RULES = {
    "letter": r"""a b c d k m n p q r s t u v w x y A B C G H K M N S T
        \alpha \beta \delta \eps \eta \lambda \mu \rho \theta \ell""",
    "index": [*"0123ijkn", "i+1", "j-1", "ij", r"\max"],
    "number": "1 2 2 3 4 5 8 10 16 100",
    "symbol": ["«letter»", "«letter»", "«letter»_{«index»}", "«letter»'"],
    "atom": [
        *["«symbol»"] * 5,
        *["«number»", "«number»«letter»", "«letter»^{«number»}", "«letter»(«symbol»)"],
    ],
    "term": [
        *["«atom»", "«atom»+«atom»", "«atom»-«atom»", "«atom»/«symbol»"] * 2,
        *[r"\frac{«atom»}{«atom»}", r"\sqrt{«atom»}", r"\abs{«atom»}", r"\log «atom»"],
        *[r"\inner{«symbol»}{«symbol»}", r"\lceil «atom»\rceil", r"\binom{«letter»}{«number»}"],
    ],
    "large": [
        "«term»",
        r"«term» + «term»",
        r"\sum_{i=1}^{«letter»} «term»",
        r"\prod_{«letter»\in «symbol»} \left(1-«term»\right)",
        r"\int_0^{«letter»} «term»\,dt",
        r"\left(\frac{«term»}{«term»}\right)^{«atom»}",
    ],
    "relation": [r"\le", r"\le", r"\ge", "<", ">", "=", "=", r"\ne"],
    "claim": [
        *["«symbol» «relation» «atom»"] * 4,
        *["«term» «relation» «term»"] * 2,
        *[r"«symbol»\in\R", r"«symbol»\in «symbol»", r"\supp «letter»\subseteq «symbol»"],
    ],
    "equation": weighted(
        {
            "«large» «relation» «large».": 26,
            "«large» = «large»\n  «relation» «large».": 10,
            r"«symbol» = «large», \qquad «symbol» = «term».": 8,
            r"«large» «relation» «large». \tag{«number»}": 7,
            r"«large» «relation» «term» \quad\text{for all } «letter»\in\N.": 3,
            "\\begin{aligned}\n    «large» &= «large» \\\\\n    &\\le «large» \\\\\n"
            "    &\\le «term».\n  \\end{aligned}": 2,
            "«letter»(«letter») = \\begin{cases}\n    «term» & \\text{if } «claim», \\\\\n"
            "    «atom» & \\text{otherwise}.\n  \\end{cases}": 1,
        }
    ),
    "x": [r"\(«symbol»\)", r"\(«term»\)"],
    "fact": [r"\(«claim»\)"],
    "display": ["\n\\[\n  «equation»\n\\]\n"],
    "quality": "finite nonempty bounded monotone connected symmetric independent convex",
    "thing": "set family sequence graph function weight partition measure vector",
    "premise": [
        "Let «x» be a «quality» «thing». ",
        "Suppose that «fact» and «fact». ",
        "Fix «fact», and let «x» be «quality». ",
    ],
    "conclusion": [
        "Then «fact» whenever «fact». ",
        "Then there is a «thing» «x» such that«display»",
        "Then for every «quality» «thing» «x»,«display»",
    ],
    "meaning": [
        r"We call «x» \emph{«quality»} if «fact» for every «thing» «x». ",
        r"The \emph{«quality» «thing»} of «x» is given by«display»",
    ],
    "sentence": [
        "Since «fact», we have «fact». ",
        "The «thing» «x» is «quality», and so «fact». ",
        "Choose «x» with «fact», which is possible because the «thing» is «quality». ",
        "If «fact» there is nothing to prove, so assume «fact». ",
        "It remains to treat the case in which the «thing» is not «quality». ",
        "Summing over the «thing» «x» gives«display»",
        "Together with «fact», this yields«display»",
        "Hence«display»",
        "\n\nWe next bound «x» in terms of «x» and «x». ",
    ],
    "citation": weighted(
        {
            r"By \(\noderef{«cited»}\), we have «fact». ": 20,
            r"Apply \(\noderef{«cited»}\) to the «quality» «thing» «x». ": 20,
            r"From \(\noderef{«cited»}\) we obtain«display»": 15,
            r"This is the situation of \noderef{«cited»}. ": 1,
            r"Thus \(«term» \overset{\noderef{«cited»}}{\le} «term»\). ": 2,
            "Therefore\n\\[\n  «large» \\le «term» \\quad\\text{by \\(\\noderef{«cited»}\\)}.\n"
            "\\]\n": 2,
        }
    ),
}


@dataclass(frozen=True)
class LatexSide:
    text: str
    # The statement and a short proof as the paper has them, with no node cited.
    statement: str
    outline: str


def latex_sides(nodes: list[Node], rng: Random) -> Iterator[LatexSide]:
    grammar = Grammar(rng, _RULES)
    for name in ("symbol", "term", "large"):
        grammar.prepare(name, 10 * len(nodes))
    statements = [_statement(node, grammar, rng) for node in nodes]
    spare = len(nodes) * FORMULAS_PER_NODE - sum(_formulas(text) for text in statements)
    spare -= sum(len(node.mentions) for node in nodes)
    # A LaTeX proof grows more slowly than its Lean.
    shares = apportion(spare, [node.weight**0.65 for node in nodes])
    owed = 0
    for node, statement, share in zip(nodes, statements, shares, strict=True):
        text = _block(node.kind, _heading(node, rng), statement + _references(node))
        if not node.is_definition:
            owed += share
            proof = _proof(node, owed, grammar, rng)
            owed -= _formulas(proof)
            text += _block("proof", "\nSKETCH:" if node.is_sketch else "", proof)
        yield LatexSide(text, _tidy(statement), _tidy(grammar.fill("«sentence»" * 4)))


def title(node: Node) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", " ", node.name).capitalize()


def _formulas(text: str) -> int:
    return len(_FORMULA.findall(text))


def _tidy(text: str) -> str:
    return text.replace(" \n", "\n").strip()


def _block(environment: str, heading: str, body: str) -> str:
    return f"\\begin{{{environment}}}{heading}\n{_tidy(body)}\n\\end{{{environment}}}\n"


def _heading(node: Node, rng: Random) -> str:
    heading = f"[{title(node)}]" if rng.random() < 0.4 else ""
    return heading + (f"\\label{{{node.target_label}}}" if node.target_label else "")


def _statement(node: Node, grammar: Grammar, rng: Random) -> str:
    premises = 40 if node.has_long_statement else rng.randint(1, 3)
    text = "".join(grammar["premise"] for _ in range(premises))
    return text + grammar["meaning" if node.is_definition else "conclusion"]


def _references(node: Node) -> str:
    references = " and ".join(rf"\(\noderef{{{other.name}}}\)" for other in node.mentions)
    return f"The notation is that of {references}." if references else ""


def _proof(node: Node, formulas: int, grammar: Grammar, rng: Random) -> str:
    sentences = [grammar["sentence"]]
    for other in node.imports:
        if other not in node.mentions:
            grammar.define("cited", [other.name])
            sentences.append(grammar["citation"])
    formulas -= sum(map(_formulas, sentences))
    while formulas > 0:
        sentences.append(grammar["sentence"])
        formulas -= _formulas(sentences[-1])
    rng.shuffle(sentences)
    return "".join(sentences)
