import Tablet.Divides

-- [TABLET NODE: DividesTrans]
theorem DividesTrans (a b c : Nat) (hab : Divides a b) (hbc : Divides b c) :
    Divides a c := by
-- BODY
  obtain ⟨j, hj⟩ := hab
  obtain ⟨k, hk⟩ := hbc
  exact ⟨j * k, by rw [hk, hj, Nat.mul_assoc]⟩
