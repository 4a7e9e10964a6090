import Tablet.SquareOfSum
import Tablet.TriangularClosedForm

-- [TABLET NODE: TriangularSquareStep]
theorem TriangularSquareStep (n : Nat) :
    Triangular (n + 1) ^ 2 = Triangular n ^ 2 + (n + 1) ^ 3 := by
-- BODY
  have hcube : 2 * Triangular n * (n + 1) + (n + 1) ^ 2 = (n + 1) ^ 3 :=
    calc 2 * Triangular n * (n + 1) + (n + 1) ^ 2
        = n * (n + 1) ^ 2 + (n + 1) ^ 2 := by
          rw [TriangularClosedForm, Nat.mul_assoc, Nat.pow_two]
      _ = (n + 1) ^ 3 := by rw [← Nat.add_one_mul, ← Nat.pow_succ']
  rw [TriangularStep, SquareOfSum, Nat.add_assoc, hcube]
