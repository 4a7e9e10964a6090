import Tablet.Divides

-- [TABLET NODE: IsEven]
def IsEven (n : Nat) : Prop :=
-- BODY
  Divides 2 n
