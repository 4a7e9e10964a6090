import Tablet.Preamble

-- [TABLET NODE: Halving]
def Halving (n : Nat) : Nat :=
-- BODY
  if n = 0 then 0 else Halving (n / 2) + 1
decreasing_by omega
