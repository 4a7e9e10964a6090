from pathlib import Path

from tablet.latex.html import Links
from tablet.paper.html import render_paper
from tablet.paper.manuscript import read_paper

UNTIDY = (Path(__file__).parent / "untidy.tex").read_text()


def rendered(source):
    paper = read_paper("main.tex", {"main.tex": source}.get)
    references = {label: (n, "#" + anchor) for label, (n, anchor) in paper.references.items()}
    return paper, render_paper(paper, Links(references=references))


def test_every_anchor_is_in_the_page_once():
    paper, passages = rendered(UNTIDY)
    page = "".join(f'<div id="{passage.anchor}">{passage.html}</div>' for passage in passages)
    anchors = [anchor for _, anchor in paper.references.values()]
    anchors += [result.anchor for result in paper.results]
    assert {page.count(f'id="{anchor}"') for anchor in anchors} == {1}
    assert "unknown" not in page
    assert "missing" not in page


def test_the_manuscript_comes_in_order():
    _, passages = rendered(UNTIDY)
    assert passages[0].html.startswith('<div class="abstract">')
    assert [(p.section.level, p.text) for p in passages if p.section] == [
        (1, "Introduction"),
        (1, "1 The L² bound"),
        (1, "A More"),
        (1, "References"),
    ]
    assert "Notes to self" not in "".join(passage.text for passage in passages)


def test_a_result_has_its_head_run_in():
    paper, (passage,) = rendered(r"\begin{theorem}[Big] So.\end{theorem}")
    assert passage.result == paper.results[0]
    assert passage.html == (
        '<div class="result"><p><span class="result-head">Theorem 1 (Big).</span> So.</p></div>'
    )


def test_a_restated_result_keeps_its_number():
    _, passages = rendered(r"\begin{restatable}{lemma}{it}So.\end{restatable}\it*")
    assert [passage.text for passage in passages] == ["Lemma 1. So."] * 2


def test_a_missing_input_shows_where_it_was():
    _, passages = rendered(r"a\input{gone}b")
    assert [passage.text for passage in passages] == ["a", "The file gone is missing.", "b"]
