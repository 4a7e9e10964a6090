import Tablet.Triangular

-- [TABLET NODE: TriangularStep]
theorem TriangularStep (n : Nat) : Triangular (n + 1) = Triangular n + (n + 1) := by
-- BODY
  rw [Triangular, Triangular, SumUpTo]
