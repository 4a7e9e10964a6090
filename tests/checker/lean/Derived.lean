/-
Damages what the kernel has derived from a type, as a fault of its own would, and prints what the
guards say to each damage.
-/
import Guards

open Lean Trellis

inductive Rose | leaf | node (next : Rose) (below : List Rose)

/-- Changes the term under all the leading binders. -/
def inside (change : Expr → Expr) : Expr → Expr
  | .lam name type body info => .lam name type (inside change body) info
  | e => change e

def rules (change : RecursorRule → RecursorRule) : ConstantInfo → ConstantInfo
  | .recInfo c => .recInfo { c with rules := c.rules.dropLast ++ [change c.rules.getLast!] }
  | c => c

def field (type : Expr) : ConstantInfo → ConstantInfo
  | .ctorInfo c => .ctorInfo { c with type := mkForall `x .default type c.type }
  | c => c

def damages : List (Name × (ConstantInfo → ConstantInfo)) := [
  (`Rose, id),
  -- Without its last induction hypothesis, the right side still has a type.
  (`Rose.rec, rules fun r => { r with rhs := inside (·.appFn!) r.rhs }),
  (`Rose.rec_1, rules fun r => { r with rhs := inside (·.appArg!) r.rhs }),
  (`Rose.rec, rules fun r => { r with nfields := 1 }),
  (`Rose.rec_1, fun | .recInfo c => .recInfo { c with type := c.type.app c.type } | c => c),
  (`Rose.leaf, field (.app (mkConst ``List [0]) (.proj ``Prod 0 (mkNatLit 0)))),
  (`Rose.leaf, field (mkConst `_nested.List_1))]

#eval show CoreM Unit from do
  let before := (← importModules #[{ module := `Init.Prelude }] {}).toKernelEnv
  let after := (← getEnv).toKernelEnv
  for (name, damage) in damages do
    let made := (Guards.derived after ``Rose).get!.map fun c => if c.name == name then damage c else c
    IO.println <| match Guards.checkDerived {} before after made with
      | .ok _ => "accepted"
      | .error (.other why) => why
      | .error _ => "undecided"
