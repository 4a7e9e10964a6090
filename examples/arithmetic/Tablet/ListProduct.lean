import Tablet.Preamble

-- [TABLET NODE: ListProduct]
def ListProduct (factors : List Nat) : Nat :=
-- BODY
  match factors with
  | [] => 1
  | a :: rest => a * ListProduct rest
