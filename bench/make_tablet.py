"""Write a synthetic tablet, for benchmarks of the reader and the viewer.

At the default size it matches the largest public tablet: 1,500 nodes, 7,000 edges and 530,000
lines of Lean, with 35 formulas a node. The text is nonsense, and does not build.
"""

import argparse
from pathlib import Path
from random import Random

from bench.synthetic.latex import latex_sides
from bench.synthetic.lean import lean_sides
from bench.synthetic.plan import MIN_NODES, plan
from bench.synthetic.project import project_files


def make_tablet(folder: Path, nodes: int = 1500, seed: int = 0) -> None:
    """Fill a new or empty folder. The same size and seed give the same bytes."""
    if nodes < MIN_NODES:
        raise ValueError(f"A synthetic tablet needs at least {MIN_NODES} nodes.")
    if folder.exists() and any(folder.iterdir()):
        raise FileExistsError(f"{folder} is not empty. Name a new or empty folder.")

    def write(path: str, text: str) -> None:
        (folder / path).write_bytes(text.encode())

    for name in ("Tablet", "paper"):
        (folder / name).mkdir(parents=True)
    rng = Random(seed)
    planned = plan(nodes, rng)
    for node, text in zip(planned, lean_sides(planned, rng), strict=True):
        write(f"Tablet/{node.name}.lean", text)
    sides = dict(zip(planned, latex_sides(planned, rng), strict=True))
    for node, side in sides.items():
        write(f"Tablet/{node.name}.tex", side.text)
    for path, text in project_files(sides).items():
        write(path, text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.make_tablet", description=__doc__)
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    parser.add_argument("--nodes", type=int, default=1500, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    args = parser.parse_args()
    try:
        make_tablet(args.folder, args.nodes, args.seed)
    except (ValueError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
