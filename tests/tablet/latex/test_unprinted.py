import pytest

from tablet.latex.canonical import canonical
from tablet.latex.html import plain_text
from tablet.latex.macros import read_macros
from tablet.latex.printed import printed
from tablet.latex.table import NO_MACROS


@pytest.mark.parametrize(
    ("preamble", "text"),
    [
        ("", r"\todo[inline, caption={SECRET}]{A {SECRET} $x$}shown"),
        ("", r"\deleted[id=A]{SECRET}\replaced[comment=SECRET]{shown}{SECRET}"),
        ("", r"\added[comment={SECRET}]{shown}\comment{SECRET}"),
        ("", r"\fxnote{SECRET}\fxwarning*{SECRET}{shown}"),
        ("", r"\begin{anfxnote}{SECRET} SECRET \end{anfxnote}shown"),
        ("", r"\marginpar[SECRET]{SECRET}\marginnote{SECRET}[1cm]shown"),
        ("", r"\ifdraft{SECRET}{shown}"),
        ("", r"\ifdraft SECRET \else shown\fi"),
        ("", "\\iffalse SECRET \\fi shown% SECRET\n\\begin{comment}SECRET\\end{comment}"),
        ("", r"\def\x#1{}\x{SECRET}shown"),
        (r"\newcommand{\todo}[1]{\textcolor{red}{#1}}", r"\todo{SECRET}shown"),
        (r"\newcommand{\TODO}{\textbf}", r"\TODO{SECRET}shown"),
        (r"\newcommand{\ada}[2][]{\todo[#1]{Ada: #2}}", r"\ada{SECRET}shown"),
        (r"\let\ada\todo", r"\ada{SECRET}shown"),
        (r"\newcommand{\ada}[1]{}", r"\ada{SECRET}shown"),
        (r"\newif\ifnotes", r"\ifnotes SECRET\fi shown"),
        (r"\excludecomment{aside}", r"\begin{aside}SECRET\end{aside}shown"),
        (r"\newenvironment{aside}{\comment}{\endcomment}", r"\begin{aside}SECRET\end{aside}shown"),
        (
            r"\FXRegisterAuthor{al}{anal}{Ada}",
            r"\alnote{SECRET}\begin{analerror}{a}SECRET\end{analerror}shown",
        ),
        (r"\newcommand{\deleted}[1]{#1}", r"\deleted{shown}"),
    ],
)
def test_a_note_is_neither_set_nor_given_as_source(preamble, text):
    macros = read_macros(preamble, "header.tex")[0]
    assert plain_text(text, macros) == "shown"
    assert "SECRET" not in printed(text, macros) and "shown" in printed(text, macros)


def test_source_without_notes_keeps_its_macros_and_its_lines():
    macros = read_macros(r"\newcommand{\abs}[1]{|#1|}", "header.tex")[0]
    assert (
        printed("So $\\abs{x}$ is\n50\\% of it. % Or not", macros)
        == "So $\\abs{x}$ is\n50\\% of it. "
    )


def test_a_note_stays_a_part_of_what_was_ratified():
    assert canonical(r"A \todo{b}", NO_MACROS) == r"A \todo { b }"
