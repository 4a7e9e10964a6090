import Tablet.Count

-- [TABLET NODE: Positive]
theorem Positive : 0 < Count 1 := by
-- BODY
  decide
