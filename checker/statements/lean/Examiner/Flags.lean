/-
Walks a statement with the hypotheses that hold at each place, and reports what Lean cannot show to
be safe there. `checker/statements/wording.py` makes a sentence of each finding.
-/
import Examiner.Printing
import Examiner.Proving

open Lean Meta SubExpr

namespace Examiner

structure Finding where
  kind : String
  place : Pos
  term : String := ""
  values : Array (String × String) := #[]
  /-- Values were found at which it goes wrong. Without that, it only was not shown to be safe. -/
  refuted : Bool := false

/-- A row of `checker/statements/defaults.py`. -/
structure Default where
  name : String
  /-- Which explicit argument the function needs, at the least, to have a value. -/
  arguments : Nat
  /-- Each is enough. They call the explicit arguments `a`, `b`, `c` and `d`, and the first of all `t`. -/
  safe : Array String
  tactics : List String
  deriving FromJson

structure Scope where
  report : Finding → IO Unit
  defaults : NameMap Default
  /-- The hypotheses from the one being read onwards. No term may be vouched for by itself. -/
  later : Array Expr := #[]
  /-- Further conditions, under each of which the value of the term being read does not matter. -/
  moot : Array Expr := #[]

abbrev FlagM := ReaderT Scope NoteM

/-- Out of the scope of all that it does not mention, which would rename its own variables. -/
def brief (e : Expr) : NoteM String := do
  let (scope, used) := (← getLCtx, ← (collectFVars {} e).addDependencies)
  let hide scope (d : LocalDecl) := if used.fvarSet.contains d.fvarId then scope else scope.setUserName d.fvarId `_hidden
  withLCtx' (scope.foldl hide scope) do return oneLine (← formatAt .root e)

def flag (kind : String) (place : Pos) (term : Option Expr := none) (outcome := Outcome.unsettled)
    (relevant : Name → Bool := fun _ => true) : FlagM Unit := do
  let witness := match outcome with | .refuted witness => witness.outermost | _ => #[]
  let values ← withLCtx {} #[] <| (witness.filter (relevant ·.1)).mapM fun (name, value) =>
    return (toString name.eraseMacroScopes, oneLine (← ppExpr value))
  let term := (← term.mapM (brief ·)).getD ""
  (← read).report { kind, place, values, term, refuted := outcome matches .refuted _ }

/-- `claim` under all that is in scope, without the later hypotheses that hold `term`. -/
def closed (claim : Expr) (term : Option Expr := none) : FlagM Expr := do
  let later := (← read).later
  let mut (kept, dropped) := (#[], #[])
  for x in (← getLCtx).getFVars do
    let type ← inferType x
    let isCircular := later.contains x && term.all (·.occurs type)
    if isCircular || type.hasAnyFVar (dropped.contains <| .fvar ·) then dropped := dropped.push x
    else kept := kept.push x
  -- The proofs that a structure carries are hypotheses too.
  let mut claim := claim
  for x in kept do
    let type ← whnfD (← inferType x)
    let .const name levels := type.getAppFn | continue
    unless name == ``Subtype || isOwn (← getEnv) name do continue
    let .inductInfo { ctors := [made], numIndices := 0, .. } ← getConstInfo name | continue
    let mut fields ← instantiateForall (← inferType (.const made levels)) type.getAppArgs
    for i in [0:(← getConstInfoCtor made).numFields] do
      if ← isProp fields.bindingDomain! then claim ← mkArrow fields.bindingDomain!.headBeta claim
      let field := if name == ``Subtype && i == 0
        then mkAppN (.const ``Subtype.val levels) (type.getAppArgs.push x) else Expr.proj name i x
      fields := fields.bindingBody!.instantiate1 field
  zetaReduce (← mkForallFVars kept claim)

def namedIn (e : Expr) : MetaM (Name → Bool) := do
  let names ← (collectFVars {} (← zetaReduce e)).fvarIds.mapM (·.getUserName)
  return names.contains

/-- Flags `e` unless Lean shows one of `conditions`, and says whether it did. Only values that
refute the first are shown, since the others may ask for more than is needed. -/
def require (kind : String) (place : Pos) (e : Expr) (conditions : Array Expr) (tactics := tactics) :
    FlagM Bool := do
  let mut outcomes := #[]
  for condition in conditions do
    let outcome ← settle (← closed ((← read).moot.foldl mkOr condition) e) tactics
    if outcome.isProved then return false
    outcomes := outcomes.push outcome
  flag kind place e (outcomes.getD 0 .unsettled) (← namedIn e)
  return true

def elaborate (text : String) (args : Array Expr) : MetaM (Option Expr) := do
  let .ok code := Parser.runParserCategory (← getEnv) `term text | return none
  bounded 5000 <| Elab.Term.TermElabM.run' <| Elab.Term.withoutErrToSorry do
    let code ← code.replaceM fun part => do
      let some arg := ([`t, `a, `b, `c, `d].idxOf? part.getId).bind (args[·]?) | return none
      return some (← Elab.Term.exprToSyntax arg)
    let made ← Elab.Term.elabTermEnsuringType code (some (.sort .zero))
    Elab.Term.synthesizeSyntheticMVarsNoPostponing
    let made ← instantiateMVars made
    return if made.hasMVar || made.hasSorry then none else some made

def isNotZero (e : Expr) : MetaM (Option Expr) :=
  attempt do mkAppM ``Ne #[e, ← mkNumeral (← inferType e) 0]

def checkDivision (place : Pos) (e a b : Expr) (isWhole : Bool) : FlagM Unit := do
  -- A group has no zero to divide by.
  let some nonzero ← isNotZero b | return
  unless isWhole do return ← discard (require "zero divisor" place e #[nonzero])
  let isPlain := !a.getUsedConstants.any (isOwn (← getEnv))
  if isPlain && b.nat?.any (alwaysDivides · a) then return
  let exact ← mkEq (← mkAppM ``HMod.hMod #[a, b]) (← mkNumeral (← inferType a) 0)
  let mayBeZero : FlagM Bool := do return !(← settle (← closed nonzero e)).isProved
  if ← pure (!b.nat?.any (· > 0)) <&&> mayBeZero then
    let outcome ← settle (← closed (← mkArrow nonzero exact) e)
    if outcome.isProved then discard (require "zero divisor" place e #[nonzero])
    else flag "rounding or zero" place e outcome (← namedIn e)
  else discard (require "rounding" place e #[exact])

def checkOperation (place : Pos) (e : Expr) (explicit : Array Expr) (isCongruence : Bool) : FlagM Unit := do
  let (head, env) := (e.getAppFn.constName, ← getEnv)
  let args := e.getAppArgs
  let isOperator := [``HSub.hSub, ``HDiv.hDiv, ``HMod.hMod].contains head && args.size == 6
  if isOperator || ([``Nat.sub, ``Nat.div, ``Nat.mod].contains head && args.size == 2) then
    let (a, b) := (explicit[0]!, explicit[1]!)
    let types := [← inferType a, ← whnfR (← inferType a)].map (·.getAppFn.constName)
    let isWhole := types.contains ``Nat || types.contains ``Int
    -- The tablet's own operator is marked in the print, and has its definition read.
    if isOperator && isWhole && args[3]!.getUsedConstants.any (isOwn env) then return
    if head == ``HSub.hSub || head == ``Nat.sub then
      if types.any [``Nat, `NNReal, `ENNReal, `ENat, `NNRat].contains then
        discard (require "subtraction" place e (← attempt (mkAppM ``LE.le #[b, a])).toArray)
    else if head == ``HDiv.hDiv || head == ``Nat.div then checkDivision place e a b isWhole
    else if isWhole && !isCongruence && !b.nat?.any (· > 0) then
      discard (require "remainder" place e (← isNotZero b).toArray)
  else if head == ``Nat.pred && args.size == 1 then
    discard (require "subtraction" place e #[mkNatLE (mkNatLit 1) args[0]!])
  else if head == ``GetElem?.getElem! && args.size == 8 then
    discard (require "index" place e #[args[3]!.beta explicit])
  else if let some row := (← read).defaults.find? head then
    if explicit.size < row.arguments then return
    let mut conditions ← row.safe.filterMapM (elaborate · (args.extract 0 1 ++ explicit))
    if head == ``Inv.inv then
      let some nonzero ← isNotZero explicit[0]! | return
      let type ← inferType explicit[0]!
      unless type.isAppOf `Matrix || type.isForall do conditions := #[nonzero]
    discard (require s!"default {row.name}" place e conditions (tacticsForDefault row.tactics))

def isEmptyType (type : Expr) : MetaM Bool := do
  let some (found, isAll) ← attempt ((values type 0).run ⟨0, #[]⟩ |>.run' 50) | return false
  return found.isEmpty && isAll

/-- Only a conclusion other than `False` makes impossible hypotheses a surprise. -/
def checkHypotheses (root : Pos) (xs : Array Expr) (body : Expr) (isTop : Bool) : FlagM Unit := do
  let types ← xs.mapM (inferType ·)
  let mut suspects ← (Array.range xs.size).filterM (isProp types[·]!)
  if suspects.isEmpty then
    suspects ← (Array.range xs.size).filterM (isEmptyType types[·]!)
  if suspects.isEmpty || body.isFalse then return
  let impossible (tactics : List String) : FlagM Bool := do
    return (← settle (← closed (mkConst ``False)) tactics).isProved
  unless ← impossible (if isTop then tactics else tactics.take 1) do return
  let outer := xs.foldl (·.erase ·.fvarId!) (← getLCtx)
  if ← pure !isTop <&&> withLCtx' outer (impossible (tactics.take 1)) then return
  flag (if isTop then "contradiction" else "empty case") (root.pushNthBindingDomain suspects.back!)

partial def conjuncts (place : Pos) (p : Expr) : Array (Pos × Expr) :=
  match p.and? with
  | some (a, b) => conjuncts (place.pushNaryArg 2 0) a ++ conjuncts (place.pushNaryArg 2 1) b
  | none => #[(place, p)]

def assuming (facts : List Expr) (k : FlagM Unit) (isLater := false) : FlagM Unit :=
  facts.foldr (init := k) fun fact k => withLocalDeclD `h fact fun h =>
    withReader (fun s => if isLater then { s with later := s.later.push h } else s) k

/-- Two implications side by side are a distinction of cases, and no slip. -/
def checkExistence (witnesses : Array Expr) (place : Pos) (body : Expr) : FlagM Unit := do
  let parts := conjuncts place body
  let isImplication : Expr → MetaM Bool
    | .forallE _ premise result _ => pure (!result.isFalse) <&&> isProp premise
    | _ => pure false
  let #[(place, p)] ← parts.filterM (fun part => isImplication part.2) | return
  let premise := p.bindingDomain!
  unless premise.hasAnyFVar (witnesses.contains <| .fvar ·) do return
  assuming (parts.toList.map (·.2) |>.filter (· != p)) do
    unless (← settle (← closed premise)).isProved do flag "exists" place premise

/-- These apply a function only to the members of a collection. -/
def isOverMembers (head : Name) : Bool :=
  [``List, ``Array, `Finset, `Multiset, `Set].contains head.getPrefix && head.isStr &&
    ["map", "all", "any", "filter", "countP", "flatMap", "filterMap", "sum", "prod", "image", "sup",
      "biUnion"].contains head.getString!

mutual

partial def walkBinders (root : Pos) (xs : Array Expr) : FlagM Unit := do
  for x in xs, i in [0:xs.size] do
    let type ← inferType x
    -- Variables of one type share its print.
    unless (← xs[i + 1]?.mapM (inferType ·)) == some type && !(← isProp type) do
      withReader (fun s => { s with later := s.later ++ xs.extract i }) do
        walk (root.pushNthBindingDomain i) type

partial def walkMatch (place : Pos) (e : Expr) (m : MatcherApp) : FlagM Unit := do
  let at_ (i : Nat) := place.pushNaryArg e.getAppNumArgs (m.params.size + 1 + i)
  for d in m.discrs, i in [0:m.discrs.size] do walk (at_ i) d
  for r in m.remaining, i in [0:m.remaining.size] do walk (at_ (m.discrs.size + m.alts.size + i)) r
  let type ← inferType (mkAppN (.const m.matcherName m.matcherLevels.toList) m.params)
  -- For each alternative, the claim that it applies, as a function of its variables.
  let claims ← forallBoundedTelescope type (some 1) fun _ type => do
    forallBoundedTelescope (← instantiateForall type m.discrs) m.alts.size fun alts _ =>
      alts.mapM fun alt => do
        forallTelescope (← inferType alt) fun ys result => do
          let equations ← (m.discrs.zip result.getAppArgs).mapM fun (d, p) => mkEqHEq d p
          mkLambdaFVars ys (mkAndN equations.toList)
  let mut missed := []
  for alt in m.alts, claim in claims, n in m.altNumParams, i in [0:m.alts.size] do
    lambdaBoundedTelescope alt n fun ys body =>
      assuming (if ys.size == n then claim.beta ys :: missed else []) do
        walk ((at_ (m.discrs.size + i)).pushNthBindingBody ys.size) body
    missed := (← lambdaTelescope claim fun ys body => do
      mkForallFVars (ys.filter (body.containsFVar ·.fvarId!)) (mkNot body)) :: missed

partial def walkApplication (place : Pos) (e : Expr) (witnesses : Array Expr) (isCongruence : Bool) : FlagM Unit := do
  let (f, args) := (e.getAppFn, e.getAppArgs)
  let at_ (i : Nat) := place.pushNaryArg args.size i
  let part (i : Nat) (facts : List Expr := []) (isLater := false) :=
    assuming facts (walk (at_ i) args[i]!) isLater
  let is (b : Expr) (value : Bool) := mkEq b (toExpr value)
  let plainly (k : FlagM Unit) := withReader ({ · with moot := #[] }) k
  match_expr e with
  | And a b => part 0 [b] true; part 1 [a]
  | Or a b => part 0 [mkNot b] true; part 1 [mkNot a]
  | Bool.and a b => part 0 [← is b true] true; part 1 [← is a true]
  | Bool.or a b => part 0 [← is b false] true; part 1 [← is a false]
  | ite _ c _ _ _ => part 1; part 3 [c]; part 4 [mkNot c]
  | cond _ c _ _ => part 1; part 2 [← is c true]; part 3 [← is c false]
  | Exists _ body =>
    lambdaBoundedTelescope body 1 fun xs body => do
      let inner := (at_ 1).pushNthBindingBody xs.size
      walkBinders (at_ 1) xs
      checkExistence (witnesses ++ xs) inner body
      for (place, p) in conjuncts inner body do
        let others := (conjuncts inner body).toList.filter (·.1 != place) |>.map (·.2)
        assuming others (walk place p (witnesses ++ xs)) true
  | _ =>
    let s ← if f.isConst then constantSignature f.constName! else signatureOf (← inferType f)
    let explicit := (Array.range args.size).filter fun i => s.infos[i]?.all (·.isExplicit)
    unless f.isConst do plainly (walk (place.pushNaryFn args.size) f)
    let isRemainder (e : Expr) := e.isAppOfArity ``HMod.hMod 6
    -- Divisibility and congruence keep their usual meanings at the modulus 0.
    let compares := [``Eq, ``Ne, ``BEq.beq, ``bne].contains f.constName &&
      explicit.all fun i => isRemainder args[i]! || args[i]!.nat? == some 0
    for i in explicit do
      let other := (explicit.find? (· != i)).map (args[·]!)
      if isOverMembers f.constName && args[i]!.isLambda && explicit.size == 2 then
        plainly <| lambdaBoundedTelescope args[i]! 1 fun xs body => do
          let member ← attempt (mkAppM ``Membership.mem #[other.get!, xs[0]!])
          assuming member.toList (walk (at_ i).pushBindingBody body)
      else if (operands? e ``HMul.hMul ``instMulNat).isSome && !args[i]!.occurs other.get! then
        let zero ← mkEq other.get! (mkNatLit 0)
        let counts := !other.get!.nat?.isSome && (other.get!.find? (·.isAppOf ``HSub.hSub)).isNone
        withReader (fun s => if counts then { s with moot := s.moot.push zero } else s) (part i)
      else plainly (walk (at_ i) args[i]! (isCongruence := compares))
    checkOperation place e (explicit.map (args[·]!)) isCongruence

partial def walk (place : Pos) (e : Expr) (witnesses : Array Expr := #[]) (isCongruence := false) :
    FlagM Unit := withIncRecDepth do
  checkSystem "flags"
  if e.isFVar || e.isSort || e.isLit || e.nat?.isSome || (← isProof e) then return
  match e with
  | .forallE .. => forallTelescope e fun xs body => do
    walkBinders place xs
    if ← isProp e then checkHypotheses place xs body (place == rootOf 0)
    walk (place.pushNthBindingBody xs.size) body
  | .lam .. => lambdaTelescope e fun xs body => do
    walkBinders place xs
    walk (place.pushNthBindingBody xs.size) body
  | .letE name type value body _ =>
    walk place.pushLetValue value
    withLetDecl name type value fun x => walk place.pushLetBody (body.instantiate1 x)
  | .proj _ _ inner => walk place.pushProj inner
  | _ =>
    if let some m ← matchMatcherApp? e then walkMatch place e m
    else walkApplication place e witnesses isCongruence

end

/-- Flags a property that holds always or never, and says whether it did. -/
def checkTrivial (c : ConstantInfo) (place : Pos) : FlagM Bool := do
  forallTelescopeReducing c.type fun xs result => do
    let applied := mkAppN (.const c.name (c.levelParams.map .param)) xs
    unless result.isProp || result.isConstOf ``Bool do return false
    let claim ← if result.isProp then pure applied else mkEq applied (toExpr true)
    let spelled ← if c.isInductive then (·.getD claim) <$> fieldsAsProposition? claim else pure claim
    for (kind, constant, goal) in [("always", ``True, spelled), ("never", ``False, mkNot spelled)] do
      -- A closed proposition is true or false anyway. It is trivial only where it says just that.
      let isTrivial ← if xs.isEmpty then pure ((← unfoldOwn claim).isConstOf constant)
        else pure (← settle (← mkForallFVars xs goal)).isProved
      if isTrivial then
        flag kind place
        return true
    return false

/-- An argument that is only handed on to the recursive call is not used. -/
def checkArguments (c : DefinitionVal) : FlagM Unit := lambdaTelescope c.value fun xs body => do
  let result ← instantiateForall c.type xs
  let data ← xs.filterM fun x => return !(← isProof x)
  let types := (← data.mapM (inferType ·)).push result
  for x in xs, i in [0:xs.size] do
    let d ← x.fvarId!.getDecl
    if d.binderInfo.isInstImplicit || !data.contains x || d.type.isConstOf ``Unit then continue
    if types.any (·.containsFVar x.fvarId!) then continue
    let used ← transform body (pre := fun e => do
      if ← isProof e then return .done (mkConst ``True.intro)
      if e.isAppOf c.name && e.getAppArgs[i]? == some x then
        return .done (mkAppN e.getAppFn (e.getAppArgs.eraseIdx! i))
      return .continue)
    unless used.containsFVar x.fvarId! do
      let name := if d.userName.hasMacroScopes then "" else toString d.userName
      (← read).report { kind := "unused", place := (rootOf 1).pushNthBindingDomain i, term := name }

def findFlags (c : ConstantInfo) (isProved : Bool) : FlagM Unit := do
  match c with
  | .defnInfo d =>
    if ← isImmaterial d.type then return
    let arity := d.value.getNumHeadLambdas
    unless ← checkTrivial c ((rootOf 1).pushNthBindingBody arity) do checkArguments d
    lambdaTelescope d.value fun xs _ => do
      walk ((rootOf 0).pushNthBindingBody arity) (← instantiateForall d.type xs)
    walk (rootOf 1) d.value
  | .inductInfo t =>
    discard (checkTrivial c ((rootOf 0).pushNthBindingBody t.numParams))
    for made in t.ctors, i in [2:t.ctors.length + 2] do walk (rootOf i) (← getConstInfo made).type
  | _ =>
    walk (rootOf 0) c.type
    if !isProved && (← isProp c.type) then
      if let some witness ← search false c.type then
        flag "counterexample" ((rootOf 0).pushNthBindingBody c.type.getNumHeadForalls) none (.refuted witness)

end Examiner
