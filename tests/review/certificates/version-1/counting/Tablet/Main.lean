import Tablet.Axioms
import Tablet.Least
import Tablet.Twice

-- [TABLET NODE: Main]
theorem Main (n : Nat) : n ≤ Count n ∧ Least.val = 0 ∧ true * true = true := by
-- BODY
  exact ⟨Twice n ▸ oracle n, rfl, rfl⟩
