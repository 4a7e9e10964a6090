import pytest

from tablet.paper.sources import find_main

WHOLE = r"\documentclass{article}\begin{document}\input{parts/a}\end{document}"


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({}, None),
        ({"Tablet/A.tex": WHOLE, "paper/refs.bib": ""}, None),
        ({"paper/parts/a.tex": "x" * 999, "paper/v3 final.tex": WHOLE}, "paper/v3 final.tex"),
        ({"paper/main.tex": "% \\documentclass{article}", "paper/b.tex": WHOLE}, "paper/b.tex"),
        ({"paper/a.tex": r"\documentclass{standalone}", "paper/b.tex": WHOLE}, "paper/b.tex"),
        ({"paper/notes.tex": "A fragment."}, "paper/notes.tex"),
        (
            {f"paper/{name}.tex": WHOLE for name in ("main", "revision/old", "revision/new")},
            "paper/revision/new.tex",
        ),
    ],
)
def test_the_manuscript_is_found_under_any_name(files, main):
    assert find_main(files) == main
