import Tablet.ConsecutiveCoprime
import Tablet.IsEven

-- [TABLET NODE: OddNotEven]
theorem OddNotEven (k : Nat) : ¬ IsEven (2 * k + 1) := by
-- BODY
  intro heven
  have htwo : 2 = 1 := ConsecutiveCoprime 2 (2 * k) ⟨k, rfl⟩ heven
  exact absurd htwo (by decide)
