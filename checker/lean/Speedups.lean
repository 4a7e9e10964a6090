/-
The speed-ups' side of the export and the replay. `checker/speedups/` writes their jobs.

`select` maps a solution's `.olean` files, so it is believed no more than the plain exporter is.
`replay` opens none but the toolchain's own.
-/
import Exporter
import Replayer

open Lean

namespace Trellis.Speedups

open Replayer (Constant describe)

def parts : Name → Array Json
  | .anonymous => #[]
  | .str pre s => (parts pre).push (.str s)
  | .num pre i => (parts pre).push (toJson i)

def readJob (path : System.FilePath) : IO Json := do
  IO.ofExcept (Json.parse (← IO.FS.readFile path))

def field (α) [FromJson α] (job : Json) (key : String) : IO α :=
  IO.ofExcept (job.getObjValAs? α key)

def namesIn (job : Json) (key : String) : IO (Array Name) := do
  (← field (Array (Array Json)) job key).mapM fun name => name.foldlM (init := .anonymous) fun
    | pre, .str s => pure (pre.str s)
    | pre, number => pre.num <$> IO.ofExcept number.getNat?

def sysroot : IO System.FilePath := do
  let some root ← IO.getEnv "LEAN_SYSROOT" | throw (IO.userError "LEAN_SYSROOT is not set")
  return root

def load (modules : Array Name) : IO Environment := do
  initSearchPath (← sysroot)
  importModules (modules.map ({ module := · })) {} (leakEnv := true)

/-- The modules outside the toolchain that declare each constant. Lean lets two modules prove one
theorem and keeps either proof, so an export for several modules would not be each one's own. -/
def owners (env : Environment) : IO (Std.HashMap Name (List Nat)) := do
  let library := (← sysroot) / "lib" / "lean"
  let roots ← [`Init, `Std, `Lean].filterM fun root =>
    return (← findOLean root) == modToFilePath library root "olean"
  let inToolchain := env.header.moduleNames.map (roots.contains ·.getRoot)
  let mut found : Std.HashMap Name (List Nat × ConstantInfo) := {}
  for toolchain in [false, true] do
    for data in env.header.moduleData, i in [0:inToolchain.size] do
      if inToolchain[i]! != toolchain then continue
      for n in data.constNames, c in data.constants do
        if let some (others, first) := found[n]? then
          if describe first != describe c then throw (IO.userError s!"two modules declare {n}")
          found := if toolchain then found.erase n else found.insert n (i :: others, first)
        else if !toolchain then found := found.insert n ([i], c)
  return found.fold (fun all n (modules, _) => all.insert n modules) {}

/-- What `roots` use of the project outside the modules `tops`, in an order that no edit changes. -/
def beneath (env : Environment) (own : Std.HashMap Name (List Nat)) (tops : Array Nat)
    (roots : Array Name) : Array Name := Id.run do
  let mut (waiting, seen, found) := (roots.toList, ({} : NameHashSet), #[])
  repeat
    let n :: rest := waiting | break
    waiting := rest
    let (some modules, some c) := (own[n]?, env.find? n) | continue
    if seen.contains n then continue
    seen := seen.insert n
    if modules.any tops.contains then
      waiting := (Exporter.termsOf c).flatMap (·.getUsedConstants.toList) ++ waiting
    else found := found.push n
  return found.qsort Name.lt

/-- Exports `roots`, and all that the modules `whole` declare. A last line says which module each
constant is from. In a thin export, a blank line ends the part that lies beneath `modules`. -/
unsafe def select (job : Json) : IO Unit := do
  let (modules, roots) := (← namesIn job "modules", ← namesIn job "roots")
  let thin ← field Bool job "thin"
  let env ← load modules
  let own ← owners env
  let (moduleNames, data) := (env.header.moduleNames, env.header.moduleData)
  let numbers : Std.HashMap Name Nat := .ofList moduleNames.toList.zipIdx
  let whole := (← namesIn job "whole").flatMap fun m => data[numbers[m]!]!.constNames
  let write : Exporter.M Unit := do
    Exporter.emit Exporter.header
    if thin then
      discard (Exporter.leaf "sort" "0")
      (beneath env own (modules.map (numbers[·]!)) roots).forM Exporter.declare
      Exporter.emit ""
    roots.forM Exporter.declare
    -- The compiler's copy of a recursive definition is partial, so no export may hold it.
    (whole.filter (!· matches .str _ "_unsafe_rec")).forM Exporter.declare
    let from_ ← (← get).begun.toArray.mapM fun n => do
      let modules := own.getD n ((env.getModuleIdxFor? n).map (·.toNat)).toList
      return (← Exporter.name n) :: modules
    Exporter.emit <| Json.compress <| Json.mkObj [
      ("modules", toJson (moduleNames.map parts)), ("owners", toJson from_),
      ("imports", toJson (data.map (·.imports.filterMap (numbers[·.module]?))))]
  let stub c := if thin && !own.contains c.name then some (describe c).kind else none
  let out ← IO.getStdout
  (write.run (env, out)).run' { stub }
  out.flush

/-- Every constant that the terms name, as `named_by` in `checker/terms.py` finds them. -/
unsafe def mentions (e : Expr) : StateM (Std.HashSet USize × NameSet) Unit := do
  if (← get).1.contains (ptrAddrUnsafe e >>> 3) then return
  modify fun (seen, found) => (seen.insert (ptrAddrUnsafe e >>> 3), found)
  let note (n : Name) := modify fun (seen, found) => (seen, found.insert n)
  match e with
  | .app a b | .lam _ a b _ | .forallE _ a b _ => mentions a; mentions b
  | .letE _ a b c _ => mentions a; mentions b; mentions c
  | .mdata _ a => mentions a
  | .proj n _ a => note n; mentions a
  | .const n _ => note n
  | .lit (.natVal _) => note `Nat
  | .lit (.strVal _) => [`String, `String.ofList, `Char.ofNat].forM note
  | _ => pure ()

/-- The axioms that a constant of the library rests on. -/
unsafe def trace (env : Environment) (n : Name) :
    StateRefT (Std.HashMap Name (List Name)) IO (List Name) := do
  if let some known := (← get)[n]? then return known
  let some c := env.find? n | throw (IO.userError s!"the library has no {n}")
  if c.isUnsafe || c.isPartial then throw (IO.userError s!"{n} is unsafe or partial")
  let block := Exporter.blockOf env c
  let record (axioms : List Name) := modify fun known => block.foldl (·.insert ·.name axioms) known
  record []
  let (_, _, named) := ((block.flatMap Exporter.termsOf).forM mentions).run ({}, {})
  let mut axioms := if c matches .axiomInfo _ then [n] else []
  for other in named do axioms := (← trace env other).foldl (·.insert ·) axioms
  record axioms
  return axioms

/-- Less than a build allows its kernel. What passes these would have passed there. -/
def buildLimits : Options :=
  maxRecDepth.set (maxHeartbeats.set {} (maxHeartbeats.defValue / 2)) (maxRecDepth.defValue * 7 / 8)

/-- The refusal if there is one, the nanoseconds, and the allocations that Lean counts as time. -/
abbrev Checked := Option (String × String) × Nat × Nat

def timed (env : Kernel.Environment) (block : List Constant) (limits : Options) : IO Checked := do
  let (start, beats) := (← IO.monoNanosNow, ← IO.getNumHeartbeats)
  let added ← IO.lazyPure fun _ => Replayer.add env block limits
  let refusal := if let .error why := added then some why else none
  return (refusal, (← IO.monoNanosNow) - start, (← IO.getNumHeartbeats) - beats)

abbrev Queue := Array (IO Checked × IO.Promise (Except IO.Error Checked))

/-- Takes the next check until none is left. Lean's own pool may start fewer threads than asked. -/
def work (queue : Queue) (next : IO.Ref Nat) : BaseIO Unit := do
  repeat
    let some (check, answer) := queue[← next.modifyGet fun i => (i, i + 1)]? | break
    answer.resolve (← check.toBaseIO)

/-- The kernel counts its steps for each thread, so a check within limits needs a new one. -/
def afresh (check : IO Checked) : IO Checked := do
  IO.ofExcept (← IO.wait (← IO.asTask check .dedicated))

/-- As `Replayer.run`, on top of the toolchain's modules `imports`. A block's mode is 0 where the
ledger holds it, 1 to check it, and 2 to check it within a build's limits. -/
unsafe def replay (tape : System.FilePath) (job : Json) : IO Unit := do
  let say (verdict : String) (rest : List (String × Json)) : IO Unit := do
    IO.println (Json.mkObj (("verdict", Json.str verdict) :: rest)).compress
    (← IO.getStdout).flush
    -- A check that rests on a refused declaration might never end.
    IO.Process.exit 0
  let modes ← field (Array Nat) job "modes"
  let reading ← IO.asTask do (Replayer.blocks.run (← IO.FS.readBinFile tape)).run' 0
  let library ← load (← namesIn job "imports")
  -- Threads that share a term would otherwise contend for its reference count.
  let blocks ← Runtime.markPersistent (← IO.ofExcept reading.get)
  let mut env := library.toKernelEnv
  let mut queue : Queue := #[]
  for block in blocks, mode in modes do
    let before ← Runtime.markPersistent env
    -- Only the kernel can derive recursors, and only it looks for a name that is taken.
    let added := match block, Replayer.declaration block with
      | [c], some decl =>
        if c.kind == "inductive" || (before.find? c.name).isSome then Replayer.add before block
        else (before.addDeclWithoutChecking decl).mapError Replayer.explain
      | _, _ => Replayer.add before block
    let check : IO Checked := match added, mode with
      | .error why, _ => pure (some why, 0, 0)
      | _, 0 => pure (none, 0, 0)
      | _, 1 => timed before block Replayer.unlimited
      | _, _ => afresh (timed before block buildLimits)
    queue := queue.push (check, ← IO.Promise.new)
    let .ok next := added | break
    env := next
  let next ← IO.mkRef 0
  for _ in [0:← field Nat job "threads"] do discard (BaseIO.asTask (work queue next) .dedicated)
  let axioms ← ((← namesIn job "library").mapM (trace library)).run' {}
  let mut costs := #[]
  for (_, answer) in queue do
    match ← IO.ofExcept (← IO.wait answer.result!) with
    | (some (verdict, why), _) => say verdict [("block", toJson costs.size), ("why", why)]
    | (none, cost) => costs := costs.push [cost.1, cost.2]
  let count := env.constants.foldStage2 (fun n _ _ => n + 1) 0
  if costs.size == blocks.size && blocks.all (·.all (Replayer.holds env))
      && count == blocks.foldl (· + ·.length) 0 then
    say "accepted" [("constants", toJson count), ("costs", toJson costs),
      ("axioms", toJson (axioms.map (·.map parts)))]
  say "rejected" [("why", "the kernel ends with other constants than the export lists")]

end Trellis.Speedups
