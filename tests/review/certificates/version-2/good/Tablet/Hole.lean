
-- [TABLET NODE: Hole]
theorem Hole : 2 = 2 := by
-- BODY
  rfl

