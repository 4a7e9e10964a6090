/-
What `checker/speedups/` asks of these programs, as JSON. A name is the list of its parts.
-/
import Exporter

open Lean

namespace Trellis

def fail (why : String) : IO α := throw (IO.userError why)

def field (α) [FromJson α] (job : Json) (key : String) : IO α :=
  IO.ofExcept (job.getObjValAs? α key)

def namesIn (job : Json) (key : String) : IO (Array Name) := do
  (← field (Array (Array Json)) job key).mapM fun name => name.foldlM (init := .anonymous) fun
    | pre, .str s => pure (pre.str s)
    | pre, number => pre.num <$> IO.ofExcept number.getNat?

def namesJson (names : Array Name) : Json := toJson (names.map Exporter.parts)

end Trellis
