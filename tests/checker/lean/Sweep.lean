/-
Gives the guards every inductive type of the modules that are named. Whatever those types mention is
added unchecked, so this costs far less than a replay.
-/
import Guards

open Lean Trellis

structure Swept where
  env : Kernel.Environment
  begun : NameHashSet := {}
  accepted : Nat := 0

partial def sweep (library : Kernel.Environment) (name : Name) : StateRefT Swept IO Unit := do
  if (← get).begun.contains name then return
  let some c := library.find? name | return
  let first := match c with
    | .inductInfo c => c.all.head!
    | .recInfo c => c.all.head!
    | _ => name
  if let .ctorInfo c := c then return ← sweep library c.induct
  if first != name then return ← sweep library first
  let block := (Guards.derived library name).getD [c]
  modify fun s => { s with begun := block.foldl (·.insert ·.name) s.begun }
  for c in block do c.getUsedConstantsAsSet.toList.forM (sweep library)
  let constructor (name : Name) : Constructor := ⟨name, (library.find? name).get!.type⟩
  let decl ← match c with
    | .inductInfo first =>
      let types := block.filterMap fun
        | .inductInfo t => some ⟨t.name, t.type, t.ctors.map constructor⟩
        | _ => none
      pure (Declaration.inductDecl c.levelParams first.numParams types false)
    | .defnInfo c => pure (.defnDecl c)
    | .thmInfo c => pure (.thmDecl c)
    | .quotInfo _ => sweep library ``Eq; pure .quotDecl
    | _ => pure (.axiomDecl { c.toConstantVal with isUnsafe := false })
  let before := (← get).env
  if (before.find? name).isSome then return
  let limits := maxRecDepth.set (maxHeartbeats.set {} 0) 0
  let .ok after := before.addDeclWithoutChecking decl | throw (IO.userError s!"{name} cannot be added")
  if let .error why := Guards.check limits before after decl then
    throw (IO.userError s!"{name} is refused: {← (why.toMessageData {}).toString}")
  modify fun s => { s with env := after, accepted := s.accepted + c.isInductive.toNat }

def main (modules : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  let library := (← importModules (modules.toArray.map ({ module := ·.toName })) {}).toKernelEnv
  let types := library.constants.fold (init := #[]) fun all name c =>
    if c.isInductive && !c.isUnsafe then all.push name else all
  let (_, swept) ← (types.forM (sweep library)).run { env := (← mkEmptyEnvironment).toKernelEnv }
  IO.println swept.accepted
