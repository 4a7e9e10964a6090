import Tablet.Factorial

-- [TABLET NODE: FactorialPositive]
theorem FactorialPositive (n : Nat) : 1 ≤ Factorial n := by
-- BODY
  induction n with
  | zero => exact Nat.le_refl 1
  | succ m ih => exact Nat.mul_pos (Nat.succ_pos m) ih
