import Tablet.DividesSummand
import Tablet.DivisorBounds

-- [TABLET NODE: ConsecutiveCoprime]
theorem ConsecutiveCoprime (d n : Nat) (h : Divides d n) (hsucc : Divides d (n + 1)) :
    d = 1 := by
-- BODY
  have hone : Divides d 1 := DividesSummand d n 1 h hsucc
  obtain ⟨hlow, hhigh⟩ := DivisorBounds d 1 (Nat.le_refl 1) hone
  exact Nat.le_antisymm hhigh hlow
