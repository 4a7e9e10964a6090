import Tablet.TriangularStep

-- [TABLET NODE: TriangularClosedForm]
theorem TriangularClosedForm (n : Nat) : 2 * Triangular n = n * (n + 1) := by
-- BODY
  induction n with
  | zero => rfl
  | succ m ih =>
    calc 2 * Triangular (m + 1)
        = 2 * Triangular m + 2 * (m + 1) := by rw [TriangularStep, Nat.mul_add]
      _ = m * (m + 1) + 2 * (m + 1) := by rw [ih]
      _ = (m + 1) * (m + 2) := by rw [← Nat.add_mul, Nat.mul_comm]
