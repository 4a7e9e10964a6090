import pickle

import pytest

from tablet.latex.canonical import expanded
from tablet.latex.html import plain_text
from tablet.latex.macros import Macros, read_macros


def defined(source):
    macros, problems = read_macros(source, "header.tex")
    assert problems == ()
    return macros


@pytest.mark.parametrize(
    ("header", "source", "expected"),
    [
        (r"\newcommand{\T}[1][n]{T_{#1}}", r"\T+\T[k]", "T_{n}+T_{k}"),
        (r"\newcommand*\f[2]{#2#1}", r"\f abc", "bac"),
        (r"\newcommand\a{1}\providecommand\a{2}\providecommand\b{3}", r"\a\b", "13"),
        (r"\def\ip<#1,#2>{(#2|#1)}", r"\ip<a,{b,c}>", "(b,c|a)"),
        (r"\def\a{\alpha}", r"\a b", r"\alpha b"),
        (r"\let\t\phi\let\phi\varphi\let\varphi\t", r"\phi\varphi", r"\varphi \phi"),
        (r"\def\n{n+1}", r"\frac1\n\frac{a}\n\bar\n", r"\frac 1{n+1}\frac{a}{n+1}\bar{n+1}"),
        (r"\def\n{n+1}", r"\frac\n\n\n", r"\frac{n+1}{n+1}n+1"),
        (r"\def\a{1}\let\b=\a\def\a{2}", r"\a\b", "21"),
        (r"\def\a{1}\edef\b{\a}\def\a{2}", r"\b", "1"),
        (r"\DeclareMathOperator*{\am}{am}", r"\am", r"\operatorname*{am}"),
        (r"\DeclarePairedDelimiter\abs||", r"\abs{x}\abs*{y}", r"|x|\left|y\right|"),
        (r"\DeclarePairedDelimiter\p()", r"\p[\big]{x}", r"\big(x\big)"),
        (r"\newenvironment{e}[1]{<#1}{>}", r"\begin{e}{a}b\end{e}", "{<ab>}"),
        (r"\NewDocumentCommand\n{s O{2} m}{\IfBooleanT{#1}{!}#3#2}", r"\n{x}\n*[p]y", "x2!yp"),
        (r"\NewDocumentCommand\n{o}{\IfNoValueTF{#1}{a}{#1}}", r"\n\n[b]", "ab"),
        (r"\newcommand\mk[1]{\def#1##1{##1##1}}\mk\d", r"\d x", "xx"),
        (r"\expandafter\newcommand\csname c1\endcsname{one}", r"\csname c1\endcsname", "one"),
        (r"\foreach\x in{A,...,C}{\expandafter\xdef\csname c\x\endcsname{(\x)}}", r"\cB", "(B)"),
        (r"\newif\ifx@\newif\iflong\longtrue", r"\iflong a\else b\fi", "a"),
        (r"\def\R{\ifmmode R\else$R$\fi}", r"\R,$\R\text{\R}$", r"$R$,$R\text{$R$}$"),
        (r"\newcommand\o[1]{\ifthenelse{\equal{#1}{}}{no}{#1}}", r"\o{}\o{x}", "nox"),
        (r"\def\a{1}", r"{\def\a{2}\a}\a{\gdef\a{3}}\a", "{2}1{}3"),
        (r"\def\me{Ann\xspace}", r"\me is \me.", "Ann is Ann."),
        (r"\newcommand{\noderef}[1]{\texttt{#1}}", r"\noderef{A}", r"\noderef{A}"),
        (r"\excludecomment{old}", r"a\begin{old}b\end{old}c", "ac"),
        ("", r"\ifdim1pt>0pt a\else b\fi", r"\ifdim 1pt>0pt a\else b\fi"),
    ],
)
def test_definitions_expand_as_in_tex(header, source, expected):
    assert expanded(source, defined(header)) == expected


def test_a_header_overrides_its_base():
    macros, _ = read_macros(r"\newcommand\a{2}", "header.tex", defined(r"\def\a{1}\def\b{3}"))
    assert expanded(r"\a\b", macros) == "23"


def test_macros_are_values():
    macros = defined(r"\def\a{1}\def\b{2}")
    assert len({macros, defined(r"\def\b{2} \def\a{1}"), pickle.loads(pickle.dumps(macros))}) == 1
    assert macros != Macros()


def test_a_broken_definition_is_a_problem_and_the_others_are_read():
    macros, problems = read_macros(
        "\\def\\a{1}\n\\newcommand{\\b}[x]{2}\n\\def\\c{3}", "header.tex"
    )
    assert [(problem.file, problem.line) for problem in problems] == [("header.tex", 2)]
    assert expanded(r"\a\c", macros) == "13"


DOUBLING = "".join(rf"\def\{'a' * n}{{\{'a' * (n + 1)}\{'a' * (n + 1)}}}" for n in range(1, 40))


@pytest.mark.parametrize(
    "header",
    [
        r"\def\a{\a}",
        r"\def\a{x\a\a}",
        r"\def\a{\b x}\def\b#1{\b{#1#1}}",
        DOUBLING,
        r"\def\a{\csname\a\endcsname}",
        r"\def\a{\edef\b{\a}}",
    ],
)
def test_a_runaway_macro_stays_visible_and_the_rest_still_expands(header):
    macros = defined(header + r"\def\ok{fine}")
    assert plain_text(r"\a{} " * 50 + r"\ok", macros) == r"\a{} " * 50 + "fine"


def test_a_runaway_macro_does_not_take_the_text_around_it():
    macros = defined(r"\def\a{\a}\def\wrap#1{#1}")
    assert "before" in plain_text(r"\wrap{before \a}", macros)


def test_the_limit_holds_for_a_whole_text():
    _, problems = read_macros(r"\def\a{" + "x" * 100_000 + "}" + r"\a" * 1000, "header.tex")
    assert "limit for all its macros" in problems[0].message
