import Tablet.Divides

-- [TABLET NODE: IsPrime]
def IsPrime (p : Nat) : Prop :=
-- BODY
  2 ≤ p ∧ ∀ d : Nat, Divides d p → d = 1 ∨ d = p
