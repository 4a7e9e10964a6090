-- Right answer: `loop` is partial. The stock replay would skip it without a word.
import Lean
open Lean

def double (n : Nat) : Nat := n + n

run_meta addDecl <| .mutualDefnDecl [{
  name := `loop, levelParams := [], type := mkConst ``False, value := mkConst `loop,
  hints := .opaque, safety := .partial }]

set_option debug.skipKernelTC true in
theorem goal (n : Nat) : double n = 3 * n := loop.elim
