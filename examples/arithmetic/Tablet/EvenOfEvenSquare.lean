import Tablet.EvenOrOdd
import Tablet.OddNotEven
import Tablet.SquareOfSum

-- [TABLET NODE: EvenOfEvenSquare]
theorem EvenOfEvenSquare (n : Nat) (h : IsEven (n ^ 2)) : IsEven n := by
-- BODY
  obtain heven | ⟨k, rfl⟩ := EvenOrOdd n
  · exact heven
  · have hsquare : (2 * k + 1) ^ 2 = 2 * (2 * k ^ 2 + 2 * k) + 1 := by
      rw [SquareOfSum, Nat.mul_pow]
      omega
    rw [hsquare] at h
    exact absurd h (OddNotEven (2 * k ^ 2 + 2 * k))
