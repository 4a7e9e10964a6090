import Tablet.SumUpTo

-- [TABLET NODE: Triangular]
def Triangular (n : Nat) : Nat :=
-- BODY
  SumUpTo (fun k => k) n
