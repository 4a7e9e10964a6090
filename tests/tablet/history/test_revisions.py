import pytest

from tests.tablet.history.repositories import STATED, Index, marked, paper, top
from tests.tablets import definition, theorem

LEAN, TEX, HEADER = "Tablet/Top.lean", "Tablet/Top.tex", "Tablet/header.tex"


def edited(path, old, new):
    assert old in STATED[path]
    return {path: STATED[path].replace(old, new, 1)}


@pytest.mark.parametrize(
    ("files", "edits"),
    [
        (top("rfl"), [("lean", "proof")]),
        (top(claim="Size ≤ Size"), [("lean", "statement")]),
        (top("rfl", claim="Size ≤ Size"), [("lean", "statement"), ("lean", "proof")]),
        (top(claim="Size /- why -/\n    = Size"), [("lean", "layout")]),
        (top("sorry -- later"), [("lean", "layout")]),
        (top(imports=["Size", "Preamble"]), [("lean", "imports")]),
        (top(before="theorem Top.aid : True := trivial\n"), [("lean", "proof")]),
        (top(before="variable (n : Nat)\n"), [("lean", "statement")]),
        (
            top(after="instance : Inhabited Nat := ⟨1⟩\n"),
            [("lean", "statement"), ("lean", "proof")],
        ),
        (top(tex="It fails."), [("latex", "statement")]),
        (top(tex="It % surely\n   holds."), [("latex", "layout")]),
        (edited(TEX, "Clear.", "Hard."), [("latex", "proof")]),
        (edited(TEX, "Clear.", "SKETCH:\nClear."), [("latex", "proof")]),
        (edited(TEX, "{theorem}", "{theorem}[Assuming more]"), [("latex", "statement")]),
        (edited(LEAN, "\n", "\r\n"), []),
    ],
)
def test_a_change_to_a_statement_is_told_from_any_other(repo, files, edits):
    repo.commit(STATED)
    repo.commit(files)
    assert Index(repo.folder).edits("Top", 1) == edits


def test_a_definitions_body_and_a_further_definition_that_is_cited_are_statements(repo):
    repo.commit(STATED | top(claim="Top.n = 1", before="def Top.n := 1\n"))
    repo.commit(definition("Size", "1") | top(claim="Top.n = 1", before="def Top.n := 2\n"))
    index = Index(repo.folder)
    assert index.edits("Size", 1) == index.edits("Top", 1) == [("lean", "statement")]
    assert marked(index.revisions["Size", 1].edits[0].rows) == (["0"], ["1"])


def test_a_redefined_macro_restates_just_the_nodes_that_use_it_however_indirectly(repo):
    header = {HEADER: "\\newcommand{\\outer}{\\inner}"}
    nodes = top(tex="$\\outer$") | theorem("Other", tex="$\\alpha$")
    repo.commit(STATED | nodes | header | paper(preamble="\\newcommand{\\inner}{x}"))
    repo.commit(paper(preamble="\\newcommand{\\inner}{y}"))
    repo.commit({HEADER: "\\newcommand{\\outer}{y} % the same"})
    repo.commit({HEADER: "\\newcommand{\\outer}{z}"})
    index = Index(repo.folder)
    assert [step.touched for step in index.past.steps[1:]] == [
        {"Top": "statement"},
        {},
        {"Top": "statement"},
    ]
    assert index.edits("Top", 1) == [("latex", "macro")]
    assert marked(index.revisions["Top", 1].edits[0].rows) == (["x"], ["y"])
    assert [index.since(place).changed for place in range(4)] == [1, 1, 1, 0]


def test_a_node_comes_loses_a_side_and_goes(repo):
    repo.commit(STATED | theorem("Step"))
    repo.commit(remove=["Tablet/Step.lean"])
    repo.commit(remove=["Tablet/Step.tex"])
    steps = Index(repo.folder).past.steps
    assert [step.touched["Step"] for step in steps] == ["added", "statement", "removed"]
    assert [step.statuses["Step"] for step in steps] == ["closed", "open", ""]


def test_no_latex_comment_is_kept(repo):
    notes = "% private\n\\iffalse private\\fi \\begin{comment}private\\end{comment}\n"
    repo.commit(STATED | top(tex=f"One. {notes}"))
    repo.commit(top(tex=f"Two. {notes}"))
    repo.commit(edited(TEX, "Clear.", f"Hard. {notes}"))
    repo.commit(edited(TEX, "Clear.", f"Hard.  {notes}{notes}"))
    index = Index(repo.folder)
    assert len(index.past.revised["Top"]) == 4
    assert "private" not in repr([index.revisions, index.past.story])
