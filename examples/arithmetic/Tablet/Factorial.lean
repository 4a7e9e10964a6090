import Tablet.Preamble

-- [TABLET NODE: Factorial]
def Factorial (n : Nat) : Nat :=
-- BODY
  match n with
  | 0 => 1
  | m + 1 => (m + 1) * Factorial m
