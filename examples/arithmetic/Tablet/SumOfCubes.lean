import Tablet.SumByIncrements
import Tablet.SumUpTo
import Tablet.Triangular
import Tablet.TriangularSquareStep

-- [TABLET NODE: SumOfCubes]
theorem SumOfCubes (n : Nat) : SumUpTo (fun k => k ^ 3) n = Triangular n ^ 2 := by
-- BODY
  exact SumByIncrements (fun k => k ^ 3) (fun m => Triangular m ^ 2) rfl TriangularSquareStep n
