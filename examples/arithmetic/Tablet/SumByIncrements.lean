import Tablet.SumUpTo

-- [TABLET NODE: SumByIncrements]
theorem SumByIncrements (f g : Nat → Nat) (hzero : g 0 = 0)
    (hstep : ∀ m : Nat, g (m + 1) = g m + f (m + 1)) (n : Nat) :
    SumUpTo f n = g n := by
-- BODY
  induction n with
  | zero => rw [SumUpTo, hzero]
  | succ m ih => rw [SumUpTo, ih, hstep]
