import Tablet.IsPrime
import Tablet.ListProduct
import Tablet.PrimeCofactor

-- [TABLET NODE: PrimeFactorization]
theorem PrimeFactorization (n : Nat) (hn : 1 ≤ n) :
    ∃ factors : List Nat, (∀ p ∈ factors, IsPrime p) ∧ ListProduct factors = n := by
-- BODY
  induction n using Nat.strongRecOn with
  | ind n ih =>
    by_cases hone : n = 1
    · exact ⟨[], fun _ h => absurd h List.not_mem_nil, hone.symm⟩
    · obtain ⟨p, m, hp, hsplit, hpos, hlt⟩ := PrimeCofactor n (by omega)
      obtain ⟨rest, hprimes, hproduct⟩ := ih m hlt hpos
      refine ⟨p :: rest, List.forall_mem_cons.mpr ⟨hp, hprimes⟩, ?_⟩
      rw [ListProduct, hproduct, hsplit]
