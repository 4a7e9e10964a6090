import Tablet.Preamble

-- [TABLET NODE: SumUpTo]
def SumUpTo (f : Nat → Nat) (n : Nat) : Nat :=
-- BODY
  match n with
  | 0 => 0
  | m + 1 => SumUpTo f m + f (m + 1)
