"""What common classes and packages do to results and their numbers, each as a short preamble."""

import re
from collections.abc import Mapping

Options = Mapping[str, str]

# These number as `article` does, and declare no result.
_PLAIN = "article extarticle scrartcl proc standalone minimal subfiles"
BOOKS = ("book", "report", "extbook", "extreport", "scrbook", "scrreprt", "memoir", "amsbook")
_SPRINGER = (
    "case conjecture corollary definition example exercise lemma note problem property proposition"
    " question solution remark"
)
_DAGSTUHL = (
    "lemma corollary proposition exercise definition conjecture observation example note remark"
    " claim"
)
_ACM = "conjecture proposition lemma corollary example definition"
HARMLESS = frozenset(
    """amsmath amssymb amsfonts amsthm amsopn amstext amscd amsrefs mathtools bm bbm mathrsfs
    latexsym stmaryrd natbib cite biblatex hyperref cleveref url enumitem enumerate thmtools
    thm-restate aliascnt chngcntr etoolbox ifthen xparse xspace xcolor color graphicx graphics
    geometry fullpage inputenc fontenc babel lmodern microtype tikz tikz-cd booktabs array caption
    subcaption float comment verbatim csquotes setspace authblk todonotes appendix keytheorems
    tcolorbox mdframed fancyhdr times""".split()  # noqa: SIM905
)
"""Packages that declare no result by themselves. We know them better than we could read a copy."""


def class_preamble(name: str, options: Options) -> str | None:
    """None for a class that we do not know."""
    if name in _PLAIN.split():
        return ""
    if name in ("amsart", "amsproc"):
        return r"\RequirePackage{amsmath,amsthm}"
    if name in BOOKS:
        return _book(name)
    if name == "elsarticle":
        return r"\def\appendix{\def\thesection{}}"
    if name in ("llncs", "svjour3"):
        return _springer(name, options)
    if re.fullmatch(r"(lipics|oasics)-v20(19|21)", name):
        within = "[section]" * ("numberwithinsect" in options)
        return rf"\setcounter{{secnumdepth}}{{4}}{_theorems(within, _DAGSTUHL)}"
    if name == "acmart":
        return _acm(options)
    if re.fullmatch(r"siam(art|online)[0-9]*", name):
        return _siam(options)
    if name == "IEEEtran":
        return _ieee(options)
    return None


def _theorems(within: str, others: str) -> str:
    shared = "".join(
        rf"\newtheorem{{{name}}}[theorem]{{{name.title()}}}" for name in others.split()
    )
    return rf"\newtheorem{{theorem}}{{Theorem}}{within}{shared}"


def _book(name: str) -> str:
    start = r"\newcounter{chapter}"
    if name == "amsbook":
        return start + r"\counterwithin*{section}{chapter}"
    below = ("section", "equation", "figure", "table")
    start += "".join(rf"\counterwithin{{{counter}}}{{chapter}}" for counter in below)
    return start + rf"\setcounter{{secnumdepth}}{{{1 if name == 'memoir' else 2}}}"


def _springer(name: str, options: Options) -> str:
    is_book = name == "svjour3" and "numbook" in options
    has_section = is_book or "envcountsect" in options
    own = r"\newtheorem{#1}{#2}" + "[section]" * has_section
    if "envcountreset" in options:
        own += r"\@addtoreset{#1}{section}"
    other = r"\newtheorem{#1}[theorem]{#2}" if "envcountsame" in options else own
    return "".join(
        [
            "" if has_section else r"\def\@thmcountersep{}",
            r"\setcounter{secnumdepth}{2}" * (name == "llncs"),
            r"\numberwithin{equation}{section}" * is_book,
            own.replace("#1", "theorem").replace("#2", "Theorem"),
            rf"\newtheorem*{{claim}}{{Claim}}\def\spn@wtheorem#1#2#3#4{{{other}}}",
            r"\let\spdefaulttheorem\spn@wtheorem",
            *(other.replace("#1", each).replace("#2", each.title()) for each in _SPRINGER.split()),
        ]
    )


def _acm(options: Options) -> str:
    # The first declaration of a name holds, so the author's own come before these.
    theorems = rf"\AtEndPreamble{{{_theorems('[section]', _ACM)}}}"
    return r"\RequirePackage{amsmath,amsthm}" + theorems * (options.get("acmthm") != "false")


def _siam(options: Options) -> str:
    prefix = "SM" * ("supplement" in options)
    within = "" if "onethmnum" in options else "[section]"
    return "".join(
        [
            _theorems(within, "lemma corollary proposition definition"),
            r"\numberwithin{equation}{section}" * ("oneeqnum" not in options),
            r"\def\newsiamthm#1#2{\newtheorem{#1}[theorem]{#2}}\let\newsiamremark\newsiamthm",
            r"\def\thesection{SM\arabic{section}}" * bool(prefix),
            r"\def\thetheorem{SM\arabic{theorem}}" * bool(prefix and not within),
        ]
    )


def _ieee(options: Options) -> str:
    roman = r"\def\thesection{\Roman{section}}\def\thesubsection{\thesection-\Alph{subsection}}"
    appendix = r"\let\appendices\appendix\def\appendix{\def\thesection{}}"
    return roman * ("compsoc" not in options) + appendix + r"\def\@xnthm{}"


def package_preamble(name: str, options: Options) -> str | None:
    """None for a package that we do not know."""
    if name in HARMLESS:
        return ""
    if name == "apxproof":
        moves = options.get("appendix") != "inline"
        return _APXPROOF + ("" if moves else _NOTHING_MOVED)
    if name == "proof-at-the-end":
        return _AT_THE_END + _SHORT_NAMES * ("createShortEnv" in options)
    return _KNOWLEDGE if name == "knowledge" else None


_APXPROOF = r"""
\newenvironment{proofsketch}{\begin{proof}[Proof sketch]}{\end{proof}}
\newenvironment{nestedproof}{\begin{proof}}{\end{proof}}
\newenvironment{inlineproof}{\relax\begin{proof}}{\end{proof}}
\newenvironment{appendixproof}{\begin{toappendix}\begin{proof}}{\end{proof}\end{toappendix}}
\def\noproofinappendix{\relax}\def\nosectionappendix{}
"""
_NOTHING_MOVED = r"\newenvironment{toappendix}{}{}"
_AT_THE_END = r"""
\newcommand\newEndThm[3][]{\NewDocumentEnvironment{#2}{O{}O{}}
  {\begin{theoremEnd}[#1,##2]{#3}[##1]}{\end{theoremEnd}}}
\newcommand\newEndProof[2][]{\newenvironment{#2}{\begin{proofEnd}}{\end{proofEnd}}}
\newenvironment{proofEnd}[1][]{\begin{textAtEnd}\begin{proof}}{\end{proof}\end{textAtEnd}}
\newcommand\textEnd[2][]{\begin{textAtEnd}#2\end{textAtEnd}}
\newcommand\printProofs[1][]{}\let\pratendRef\ref
"""
_SHORT_NAMES = r"""
\newEndProof{proofE}\newEndThm{thmE}{thm}\newEndThm{lemmaE}{lemma}\newEndThm{theoremE}{theorem}
\newEndThm{corollaryE}{corollary}\newEndThm{propositionE}{proposition}
\newEndThm{propertyE}{proposition}\newEndThm{factE}{proposition}
"""
_KNOWLEDGE = r"""
\NewDocumentCommand\kl{s d() o d() m}{#5}
\NewDocumentCommand\intro{s d() o d() m}{\ifmmode#5\else\IfBooleanTF{#1}{#5}{\emph{#5}}\fi}
\let\reintro\intro \def\withkl#1#2{#2}\def\cmdkl#1{#1}\def\AP{}\def\itemAP{\item}
\NewDocumentCommand\knowledge{s m o g}{}\NewDocumentCommand\phantomintro{d() m}{}
\let\nointro\phantomintro \def\knowledgeconfigure#1{}
\NewDocumentCommand\knowledgestyle{s m m}{}\NewDocumentCommand\knowledgedirective{s m o m}{}
\let\knowledgenewcommand\newcommand \let\knowledgenewrobustcmd\newcommand
\let\knowledgerenewcommand\newcommand \let\knowledgerenewrobustcmd\newcommand
\let\knowledgenewmathcommand\newcommand \let\knowledgenewtextcommand\newcommand
\let\KnowledgeNewDocumentCommand\NewDocumentCommand
"""
