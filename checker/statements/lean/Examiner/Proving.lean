/-
Has Lean's own tactics, and the library's where it has them, prove a closed proposition.
-/
import Examiner.Search

open Lean Meta

namespace Examiner

/-- With the tablet's definitions written out, but for the recursive ones. -/
def unfoldOwn (e : Expr) : MetaM Expr := do
  let env ← getEnv
  let plain (name : Name) := match env.find? name with
    | some c@(.defnInfo d) =>
      if isOwn env name && !isRecursive c && !isMatcherCore env name && !isAuxRecursor env name
      then some d else none
    | _ => none
  zetaReduce (← writeOut plain e)

def byTactic (tactic : String) (goal : Expr) : MetaM Bool := withoutModifyingState do
  let .ok code := Parser.runParserCategory (← getEnv) `tactic s!"(intros; {tactic})" | return false
  let done ← withLCtx {} #[] <| bounded 5000 do
    Core.resetMessageLog
    let proof ← mkFreshExprSyntheticOpaqueMVar goal
    let (left, _) ← Elab.runTactic proof.mvarId! code { errToSorry := false }
    let proof ← instantiateMVars proof
    let failed := (← Core.getMessageLog).hasErrors || proof.hasSyntheticSorry || proof.hasExprMVar
    return if left.isEmpty && !failed then some () else none
  return done.isSome

inductive Outcome
  | proved
  | refuted (witness : Witness)
  | unsettled

def Outcome.isProved : Outcome → Bool
  | .proved => true
  | _ => false

/-- A tactic that the library lacks does not parse, and costs nothing. -/
def tactics :=
  let products := ["Nat.le_mul_self", "Nat.le_self_pow", "Nat.le_mul_of_pos_left", "Nat.mul_pos",
    "Nat.le_mul_of_pos_right", "Nat.pow_pos", "Nat.pow_le_pow_left", "Nat.pow_le_pow_right",
    "Nat.mul_le_mul", "Nat.mul_ne_zero"].map (s!" | (apply {·} <;> omega)")
  ["omega", "grind", "simp_all <;> omega", "first" ++ String.join products, "positivity", "nlinarith"]

/-- For the condition of a default value, with its row's `own` tactics for each conjunct. -/
def tacticsForDefault (own : List String) : List String :=
  let each := "and_intros <;> first | assumption | infer_instance | exact ⟨_, by assumption⟩ | omega"
  each :: own.map (s!"{each} | {·}") ++ tactics.drop 1

partial def sides (p : Expr) : List Expr :=
  p.and?.elim [p] fun (a, b) => sides a ++ sides b

/-- Also assumes each side of a conjunction, and each hypothesis about all natural numbers at 0, at
1 and at each variable. -/
def withInstances (goal : Expr) : MetaM Expr := forallTelescope goal fun xs claim => do
  let naturals ← xs.filterM fun x => return (← inferType x).isConstOf ``Nat
  let mut claim := claim
  for x in xs do
    let type ← inferType x
    if type.and?.isSome then claim ← (sides type).foldrM (mkArrow · ·) claim
    if let p@(.forallE _ (.const ``Nat _) body _) := type then
      if ← isProp p then
        for n in #[mkNatLit 0, mkNatLit 1] ++ naturals.extract 0 4 do
          claim ← mkArrow (body.instantiate1 n) claim
  mkForallFVars xs claim

def settle (goal : Expr) (tactics := tactics) : MetaM Outcome := do
  if let some witness ← search false goal 150 then return .refuted witness
  let unfolded := (← attempt (unfoldOwn goal >>= withInstances)).getD goal
  if ← (tactics.take 1).anyM (byTactic · unfolded) then return .proved
  if let some witness ← search false goal 1500 then return .refuted witness
  if (← search true goal 1500).isSome then return .proved
  return if ← (tactics.drop 1).anyM (byTactic · unfolded) then .proved else .unsettled

/-- A polynomial's value, given those of all that is no sum, product or fixed power. Under the
subtraction of a numeral it is periodic too, from that numeral on. -/
partial def polynomial (value : Expr → StateM (Array Expr × Nat) Int) (e : Expr) :
    StateM (Array Expr × Nat) Int := do
  if let some n := e.nat? then return n
  let both (operator : Name) (own : List Name) := own.findSome? (operands? e operator)
  let go := polynomial value
  if let some (a, b) := both ``HAdd.hAdd [``instAddNat, ``Int.instAdd] then return (← go a) + (← go b)
  if let some (a, b) := both ``HMul.hMul [``instMulNat, ``Int.instMul] then return (← go a) * (← go b)
  if let some (a, b) := both ``HSub.hSub [``Int.instSub] then return (← go a) - (← go b)
  if let some (a@(.fvar _), b) := both ``HSub.hSub [``instSubNat] then
    if let some n := b.nat? then
      modify fun (atoms, reach) => (atoms, max reach n)
      return max 0 ((← go a) - n)
  if e.isAppOfArity ``HPow.hPow 6 && e.appArg!.nat?.any (· ≤ 16) then
    return (← go (e.getArg! 4)) ^ e.appArg!.nat?.get!
  value e

/-- Whether `m` divides the polynomial `e` everywhere, by trying every remainder. -/
def alwaysDivides (m : Nat) (e : Expr) : Bool := Id.run do
  let note (atom : Expr) : StateM (Array Expr × Nat) Int := do
    modify fun (atoms, reach) => (if atoms.contains atom then atoms else atoms.push atom, reach)
    return 0
  let (_, atoms, reach) := (polynomial note e).run (#[], 0)
  let base := m + reach
  if m == 0 || base ^ atoms.size > 2000 then return false
  return (List.range (base ^ atoms.size)).all fun point =>
    let value (atom : Expr) := pure (Int.ofNat (point / base ^ atoms.idxOf atom % base))
    let (result, _) := (polynomial value e).run (#[], 0)
    result % (m : Int) == 0

end Examiner
