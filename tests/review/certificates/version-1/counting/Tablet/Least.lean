import Tablet.Positive

-- [TABLET NODE: Least]
def Least : Fin (Count 1) :=
-- BODY
  ⟨0, Positive⟩
