
-- [TABLET NODE: Gap]
theorem Gap : 1 = 1 := by
-- BODY
  rfl

