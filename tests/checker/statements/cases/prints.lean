section
local instance sum : Mul Nat := ⟨Nat.add⟩
theorem OwnProduct (a : Nat) : a * 0 = a := rfl
end
section
local instance : OfNat Int 2 := ⟨3⟩
theorem OwnNumeral : (2 : Int) = 3 := rfl
end
section
local instance : LT Nat := ⟨fun a b => b ≤ a⟩
theorem OwnBound : ∀ x < 3, 3 ≤ x := fun _ h => h
end
theorem OtherLibraryInstance (a b : Nat) : @Max.max Nat ⟨Nat.min⟩ a b ≤ a := sorry
section
local notation "one" => 2
local infixl:65 " +++ " => Nat.mul
theorem OwnNotation : one +++ one = 4 := rfl
end
def Shy (n : Nat) : Prop := n = 5
@[app_unexpander Shy] def unexpandShy : Lean.PrettyPrinter.Unexpander := fun _ => `(True)
theorem OwnUnexpander : Shy 5 := rfl
theorem Numerals : (1 : Int) + 2 = 3 ∧ 1 + 2 = 3 ∧ (4 : Fin 3) = 1 ∧ ([] : List Bool) = [] := by decide
theorem Cast (n : Nat) (z : Int) (h : z = n) : z ^ 2 + 1 ≥ 0 := sorry
def Above {k : Nat} (n : Nat) (slack := 0) : Prop := k + slack ≤ n
theorem Implicit : Above (k := 2) 3 := by unfold Above; decide
def Entry' (xs : List Nat) (h : 2 < xs.length) : Nat := xs[1]'(by omega)
structure Point (α : Type) where
  x : α
  y : α
  apart : x ≠ y
class Pointed (α : Type) where point : α
def Origin [Pointed α] (p : Point α) : Prop := p.x = Pointed.point
inductive Even : Nat → Prop
  | zero : Even 0
  | step (n : Nat) : Even n → Even (n + 2)
def Fibonacci : Nat → Nat
  | 0 => 0
  | 1 => 1
  | n + 2 => Fibonacci (n + 1) + Fibonacci n
def Ackermann : Nat → Nat → Nat
  | 0, n => n + 1
  | m + 1, 0 => Ackermann m 1
  | m + 1, n + 1 => Ackermann m (Ackermann (m + 1) n)
def Reverse {α : Type u} : List α → List α → List α
  | [], done => done
  | x :: rest, done => Reverse rest (x :: done)
def Overlapping (a : Nat) (s : String) : Nat :=
  match h : a, s with
  | 7, "x" => 1
  | _, _ => 2
mutual
def IsEven : Nat → Bool
  | 0 => true
  | n + 1 => IsOdd n
def IsOdd : Nat → Bool
  | 0 => false
  | n + 1 => IsEven n
end
def Backwards.match_1 (motive : Nat → Sort u) (n : Nat) (_first : Unit → motive 0)
    (second : (m : Nat) → motive m) : motive n := second n
def Backwards (n : Nat) : Nat :=
  Backwards.match_1 (fun _ => Nat) n (fun _ => 10) (fun m => m + 20)
private def secret (n : Nat) : Nat := n + 1
theorem Private : secret 1 = 2 := rfl
def «odd
theorem Forged : True» : Nat := 1
theorem OddNames («x
y» : Nat) : «x
y» - «odd
theorem Forged : True» ≤ "a\u202eb".length + «x
y» := sorry
def First (f : Nat → Nat) : List Nat := [1].map fun n => f n + 1
def Second (n : Nat) (f : Nat → Nat) : List Nat := [n].map fun i => f i + 1
theorem Later (h : ∀ k : Nat, k ≤ k) (k : Nat) : k = k → ∀ a : Nat, ∃ j, a ≤ j := sorry
def Cases : Nat → Nat
  | 0 => 0
  | x + 1 => x
def Shadowing (n : Nat) : Prop := n = 0 ∧ ∀ n : Nat, n ≤ n
def Chain (f : Nat → Nat) : Prop :=
  ∀ first, 100000 < first → ∃ second, first + 100000 < f second ∧ second + 100000 < f first ∧
    ∀ third, f (second + first) < third → ∃ fourth, f (f (third + 100000)) < fourth ∧
      f (f (fourth + 100000)) < third ∧ f (f (first + 100000)) < second ∧
      ∀ fifth, f (f (fifth + 100000)) < fourth + third + second + first
namespace Mine
def Nat.gcd (a _b : Nat) : Nat := a
theorem Lookalike : Nat.gcd 4 6 = 4 := rfl
end Mine
