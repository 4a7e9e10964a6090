import Tablet.DivisorBounds
import Tablet.IsPrime

-- [TABLET NODE: ProperDivisor]
theorem ProperDivisor (n : Nat) (hn : 2 ≤ n) (hcomposite : ¬ IsPrime n) :
    ∃ d : Nat, Divides d n ∧ 2 ≤ d ∧ d < n := by
-- BODY
  have hexists : ¬ ∀ d : Nat, Divides d n → d = 1 ∨ d = n :=
    fun h => hcomposite ⟨hn, h⟩
  simp only [Classical.not_forall, not_or] at hexists
  obtain ⟨d, hd, hne_one, hne_self⟩ := hexists
  obtain ⟨hlow, hhigh⟩ := DivisorBounds d n (by omega) hd
  exact ⟨d, hd, by omega, by omega⟩
