-- Each kind of declaration, in an export that is small enough to damage thousands of times.
-- Small.ndjson holds `Quot`, `sound` and `unsound`, with all that they rest on.
inductive Rose where
  | node (children : List Rose)

structure Box where
  item : Nat

noncomputable section

def double (n : Nat) : Nat := Nat.rec .zero (fun _ twice => .succ (.succ twice)) n

def two : Nat := let box := Box.mk (nat_lit 1); double box.item

opaque tree : Rose := .node .nil

axiom allowed : Eq tree tree

theorem uses_allowed : Eq tree tree := allowed

theorem sound : Eq two (nat_lit 2) := (fun _ : Eq tree tree => Eq.refl two) uses_allowed

axiom cheat : Eq two (nat_lit 3)

opaque wrapped : Eq two (nat_lit 3) := cheat

theorem unsound : Eq two (nat_lit 3) := wrapped
