/-
Inductive types that the kernel of Lean 4.33.0 accepts. The guards take only those in `Good`.
-/
import Lean.Elab.Command

open Lean

namespace Good

def Property (α : Type u) := α → Prop
def Relation (α : Type u) := let β := α; id α → Property β

inductive Even : Property Nat
  | zero : Even 0
  | next (n) : Even n → Even (n + 2)

inductive Same (α : Type u) : Relation α
  | refl (a : α) : Same α a a

inductive Vec (α : Type u) : Nat → Type u
  | nil : Vec α 0
  | cons {n} (head : α) (tail : Vec α n) : Vec α (n + 1)

inductive Tree (α : Type u) (β : α → Type v)
  | node (a : α) (b : Option (β a) := none) (n : Nat) (below : Vec (Nat × Tree α β) n)
  | limit (f : (a : α) → β a → List (Tree α β))

mutual
inductive Left (n : Nat) : Property Nat
  | here : Left n n
  | over (k) : Right n k → Left n (k + 1)
inductive Right (n : Nat) : Nat → Prop
  | over (k) : Left n k → Left n 0 ∧ Right n 0 → Right n (k + 1)
end

end Good

def Gate {n : Nat} (h : 0 = n) : Type := Eq.rec (motive := fun _ _ => Type) Prop h
def Second (_ : Type) (β : Type) := β

run_cmd Elab.Command.liftCoreM do
  let (nat, type) := (mkConst ``Nat, mkSort 1)
  let to (a b : Expr) := mkForall `x .default a b
  let declare levels parameters (types : List (Name × Expr × Expr)) :=
    addDecl <| .inductDecl levels parameters
      (types.map fun (name, type, made) => ⟨name, type, [⟨name.str "mk", made⟩]⟩) false
  -- Its sort is `Prop` only while the kernel can see that both sides of `h` are equal.
  let zero := mkNatLit 0
  let h := mkApp3 (mkConst ``Eq [1]) nat zero zero
  declare [] 1 [(`Gated, to h (mkApp2 (mkConst ``Gate) zero (.bvar 0)),
    to h (to nat (.app (mkConst `Gated) (.bvar 1))))]
  declare [] 0 [(`Plain, mkSort 0, to nat (mkConst `Plain)),
    (`Veiled, mkSort (.imax 1 0), to nat (mkConst `Veiled))]
  let erased (e : Expr) := mkApp2 (mkConst ``Second) e nat
  declare [] 1 [(`Argument, to type type,
    to type (to (erased (.app (mkConst `Argument) nat)) (.app (mkConst `Argument) (.bvar 1))))]
  declare [] 1 [(`Shadowed, to type type, to type <|
    to (.app (mkLambda `y .default type (erased (.app (mkConst `Shadowed) (.bvar 0)))) nat)
      (.app (mkConst `Shadowed) (.bvar 1)))]
  declare [`u] 0 [(`Universe, type, to (erased (mkConst `Universe [0])) (mkConst `Universe [.param `u]))]
