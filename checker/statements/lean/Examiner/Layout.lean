/-
Lean indents each link of `∀ x, A → ∃ y, B ∧ C` further than the last. This sets them side by side.
It changes only where lines break and begin.
-/

open Std

namespace Examiner

/-- From right to left. -/
def pieces : Format → (before : List Format := []) → List Format
  | .append a b, before => pieces b (pieces a before)
  | .nil, before => before
  | piece, before => piece :: before

/-- The sign in front of a term's last part, where that goes on to the end of the term. -/
def lastSign : Format → Option String
  | .tag _ inner => lastSign inner
  | term => match pieces term with
    | .group (.nest ..) _ :: .line :: .text sign :: _ =>
      if [",", " →", " ∧", " ∨"].contains sign then some sign else none
    | _ => none

mutual

partial def level : Format → Format
  | .group (.nest n term) how => .group (.nest n (levelTerm term)) how
  | .group inner how => .group (level inner) how
  | .nest n inner => .nest n (level inner)
  | .tag tag inner => .tag tag (level inner)
  | .append a b => .append (level a) (level b)
  | other => other

partial def levelTerm (term : Format) : Format :=
  match term, lastSign term, pieces term with
  | .tag tag inner, _, _ => .tag tag (levelTerm inner)
  | _, some sign, last@(.group (.nest _ rest) _) :: _ :: before =>
    let first := Format.join (before.reverse.map level)
    let first := if sign == "," then .group (.nest 2 first) .fill else first
    -- `A ∨ B ∧ C` has two cases, and not three.
    let goesOn := (lastSign rest).any fun next => sign != " ∨" || next == sign
    first ++ .line ++ if goesOn then levelTerm rest else level last
  | _, _, _ => level term

end

end Examiner
