import Tablet.Preamble

-- [TABLET NODE: Divides]
def Divides (d n : Nat) : Prop :=
-- BODY
  ∃ k : Nat, n = d * k
