import Tablet.Divides

-- [TABLET NODE: DividesSelf]
theorem DividesSelf (n : Nat) : Divides n n := by
-- BODY
  exact ⟨1, (Nat.mul_one n).symm⟩
