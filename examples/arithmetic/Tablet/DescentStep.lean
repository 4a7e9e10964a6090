import Tablet.HalvingStep

-- [TABLET NODE: DescentStep]
theorem DescentStep (a b : Nat) (h : a ^ 2 = 2 * b ^ 2) :
    ∃ c d : Nat, a = 2 * c ∧ b = 2 * d ∧ c ^ 2 = 2 * d ^ 2 := by
-- BODY
  obtain ⟨c, hac, hbc⟩ := HalvingStep a b h
  obtain ⟨d, hbd, hcd⟩ := HalvingStep b c hbc
  exact ⟨c, d, hac, hbd, hcd⟩
