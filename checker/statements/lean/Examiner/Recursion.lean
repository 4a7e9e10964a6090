/-
Reads a recursive definition back from the form that Lean compiled it to.

That form passes round a table of the earlier values, or a function that gives them. A look-up in it
is a recursive call, by the equation of `brecOn` or `fix`. Any other use of it, and we give up.
-/
import Lean

open Lean Meta

namespace Examiner

/-- A use of the table: the arguments that it stands for a call with. -/
abbrev LookUp := Expr → Array Expr → MetaM (Option (Array Expr))

partial def tableOf : Expr → Expr
  | .proj _ _ inner => tableOf inner
  | e => e

/-- Reducing `n + 2` leaves `Nat.add n 1` and `Nat.add n 0` behind. -/
def tidy : Expr → Expr
  | mkApp2 (.const ``Nat.add _) n k => if k.nat? == some 0 || k.rawNatLit? == some 0 then n else mkNatAdd n k
  | e => e

/-- Which entry `chain` picks is read from its type, with the motive made opaque. -/
def structuralLookUp (motiveAt : Nat) : LookUp := fun chain rest => do
  let table := tableOf chain
  let type := (← inferType table).headBeta
  let args := type.getAppArgs
  let some motive := args[motiveAt]? | return none
  withLocalDeclD `C (← inferType motive) fun c =>
    withLocalDeclD `t (mkAppN type.getAppFn (args.set! motiveAt c)) fun t => do
      let entry := (← inferType (chain.replaceFVar table t)).headBeta
      return if entry.getAppFn == c then some (entry.getAppArgs.map tidy ++ rest) else none

def wellFoundedLookUp : LookUp := fun f rest =>
  return if f.isFVar && rest.size ≥ 2 then some (#[rest[0]!] ++ rest.extract 2) else none

/-- Several arguments are packed into one pair. -/
partial def unpack (key value : Expr) : Option (Array (Expr × Expr)) := do
  if key.isFVar then return #[(key, value)]
  guard (key.isAppOfArity ``PSigma.mk 4 && value.isAppOfArity ``PSigma.mk 4)
  return (← unpack (key.getArg! 2) (value.getArg! 2)) ++ (← unpack key.appArg! value.appArg!)

partial def withoutTable (call : Expr → MetaM (Option Expr)) (tables : Array Expr) (e : Expr) :
    MetaM Expr :=
  transform e (skipConstInApp := true) (pre := fun e => do
    if tables.contains (tableOf e.getAppFn) then
      let some called ← call e | throwError "the table is used in another way"
      return .visit called
    let some m ← matchMatcherApp? e (alsoCasesOn := true) | return .continue
    unless m.remaining[0]?.any tables.contains do return .continue
    if m.matcherName == ``PSigma.casesOn && m.discrs[0]!.isAppOfArity ``PSigma.mk 4 then
      return .visit (m.alts[0]!.beta (m.discrs[0]!.getAppArgs.extract 2 ++ m.remaining))
    let (motive, level) ← lambdaTelescope m.motive fun xs body => do
      unless body.isArrow do throwError "the result depends on the table"
      return (← mkLambdaFVars xs body.bindingBody!, ← getLevel body.bindingBody!)
    let alts ← (m.alts.zip m.altNumParams).mapM fun (alt, n) =>
      lambdaBoundedTelescope alt (n + 1) fun xs body => do
        unless xs.size == n + 1 do throwError "an alternative does not take the table"
        let body ← withoutTable call (tables.push xs.back!) body
        if body.containsFVar xs.back!.fvarId! then throwError "the table is left over"
        mkLambdaFVars xs.pop body
    let matcherLevels := m.uElimPos?.elim m.matcherLevels (m.matcherLevels.set! · level)
    return .visit { m with motive, alts, matcherLevels, remaining := m.remaining.extract 1 }.toExpr)

def readBack (self value : Expr) : MetaM Expr := lambdaTelescope value fun xs body => do
  let .const head _ := body.getAppFn | failure
  let args := body.getAppArgs
  -- The arguments that stay the same, the step, the ones that it recurses on, and any others.
  let (fixed, step, keys, rest, lookUp) ←
    if head == ``WellFounded.fix || head == `WellFounded.Nat.fix then do
      let i := if head == ``WellFounded.fix then 4 else 3
      guard (args.size ≥ i + 2)
      pure (args.extract 0 i, args[i]!, #[args[i + 1]!], args.extract (i + 2), wellFoundedLookUp)
    else do
      guard (isBRecOnRecursor (← getEnv) head)
      let type ← getConstInfoInduct head.getPrefix
      let i := type.numParams + type.numIndices + 2
      guard (type.numTypeFormers == 1 && args.size > i)
      pure (args.extract 0 (type.numParams + 1), args[i]!, args.extract (type.numParams + 1) i,
        args.extract (i + 1), structuralLookUp type.numParams)
  let varying := keys ++ rest
  let some pairs := varying.mapM fun key => unpack key key | failure
  let variables := pairs.flatten.map (·.1)
  guard (variables.toList.eraseDups.length == variables.size)
  guard <| (fixed.push step).all fun e => !e.hasAnyFVar (variables.contains <| .fvar ·)
  let call (e : Expr) : MetaM (Option Expr) := do
    let some given ← lookUp e.getAppFn e.getAppArgs | return none
    if given.size < varying.size then
      let longer ← etaExpand e
      return if longer.isLambda then some longer else none
    let some pairs := (varying.zip given).mapM fun (key, value) => unpack key value | return none
    let args := xs.map fun x => (pairs.flatten.find? (·.1 == x)).elim x (·.2)
    return mkAppN self (args ++ given.extract varying.size)
  let opened := step.beta keys
  withLocalDeclD `table (← whnf (← inferType opened)).bindingDomain! fun table => do
    let body ← withoutTable call #[table] (opened.beta (#[table] ++ rest))
    guard (!body.containsFVar table.fvarId!)
    mkLambdaFVars xs body

/-- The value of `c` in terms of `c` itself, where it is recursive and that can be told. -/
def recursiveValue? (c : DefinitionVal) : MetaM (Option Expr) :=
  try some <$> readBack (.const c.name (c.levelParams.map .param)) c.value catch _ => pure none

end Examiner
