import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablet.lean.module import LeanModule
from tablet.lean.text import mentions, without_spacing


def module(text):
    return LeanModule(text, "Tablet/T.lean", "T")


def proved_by(proof):
    return module(f"theorem T : True := by\n-- BODY\n  {proof}\n")


@pytest.mark.parametrize(
    "proof",
    [
        "sorry",
        "exact (sorry)",
        "first | admit",
        "exact sorryAx _ false",
        "have := '\"'; sorry",
        'have := "--"; sorry',
        'have := "/-"; sorry',
        'have := "\\\\"; sorry',
        'have := r#"a"b\\"#; sorry',
        'have := s!"{(sorry : Nat)}"',
        "have «a--b» := 1; sorry",
        "/- /- nested -/ -/ sorry",
    ],
)
def test_a_hole_in_code_is_found(proof):
    assert proved_by(proof).has_hole


@pytest.mark.parametrize(
    "proof",
    [
        "trivial -- sorry",
        "/- a /- b -/ sorry -/ trivial",
        "/-- sorry -/ trivial",
        'have := "a \\" sorry"; trivial',
        "exact not_sorry sorry' sorry_free h.admit admits",
    ],
)
def test_the_word_elsewhere_is_no_hole(proof):
    assert not proved_by(proof).has_hole


def test_only_the_imports_at_the_top_count():
    text = (
        "module\n/- import Tablet.A -/\npublic import Tablet.B -- x\nimport Tablet.«C»\ndef T := 1"
    )
    assert module(text + "\n-- import Tablet.D").imports == [("Tablet.B", 3), ("Tablet.C", 4)]


def test_the_statement_ends_at_the_marker_and_not_at_its_own_assignment():
    lean = module("theorem T :\n  let x := 1\n  f (n := 2) x = 1 := by\n-- BODY\n  simp [Secret]\n")
    assert lean.meaning() == "theorem T :\n  let x := 1\n  f (n := 2) x = 1"
    assert lean.shown_lines == ([1, 2, 3], [5])
    assert lean.problems == []


@pytest.mark.parametrize(
    "text",
    [
        "theorem T : Hard\n-- BODY\n  ∨ Easy := by simp",
        "theorem T : let x :=\n-- BODY\n  1; Easy := by simp",
        "theorem T : Id.run do p :=\n-- BODY\n Easy; return p := by simp",
        "theorem T : P (by\n-- BODY\n  exact Easy) := by simp",
    ],
)
def test_a_marker_inside_the_statement_folds_nothing_away(text):
    lean = module(text)
    assert "Easy" in lean.meaning()
    assert lean.shown_lines == ([1, 2, 3], [])
    assert [(p.line, "not at the statement's end" in p.message) for p in lean.problems] == [
        (2, True)
    ]


def test_a_marker_in_a_comment_is_none():
    lean = module("/-\n-- BODY\n-/\ntheorem T : P := by\n-- BODY\n  simp\n")
    assert (lean.meaning(), lean.problems) == ("theorem T : P", [])


def test_a_definition_means_its_whole_body():
    assert "Other" in mentions(module("def T : Nat := by\n-- BODY\n  exact Other").meaning())


@pytest.mark.parametrize(
    "body",
    [
        's!"an example {n}".length > Kept',
        's!"{"--"} {{a := 1}.a}".length > Kept',
        "∀ lemma : Nat,\n  lemma + n > Kept",
        "∀ «an example» : Nat, n > Kept",
    ],
)
def test_a_word_that_only_looks_like_a_keyword_cuts_no_definition_short(body):
    lean = module(f"def T : Prop :=\n-- BODY\n  {body}")
    assert (lean.meaning(), lean.problems) == (f"def T : Prop :=\n  {body}", [])


@pytest.mark.parametrize("command", ["  open Kept", "our_own_command Kept", "coinductive Kept"])
def test_a_command_after_a_proof_does_not_vanish_with_it(command):
    text = f"theorem T.a : True :=\n  trivial\n{command}\ntheorem T : P := by\n-- BODY\n  simp"
    assert module(text).meaning() == f"{command}\ntheorem T : P"


@pytest.mark.parametrize(
    "proof",
    ["\n  open Nat in simp", "\nintro h\nsimp", "\n  simp\ntermination_by n\ndecreasing_by omega"],
)
def test_a_proof_is_left_out_however_it_is_laid_out(proof):
    lean = module(f"theorem T : a = do let x ← b; pure x := by\n-- BODY{proof}")
    assert (lean.meaning(), lean.problems) == ("theorem T : a = do let x ← b; pure x", [])


def test_what_stands_before_a_theorem_is_part_of_its_meaning():
    lean = module("variable (h : False)\ninclude h\ntheorem T : P := by\n-- BODY\n  simp")
    assert lean.meaning() == "variable (h : False)\ninclude h\ntheorem T : P"


def test_an_instance_indented_into_a_proof_is_still_seen():
    lean = proved_by("trivial\n  @[reducible] instance : Mul Nat := ⟨Nat.add⟩")
    assert "@[reducible] instance : Mul Nat := ⟨Nat.add⟩" in lean.meaning()
    assert [command.is_ambient for command in lean.commands] == [False, True]


@pytest.mark.parametrize(
    ("command", "ambient"),
    [
        ('notation "‖" x "‖" => x', True),
        ('scoped infixl:65 " + " => f', True),
        ("@[simp, instance] def T.i : Mul Nat := m", True),
        ("attribute [instance] T", True),
        ("local instance : Mul Nat := m", False),
        ("attribute [local instance] Classical.propDecidable", False),
        ("attribute [simp] T", False),
        ("example := '['\ninstance : Add Nat := a", True),
        ('local notation "N" => Nat', False),
        ("def T.x := inferInstance", False),
    ],
)
def test_what_reaches_an_importer_unnamed(command, ambient):
    assert any(c.is_ambient for c in proved_by(f"trivial\n{command}").commands) == ambient


@pytest.mark.parametrize(
    "keyword", ["structure", "class", "class inductive", "noncomputable abbrev"]
)
def test_each_kind_of_definition_is_a_principal(keyword):
    lean = module(f"@[ext] {keyword} T.{{u}} (α : Type u) where\n-- BODY\n  x : α")
    assert (lean.principal.name, lean.carries_proof, lean.problems) == ("T", False, [])


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "no declaration"),
        ("\ntheorem U : P := by\n-- BODY\n simp", 2, "declares U"),
        ("theorem T : P := by simp", 1, "No `-- BODY`"),
        ("theorem T : P := by\n-- BODY\n-- BODY\n simp", 3, "second"),
        ("theorem T : P := by\n-- BODY\n simp\naxiom T.ax : False", 4, "axiom T.ax"),
        ("theorem T : P := by\n-- BODY\n /- sorry", 3, "comment is never closed"),
        ('theorem T : P := by\n-- BODY\n " sorry', 3, "string is never closed"),
    ],
)
def test_a_fault_is_named_with_its_line(text, line, words):
    (problem,) = module(text).problems
    assert problem.line == line
    assert words in problem.message


def test_spacing_counts_only_where_it_parts_words_or_fills_a_string():
    assert without_spacing("f  (a+b)\n  c") == without_spacing("f (a + b) c")
    loop = "do\n  for i in l do\n    f i\n{}g"
    assert without_spacing(loop.format("  ")) != without_spacing(loop.format("    "))
    assert without_spacing("f x") != without_spacing("fx")
    assert without_spacing('"a b"') != without_spacing('"a  b"')


PIECES = ["theorem T ", "def ", "instance ", ":=", " by", "\n", "-- BODY", "/-", "-/", '"', "'"]


@given(
    st.lists(
        st.sampled_from(
            [*PIECES, "import A", "@[", "]", "«", "»", "\\", "r#", 's!"', "{", "}", "let "]
        )
    )
)
def test_any_text_can_be_taken_apart(pieces):
    lean = module("".join(pieces))
    statement, proof = lean.shown_lines
    assert statement + proof == sorted(set(statement + proof))
    assert len(lean.code) == len(lean.text) >= len(lean.meaning())
    assert all(1 <= problem.line <= lean.text.count("\n") + 1 for problem in lean.problems)
