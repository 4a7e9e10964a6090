import Tablet.Preamble

-- [TABLET NODE: SquareOfSum]
theorem SquareOfSum (a b : Nat) : (a + b) ^ 2 = a ^ 2 + 2 * a * b + b ^ 2 := by
-- BODY
  simp only [Nat.pow_two, Nat.two_mul, Nat.add_mul, Nat.mul_add, Nat.mul_comm b a]
  omega
