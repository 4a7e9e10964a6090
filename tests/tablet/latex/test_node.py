import pytest

from tablet.latex.node import read_node_tex

PROVED = "\\begin{proof}Clear.\\end{proof}"


def faults(source):
    return [(problem.line, problem.message) for problem in read_node_tex(source, "A.tex").problems]


def test_a_node_is_split_into_title_label_statement_and_proof():
    node = read_node_tex(
        "\\begin{lemma}[On $[0,1)$ and {a]b}]\\label{lem:a}\nSo $x$.\n\\end{lemma}\n"
        "\\begin{proof}\nSKETCH:\nBy \\(\\noderef{Big\\_One}\\). % \\noderef{Old}\n\\end{proof}\n",
        "A.tex",
    )
    assert (node.kind, node.title, node.label) == ("lemma", "On $[0,1)$ and {a]b}", "lem:a")
    assert node.statement == "So $x$."
    assert node.proof.startswith("By ")
    assert node.sketch
    assert node.cites == (("Big_One", 6),)
    assert node.problems == ()


def test_sketch_counts_only_as_the_first_words():
    node = read_node_tex(r"\begin{lemma}A\end{lemma}\begin{proof}No SKETCH: x\end{proof}", "A.tex")
    assert not node.sketch
    assert node.proof == "No SKETCH: x"


@pytest.mark.parametrize(
    "body",
    [
        r"$a$$b$ and $$c$$",
        r"50\% of \$1, \{ and a\\[2pt]b\\(c)",
        r"\(x \text{ if \(y\) or $z$}\)",
        "% } $ \\end{definition}\nx",
        r"\verb|{$| \url{https://example.org/a%20b}",
        r"\iffalse { \begin{lemma} \fi",
        "{" * 49 + "}" * 49,
    ],
)
def test_sound_latex_has_no_problem(body):
    assert faults(f"\\begin{{definition}}\n{body}\n\\end{{definition}}") == []


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("{a", "{ is never closed."),
        ("a}", "} closes nothing."),
        ("$a", "$ is never closed."),
        (r"\[a", r"\[ is never closed."),
        (r"\begin{itemize}", r"\begin{itemize} is never closed."),
        (r"\input{other}", r"\input is not followed in a node."),
        ("{" * 50 + "}" * 50, "Nesting is deeper than the limit of 50."),
    ],
)
def test_a_fault_is_listed_at_its_line_and_the_text_is_kept(body, message):
    source = f"% note\n\\begin{{definition}}\n{body}\n\\end{{definition}}"
    assert faults(source) == [(3, message)]
    assert read_node_tex(source, "A.tex").statement == body


def test_without_a_block_the_whole_text_is_the_statement():
    node = read_node_tex("Just words.", "A.tex")
    assert (node.kind, node.statement, len(node.problems)) == (None, "Just words.", 1)


def test_a_theorem_needs_a_proof():
    assert faults(r"\begin{theorem}A\end{theorem}") == [(1, "The theorem has no proof block.")]


def test_text_outside_the_blocks_is_reported_and_shown():
    source = (
        f"Assume P.\n\\begin{{lemma}}A\\end{{lemma}}\n{PROVED}\n\\begin{{lemma}}B\\end{{lemma}}"
    )
    node = read_node_tex(source, "A.tex")
    assert node.statement == "Assume P.\n\nA"
    assert node.proof == "Clear.\n\n\\begin{lemma}B\\end{lemma}"
    assert [problem.line for problem in node.problems] == [1, 4]


def test_a_statement_left_open_ends_at_its_proof():
    node = read_node_tex("\\begin{lemma}A\n" + PROVED, "A.tex")
    assert (node.statement, node.proof) == ("A", "Clear.")
    assert [problem.message for problem in node.problems] == [r"\begin{lemma} is never closed."]
