import Examiner.Running

unsafe def main (arguments : List String) : IO Unit := Examiner.run arguments.head!
