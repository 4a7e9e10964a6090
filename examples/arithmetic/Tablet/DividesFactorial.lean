import Tablet.DividesTrans
import Tablet.Factorial

-- [TABLET NODE: DividesFactorial]
theorem DividesFactorial (d n : Nat) (hd : 1 ≤ d) (hdn : d ≤ n) :
    Divides d (Factorial n) := by
-- BODY
  induction n with
  | zero => omega
  | succ m ih =>
    by_cases hlast : d = m + 1
    · exact ⟨Factorial m, by rw [hlast, Factorial]⟩
    · have hstep : Divides (Factorial m) (Factorial (m + 1)) :=
        ⟨m + 1, by rw [Factorial, Nat.mul_comm]⟩
      exact DividesTrans d (Factorial m) (Factorial (m + 1)) (ih (by omega)) hstep
