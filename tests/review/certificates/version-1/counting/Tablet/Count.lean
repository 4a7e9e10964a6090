import Tablet.Copy

-- [TABLET NODE: Count]
def Count (n : Nat) : Nat :=
-- BODY
  match n with
  | 0 => 0
  | k + 1 => Count k + 2
