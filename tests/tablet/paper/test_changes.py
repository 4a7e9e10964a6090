import pytest

from tablet.paper.changes import compare
from tablet.paper.manuscript import read_paper

LONG = "Every graph on $n$ vertices has a cut of size at least $m/2$."


def block(text, label="", kind="lemma"):
    label = label and rf"\label{{{label}}}"
    return rf"\begin{{{kind}}}{label}{text}\end{{{kind}}}"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (block("$a+b$", "x"), block("New.") + block("$a + b$ % c\n", "x"), "added same"),
        (block("$a$", "x"), block("$b$", "x"), "changed"),
        (r"\def\c{1}" + block(r"\c", "x"), r"\def\c{2}" + block(r"\c", "x"), "changed"),
        (r"\def\c{1}" + block(r"\c", "x"), r"\def\d{1}" + block(r"\d", "x"), "same"),
        (block("A", "x"), block("A", "y"), "same"),
        (block("A") + block("B"), block("B") + block("A"), "same same"),
        (block("A") + block("A"), block("A"), "same removed"),
        (block(LONG), block(LONG.replace("2", "3")), "changed"),
        (block(LONG), block("Unrelated."), "added removed"),
        (block(LONG, "x"), block(LONG.replace("2", "3"), "y"), "added removed"),
        (block("A", "x") + block("B", "y"), block("B", "x") + block("A", "y"), "changed changed"),
        (block("A", "x") + block(r"\ref{x}"), block("A", "y") + block(r"\ref{y}"), "same same"),
        (block("A", "x"), block("A", "x", "theorem"), "same"),
        (block("A", "x"), block("A", "x", "conjecture"), "changed"),
    ],
)
def test_what_counts_as_a_change(old, new, expected):
    before, after = (read_paper("a.tex", {"a.tex": text}.get).results for text in (old, new))
    assert [change.change for change in compare(before, after)] == expected.split()
