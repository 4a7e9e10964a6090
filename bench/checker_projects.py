"""The Lake projects that `bench/checking.py` checks."""

import json
import subprocess
import sys
from pathlib import Path

from bench.make_chain import AXIOMS, LAKEFILE, write

_STRANDS = 10
_SMALL = "theorem goal (xs ys : List Nat) (a b : Nat) (h : a < b) :\n    {} := {}\n"
_SMALL_CLAIM = (
    "2 * a + 1 < 2 * b + 1 ∧ (xs ++ ys).reverse.length = ys.length + xs.length ∧\n"
    "    (a ∈ xs → a ∈ ys ++ xs ∧ max a b = b)"
)


def _config(folder: Path, name: str, theorem: str) -> str:
    config = {
        "challenge_module": f"Challenge.{name}",
        "solution_module": f"Tablet.{name}",
        "theorem_names": [theorem],
        "permitted_axioms": AXIOMS,
        "enable_nanoda": False,
    }
    write(folder / "lakefile.toml", LAKEFILE)
    write(folder / "lean-toolchain", "leanprover/lean4:v4.33.0\n")
    write(folder / "challenges" / f"{name}.json", json.dumps(config))
    return f"challenges/{name}.json"


def chain(folder: Path, *options: str) -> list[str]:
    """The configs, lowest first."""
    script = Path(__file__).with_name("make_chain.py")
    subprocess.run([sys.executable, script, folder, *options], check=True)
    return [f"challenges/{path.name}" for path in sorted(folder.glob("challenges/*.json"))]


def small_proof(folder: Path) -> str:
    write(folder / "Challenge/Small.lean", _SMALL.format(_SMALL_CLAIM, "sorry"))
    proof = "by\n  exact ⟨by omega, by simp, by grind⟩"
    write(folder / "Tablet/Small.lean", _SMALL.format(_SMALL_CLAIM, proof))
    return _config(folder, "Small", "goal")


def many_nodes(folder: Path, count: int) -> str:
    """Ten strands of lemmas, each proved by `omega` from the one below, and a top over them."""
    for i in range(count):
        below = i - _STRANDS
        header, use = (
            (f"import Tablet.N{below}\n", f"have := N{below} a b h; ") if below >= 0 else ("", "")
        )
        claim = f"(a b : Nat) (h : a < b) : 2 * a < 2 * b + {i}"
        write(folder / f"Tablet/N{i}.lean", f"{header}theorem N{i} {claim} := by\n  {use}omega\n")
    ends = range(count - _STRANDS, count)
    head = f"theorem Top (a b : Nat) (h : a < b) : 2 * a < 2 * b + {count} :="
    header = "".join(f"import Tablet.N{i}\n" for i in ends)
    uses = "".join(f"  have := N{i} a b h\n" for i in ends)
    write(folder / "Tablet/Top.lean", f"{header}{head} by\n{uses}  exact by omega\n")
    write(folder / "Challenge/Top.lean", f"{head} sorry\n")
    return _config(folder, "Top", "Top")


def edit_proof(file: Path, mark: int) -> None:
    """Gives the proof a term that it has not had before, so that no cache holds it."""
    lines = [line for line in file.read_text().splitlines() if "have edit" not in line]
    lines.insert(-1, f"  have edit : {mark} = {mark} := rfl")
    file.write_text("\n".join(lines) + "\n")
