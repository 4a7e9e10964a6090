import Tablet.PrimeDivisorExists

-- [TABLET NODE: PrimeCofactor]
theorem PrimeCofactor (n : Nat) (hn : 2 ≤ n) :
    ∃ p m : Nat, IsPrime p ∧ n = p * m ∧ 1 ≤ m ∧ m < n := by
-- BODY
  obtain ⟨p, hp, m, hm⟩ := PrimeDivisorExists n hn
  obtain ⟨hpos, -⟩ := DivisorBounds m n (by omega) ⟨p, by rw [hm, Nat.mul_comm]⟩
  have hdouble : 2 * m ≤ p * m := Nat.mul_le_mul_right m hp.left
  exact ⟨p, m, hp, hm, hpos, by omega⟩
