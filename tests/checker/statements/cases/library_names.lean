/-! Stand-ins with the names and shapes of Mathlib's functions. Their values mean nothing. -/

abbrev Set (α : Type) := List α
class InfSet (α : Type) where sInf : Set α → α
class SupSet (α : Type) where sSup : Set α → α
export InfSet (sInf)
export SupSet (sSup)
opaque BddAbove (s : Set Nat) : Prop
opaque least : Set Nat → Nat
instance : InfSet Nat := ⟨least⟩
instance : SupSet Nat := ⟨least⟩
opaque Real.log : Rat → Rat
opaque Real.sqrt : Rat → Rat
opaque tsum {β : Type} (f : β → Rat) : Rat
opaque Summable {β : Type} (f : β → Rat) : Prop
opaque MeasureTheory.integral (μ : Nat) (f : Rat → Rat) : Rat
opaque MeasureTheory.Integrable (f : Rat → Rat) (μ : Nat) : Prop
opaque deriv {𝕜 : Type} (f : 𝕜 → Rat) (x : 𝕜) : Rat
opaque DifferentiableAt (𝕜 : Type) (f : 𝕜 → Rat) (x : 𝕜) : Prop

-- default-value: empty
def Least (s : Set Nat) : Nat := sInf s
-- none
theorem LeastOfSome (s : Set Nat) (h : 3 ∈ s) : sInf s ≤ 3 := sorry
-- default-value: no upper bound
theorem Greatest (s : Set Nat) (h : 3 ∈ s) : 3 ≤ sSup s := sorry
-- none
theorem GreatestOfFew (s : Set Nat) (h : 3 ∈ s) (k : BddAbove s) : 3 ≤ sSup s := sorry
-- default-value: at x = 0
theorem Logarithm (x : Rat) (h : 0 ≤ x) : Real.log x ≤ x := sorry
-- none
theorem LogarithmOfLarge (x : Rat) (h : 1 ≤ x) : Real.log x ≤ x := sorry
-- default-value: at x = -1
theorem Root (x : Rat) : 0 ≤ Real.sqrt x := sorry
-- none
theorem RootOfTwo : 1 ≤ Real.sqrt 2 := sorry
-- none
theorem Inverse (x : Rat) (h : 0 < x) : x * x⁻¹ = 1 := sorry
-- default-value: not summable
def Total (f : Nat → Rat) : Rat := tsum f
-- none
def TotalOfSummable (f : Nat → Rat) (h : Summable f) : Rat := tsum f
-- default-value: not integrable
def Area (f : Rat → Rat) : Rat := MeasureTheory.integral 0 f
-- none
def HasNoArea (f : Rat → Rat) : Prop := MeasureTheory.Integrable f 0 ∧ MeasureTheory.integral 0 f = 0
-- default-value: not differentiable
def Slope (f : Rat → Rat) (x : Rat) : Rat := deriv f x
-- none
def IsFlat (f : Rat → Rat) : Prop := ∀ x, DifferentiableAt Rat f x → deriv f x = 0
