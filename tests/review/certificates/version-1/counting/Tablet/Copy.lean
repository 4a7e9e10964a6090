import Tablet.Preamble

-- [TABLET NODE: Copy]
def Copy (n : Nat) : Nat :=
-- BODY
  match n with
  | 0 => 0
  | k + 1 => Copy k + 1
