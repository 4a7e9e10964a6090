import Tablet.EvenOfEvenSquare

-- [TABLET NODE: HalvingStep]
theorem HalvingStep (a b : Nat) (h : a ^ 2 = 2 * b ^ 2) :
    ∃ c : Nat, a = 2 * c ∧ b ^ 2 = 2 * c ^ 2 := by
-- BODY
  obtain ⟨c, rfl⟩ := EvenOfEvenSquare a ⟨b ^ 2, h⟩
  rw [Nat.mul_pow] at h
  exact ⟨c, rfl, by omega⟩
