import Tablet.Count

-- [TABLET NODE: Twice]
theorem Twice (n : Nat) : Count n = n + n := by
-- BODY
  induction n with
  | zero => rfl
  | succ k ih => rw [Count, ih]; omega
