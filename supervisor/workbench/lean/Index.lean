/-
`lean --run Index.lean ROOT…` prints a line for each declaration of those libraries: its name, its
module, and the constants in its type. A root that is no module is passed over.
-/
import Lean

open Lean

def main (arguments : List String) : IO Unit := do
  initSearchPath ((← IO.getEnv "LEAN_SYSROOT").getD "")
  let roots ← (arguments.map String.toName).filterM fun root =>
    try (← findOLean root).pathExists catch _ => pure false
  let env ← importModules (roots.toArray.map ({ module := · })) {}
  let out ← IO.getStdout
  for module in env.header.moduleNames, data in env.header.moduleData do
    if !roots.contains module.getRoot then continue
    let place := s!"\t{module.toString false}\t"
    for constant in data.constants do
      if constant.name.isInternalDetail || constant.isUnsafe || constant matches .recInfo _ then
        continue
      let named := constant.type.getUsedConstants.toList.map (·.toString false)
      out.putStrLn (constant.name.toString ++ place ++ " ".intercalate named)
  out.flush
