import Tablet.ConsecutiveCoprime
import Tablet.DividesFactorial
import Tablet.FactorialPositive
import Tablet.IsPrime
import Tablet.PrimeDivisorExists

-- [TABLET NODE: InfinitelyManyPrimes]
theorem InfinitelyManyPrimes (n : Nat) : ∃ p : Nat, IsPrime p ∧ n < p := by
-- BODY
  have hlarge : 2 ≤ Factorial n + 1 := Nat.succ_le_succ (FactorialPositive n)
  obtain ⟨p, hp, hsucc⟩ := PrimeDivisorExists (Factorial n + 1) hlarge
  refine ⟨p, hp, Nat.lt_of_not_le fun hpn => ?_⟩
  -- A prime that is at most `n` would divide two consecutive numbers.
  have htwo : 2 ≤ p := hp.left
  have hfactorial : Divides p (Factorial n) := DividesFactorial p n (by omega) hpn
  have hone : p = 1 := ConsecutiveCoprime p (Factorial n) hfactorial hsucc
  omega
