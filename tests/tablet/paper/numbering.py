"""Manuscripts, each with the numbers that LaTeX gives its results. `?` marks one left in doubt.

In a body, `<name>` stands for a labelled result, `S` for a section and `E` for an equation.
"""

import re
from itertools import count

MIXED = "S <theorem> <lemma> <theorem> S E <lemma> <theorem> \\appendix S <theorem>"
PLAIN = r"\newtheorem{theorem}{Theorem}\newtheorem{lemma}[theorem]{Lemma}"
WITHIN = r"\newtheorem{theorem}{Theorem}[section]\newtheorem{lemma}[theorem]{Lemma}"
IN_SECTIONS, IN_ONE = "1.1 1.2 1.3 2.1 2.2 A.1", "1 2 3 4 5 6"
BOXES = r"\usepackage{tcolorbox}\tcbuselibrary{theorems}"
BOOK = r"\frontmatter\chapter{P}\mainmatter\chapter{A} S <theorem> \chapter{B} S S <lemma>"
OWN_CLASS = r"""
\NeedsTeXFormat{LaTeX2e}\ProvidesClass{mine}
\newif\if@within \DeclareOption{within}{\@withintrue}
\DeclareOption*{\PassOptionsToClass{\CurrentOption}{article}}\ProcessOptions\relax
\LoadClass{article}
\renewcommand\thesection{\@Roman\c@section}
\if@within \newtheorem{theorem}{Theorem}[section] \else \newtheorem{theorem}{Theorem} \fi
\def\my@theorem#1#2{\@ifundefined{#1}{\newtheorem{#1}[theorem]{#2}}{}}
\AtBeginDocument{\my@theorem{lemma}{Lemma}}
"""

CASES = {
    "lipics": ("{lipics-v2021}", "", MIXED, IN_ONE),
    "lipics in sections": ("[numberwithinsect,cleveref]{lipics-v2021}", "", MIXED, IN_SECTIONS),
    "oasics": ("{oasics-v2021}", "", MIXED, IN_ONE),
    "acmart": ("[sigconf]{acmart}", "", MIXED, IN_SECTIONS),
    "acmart overruled": ("{acmart}", r"\newtheorem{theorem}{Theorem}", MIXED, IN_ONE),
    "acmart without": ("[acmthm=false]{acmart}", PLAIN, MIXED, IN_ONE),
    "siam": ("{siamart220329}", "", MIXED, IN_SECTIONS),
    "siam in one": ("[onethmnum]{siamart220329}", "", MIXED, IN_ONE),
    "siam supplement": ("[supplement]{siamart220329}", "", "S <lemma>", "SM1.1"),
    "siam remark": (
        "{siamonline220329}",
        r"\newsiamremark{remark}{Remark}",
        "S <remark> <lemma>",
        "1.1 1.2",
    ),
    "llncs": ("{llncs}", "", MIXED, "1 1 2 2 3 4"),
    "llncs same": ("[envcountsame]{llncs}", "", MIXED, IN_ONE),
    "llncs sect": ("[envcountsect]{llncs}", "", MIXED, "1.1 1.1 1.2 2.1 2.1 A.1"),
    "llncs both": ("[envcountsame, envcountsect]{llncs}", "", MIXED, IN_SECTIONS),
    "llncs reset": ("[envcountreset]{llncs}", "", MIXED, "1 1 2 1 1 1"),
    "llncs own": ("{llncs}", r"\spnewtheorem{fact}{Fact}[section]{\bf}{\it}", "S <fact>", "11"),
    "llncs shared": ("{llncs}", r"\makeatletter\let\c@lemma\c@theorem", MIXED, IN_ONE),
    "svjour": ("[envcountsame,numbook]{svjour3}", "", MIXED, IN_SECTIONS),
    "ieee": ("{IEEEtran}", WITHIN, "S S <lemma>", "?"),
    "ieee with amsthm": ("{IEEEtran}", r"\usepackage{amsthm}" + WITHIN, "S S <lemma>", "II.1"),
    "styled headings": (
        "{article}",
        WITHIN + r"\usepackage{titlesec}\titleformat{\section}{\bf}{\thesection}{1em}{}",
        MIXED,
        IN_SECTIONS,
    ),
    "elsevier": ("{elsarticle}", WITHIN, r"S <lemma> \appendix S <lemma>", "1.1 ?"),
    "book": ("{book}", WITHIN, BOOK + r"\appendix\chapter{C} S <lemma>", "1.1.1 2.2.1 A.1.1"),
    "amsbook": ("{amsbook}", WITHIN, BOOK, "1.1 2.1"),
    "own class": ("{mine}", "", "S <theorem> S <lemma>", "1 2"),
    "own class's option": ("[11pt,within]{mine}", "", "S <theorem> S <lemma>", "I.1 II.1"),
    "one counter": (
        "{amsart}",
        WITHIN + r"\numberwithin{equation}{section}\makeatletter\let\c@equation\c@theorem",
        MIXED,
        "1.1 1.2 1.3 2.2 2.3 A.1",
    ),
    "reset": ("{article}", PLAIN + r"\counterwithin*{theorem}{section}", MIXED, "1 2 3 1 2 1"),
    "alias": (
        "{article}",
        r"\usepackage{aliascnt}\newtheorem{theorem}{Theorem}[section]\newaliascnt{lemma}{theorem}"
        r"\newtheorem{lemma}[lemma]{Lemma}\aliascntresetthe{lemma}",
        MIXED,
        IN_SECTIONS,
    ),
    "at the beginning": (
        "{amsart}",
        r"\AtBeginDocument{\numberwithin{theorem}{section}}" + PLAIN,
        MIXED,
        IN_SECTIONS,
    ),
    "sum": (
        "{article}",
        PLAIN,
        r"E E \setcounter{theorem}{\numexpr\value{equation}+3\relax} <lemma>",
        "6",
    ),
    "product": (
        "{article}",
        PLAIN,
        r"<lemma> \setcounter{theorem}{\numexpr 2*3\relax} <lemma>",
        "1 ?",
    ),
    "assigned": ("{article}", PLAIN, r"<lemma> \makeatletter\c@theorem=7 <lemma>", "1 ?"),
    "undecided": ("{article}", PLAIN, r"<lemma> \ifodd 2 \stepcounter{theorem}\fi <lemma>", "1 ?"),
    "patched": (
        "{article}",
        PLAIN + r"\usepackage{etoolbox}\pretocmd\section{\setcounter{theorem}{0}}{}{}",
        "S <lemma> S <lemma>",
        "? ?",
    ),
    "own section": (
        "{article}",
        PLAIN + r"\let\old\section\renewcommand\section{\setcounter{theorem}{0}\old}",
        "<lemma> S <lemma>",
        "1 ?",
    ),
    "by hand": (
        "{article}",
        r"\newenvironment{theorem}{\refstepcounter{equation}Theorem \theequation.}{}",
        "E <theorem>",
        "2",
    ),
    "boxes": (
        "{article}",
        BOXES + r"\newtcbtheorem[number within=section]{claim}{Theorem}{}{}"
        r"\newtcbtheorem[use counter from=claim]{aid}{Lemma}{}{}",
        r"S \begin{claim}[label=r1]{T}{}x\end{claim} \begin{aid}[label=r2]{}{}x\end{aid}",
        "1.1 1.2",
    ),
    "proofs in the appendix": (
        "{article}",
        r"\usepackage{apxproof}\newtheoremrep{theorem}{Theorem}\newtheoremrep{lemma}[theorem]{Lemma}",
        "S <theoremrep>\n\\begin{proof}\n<lemma>\n\\end{proof}\n<lemmarep>\n"
        "\\begin{toappendix}\n<lemma>\n\\end{toappendix}\n<theorem>",
        "1 ? 2 ? 3",
    ),
    "proofs at the end": (
        "{article}",
        r"\usepackage{amsthm}\usepackage[createShortEnv]{proof-at-the-end}" + PLAIN,
        r"\begin{theoremEnd}[end]{theorem}[T]\label{r1}x\end{theoremEnd} <lemmaE>"
        r"\begin{proofE}x\end{proofE} <lemma> \printProofs",
        "1 2 3",
    ),
    "stated early": (
        "{article}",
        r"\usepackage{amsthm,thm-restate}" + PLAIN,
        r"\begin{restatable*}{theorem}{main}\label{r1}x\end{restatable*} <lemma> \main <lemma>",
        "2 1 3",
    ),
    "keys": (
        "{article}",
        r"\usepackage{keytheorems}\newkeytheorem{theorem}[parent=section]"
        r"\newkeytheorem{lemma,corollary}[sibling=theorem]",
        r"S <lemma> \begin{theorem}[manual-num=7,label=r2]x\end{theorem} <corollary>",
        "1.1 7 1.2",
    ),
}


def manuscript(kind, preamble, body):
    """Its results have the labels r1, r2 and so on."""
    labels = count(1)

    def written(found):
        if found[1]:
            return f"\\begin{{{found[1]}}}\\label{{r{next(labels)}}}x\\end{{{found[1]}}}"
        if found[2]:
            return r"\section{A}x" if found[2] == "S" else r"\begin{equation}x\end{equation}"
        return f"r{next(labels)}"

    body = re.sub(r"<(\w+)>|(?<![\w{])([SE])\b|\br[0-9]\b", written, body)
    return f"\\documentclass{kind}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
