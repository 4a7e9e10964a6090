import Tablet.Divides

-- [TABLET NODE: DivisorBounds]
theorem DivisorBounds (d n : Nat) (hn : 1 ≤ n) (hd : Divides d n) :
    1 ≤ d ∧ d ≤ n := by
-- BODY
  obtain ⟨k, rfl⟩ := hd
  have hd : 1 ≤ d := Nat.pos_of_mul_pos_right hn
  have hk : 1 ≤ k := Nat.pos_of_mul_pos_left hn
  exact ⟨hd, Nat.le_mul_of_pos_right d hk⟩
