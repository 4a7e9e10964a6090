import Tablet.Gap
import Tablet.Hole

-- [TABLET NODE: Hard]
theorem Hard : 1 = 1 ∧ 2 = 2 := by
-- BODY
  exact ⟨Gap, Hole⟩

