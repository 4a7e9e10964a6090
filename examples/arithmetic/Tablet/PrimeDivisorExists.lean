import Tablet.DividesSelf
import Tablet.DividesTrans
import Tablet.ProperDivisor

-- [TABLET NODE: PrimeDivisorExists]
theorem PrimeDivisorExists (n : Nat) (hn : 2 ≤ n) :
    ∃ p : Nat, IsPrime p ∧ Divides p n := by
-- BODY
  induction n using Nat.strongRecOn with
  | ind n ih =>
    by_cases hprime : IsPrime n
    · exact ⟨n, hprime, DividesSelf n⟩
    · obtain ⟨d, hdn, htwo, hlt⟩ := ProperDivisor n hn hprime
      obtain ⟨p, hp, hpd⟩ := ih d hlt htwo
      exact ⟨p, hp, DividesTrans p d n hpd hdn⟩
