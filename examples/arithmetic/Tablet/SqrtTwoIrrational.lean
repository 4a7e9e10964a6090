import Tablet.DescentStep

-- [TABLET NODE: SqrtTwoIrrational]
theorem SqrtTwoIrrational (a b : Nat) (hb : 1 ≤ b) : a ^ 2 ≠ 2 * b ^ 2 := by
-- BODY
  induction b using Nat.strongRecOn generalizing a with
  | ind b ih =>
    intro h
    obtain ⟨c, d, -, hbd, hcd⟩ := DescentStep a b h
    exact ih d (by omega) c (by omega) hcd
