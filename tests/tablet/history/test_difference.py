from hypothesis import given
from hypothesis import strategies as st

from tablet.history.difference import of_proofs, of_statements
from tests.tablet.history.repositories import marked

_TEXTS = st.lists(st.text("ab +\\", min_size=1).filter(str.strip).map(str.rstrip), max_size=8)


@given(_TEXTS, _TEXTS)
def test_the_rows_of_a_statement_spell_both_texts(old, new):
    rows = of_statements("\n".join(old), "\n".join(new))
    for kind, lines in (("old", old), ("new", new)):
        shown = ["".join(row.runs) for row in rows if row.kind in (kind, "same")]
        assert shown == (lines if old != new else [])


def test_the_symbols_that_differ_are_marked_and_hidden_ones_spelled_out():
    assert marked(of_statements("a < b\nand c", "a ≤ b\nand c")) == (["<"], ["≤"])
    assert "U+202E" in "".join(of_statements("a", "a\u202e")[1].runs)


def test_a_long_proof_is_cut_with_a_word_and_a_long_statement_is_not():
    text = "\n".join(f"line {n}" for n in range(500))
    assert of_proofs("", text)[-1] == ("gap", ("300 more changed lines",))
    assert len(of_statements("", text)) == 500
