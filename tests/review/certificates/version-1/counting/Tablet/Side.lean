import Tablet.Preamble

-- [TABLET NODE: Side]
theorem Side : 1 = 1 := by
-- BODY
  rfl
