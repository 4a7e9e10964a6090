"""The files of a synthetic tablet that are not nodes: its paper, metadata and Lake project."""

import yaml

from bench.synthetic.latex import MACROS, LatexSide, title
from bench.synthetic.plan import Node

_TITLE = "A synthetic tablet"
_RESULTS_PER_SECTION = 15
_LAKEFILE = """name = "synthetic"
defaultTargets = ["Tablet"]

[leanOptions]
autoImplicit = false

[[lean_lib]]
name = "Tablet"
"""
_PAPER_OPENING = rf"""\documentclass{{amsart}}
\usepackage{{amssymb}}
\newtheorem{{theorem}}{{Theorem}}[section]
\newtheorem{{lemma}}[theorem]{{Lemma}}
\newtheorem{{corollary}}[theorem]{{Corollary}}
{MACROS}
\title{{{_TITLE}}}
\begin{{document}}
\maketitle

\section{{Introduction}}
This text is generated at random for benchmarks, and means nothing.
"""


def project_files(sides: dict[Node, LatexSide]) -> dict[str, str]:
    """The text of each file, by its path in the tablet."""
    targets = [node for node in sides if node.target_label]
    results = [{"declaration": node.name, "paper_label": node.target_label} for node in targets]
    metadata = {
        "version": "v0.3",
        "project": {"name": _TITLE},
        "sources": [{"title": _TITLE}],
        "status": {"main_results": results},
    }
    return {
        "APPROVED_AXIOMS.json": '{"global": [], "nodes": {}}\n',
        "formalization.yaml": yaml.safe_dump(metadata, sort_keys=False),
        "lakefile.toml": _LAKEFILE,
        "lean-toolchain": "leanprover/lean4:v4.33.0\n",
        "paper/main.tex": _paper(targets, sides),
        "Tablet.lean": "".join(f"import Tablet.{node.name}\n" for node in targets),
        "Tablet/header.tex": "\\newcommand{\\noderef}[1]{\\texttt{#1}}\n" + MACROS,
        "Tablet/Preamble.lean": "import Mathlib.Analysis.SpecialFunctions.Pow.Real\n",
    }


def _paper(targets: list[Node], sides: dict[Node, LatexSide]) -> str:
    parts = [_PAPER_OPENING, *(_result(node, sides[node]) for node in targets)]
    # As in a real tablet, the helpers are steps that the paper does not state.
    others = [node for node in sides if node.kind not in ("definition", "helper")]
    stated = [node for node in others if node.target_label is None]
    for number, node in enumerate(stated):
        if number % _RESULTS_PER_SECTION == 0:
            parts.append(f"\\section{{{title(node)}}}\n")
        parts.append(_result(node, sides[node]))
        cited = [other for other in node.imports if other.kind == "lemma"]
        uses = "".join(f"We use Lemma~\\ref{{{_label(other)}}}.\n" for other in cited)
        parts.append(f"\\begin{{proof}}\n{uses}{sides[node].outline}\n\\end{{proof}}\n")
    return "\n".join([*parts, "\\end{document}\n"])


def _label(node: Node) -> str:
    return node.target_label or f"{node.kind}:{node.name}"


def _result(node: Node, side: LatexSide) -> str:
    opening = f"\\begin{{{node.kind}}}\\label{{{_label(node)}}}"
    return f"{opening}\n{side.statement}\n\\end{{{node.kind}}}\n"
