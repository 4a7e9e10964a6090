import Tablet.Divides

-- [TABLET NODE: DividesSummand]
theorem DividesSummand (d a b : Nat) (ha : Divides d a) (hab : Divides d (a + b)) :
    Divides d b := by
-- BODY
  obtain ⟨j, hj⟩ := ha
  obtain ⟨k, hk⟩ := hab
  by_cases hjk : j ≤ k
  · obtain ⟨l, rfl⟩ := Nat.exists_eq_add_of_le hjk
    rw [Nat.mul_add] at hk
    exact ⟨l, by omega⟩
  · have hle : d * k ≤ d * j := Nat.mul_le_mul_left d (by omega)
    exact ⟨0, by omega⟩
