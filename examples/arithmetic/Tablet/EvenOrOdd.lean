import Tablet.IsEven

-- [TABLET NODE: EvenOrOdd]
theorem EvenOrOdd (n : Nat) : IsEven n ∨ ∃ k : Nat, n = 2 * k + 1 := by
-- BODY
  induction n with
  | zero => exact Or.inl ⟨0, rfl⟩
  | succ m ih =>
    obtain ⟨k, hk⟩ | ⟨k, hk⟩ := ih
    · exact Or.inr ⟨k, by omega⟩
    · exact Or.inl ⟨k + 1, by omega⟩
