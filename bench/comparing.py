"""How comparing two versions of a paper grows with its size: `python -m bench.comparing`.

Every definition changes, and each theorem rests on one. Each time is the processor's for a whole
`trellis paper --since --json`, without starting Python, and is the best of three.
"""

import argparse
import io
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

from trellis_web.cli import main as trellis

_MOST_TIMES = 12
_THEOREM = r"\begin{theorem}\label{t:THIS}Every THIS set has $CLAIM$ points.\end{theorem}"
_PROOF = r"\begin{proof}A THIS set has VALUE points.\end{proof}"
_DEFINITION = r"\begin{definition}\label{d:THIS}%s\end{definition}"
SHAPES = {
    "terms": _DEFINITION % r"A set is \emph{THIS} if it has VALUE points." + _THEOREM,
    "chain": _DEFINITION % r"A set is \emph{THIS} if it is LAST, as in \ref{d:LAST}, for VALUE."
    + _THEOREM,
    "one symbol": _DEFINITION % r"Put $f_{THIS} = VALUE$." + _THEOREM.replace("CLAIM", "f_{THIS}"),
    "no names": _DEFINITION % "Sets like THIS have VALUE points." + _THEOREM,
    "prose": r"We call a set \emph{THIS} if it has VALUE points. " + _THEOREM,
    "conventions": "Throughout, a THIS set has VALUE points. " + _THEOREM,
    "macros": r"\newcommand{\THIS}{VALUE}" + _THEOREM.replace("CLAIM", r"\THIS"),
    "proofs": _THEOREM + _PROOF,
}


def paper(shape: str, size: int, value: int) -> str:
    def name(number: int) -> str:
        return "q" + "".join("bcfhjkmnpv"[int(digit)] for digit in str(number))

    block = SHAPES[shape].replace("VALUE", str(value)).replace("CLAIM", "n")
    body = (block.replace("THIS", name(n + 1)).replace("LAST", name(n)) for n in range(size))
    return "\n".join([r"\documentclass{article}\begin{document}", *body, r"\end{document}"])


def _seconds(folder: Path, shape: str, size: int) -> float:
    for value, name in enumerate(("old.tex", "new.tex"), 1):
        (folder / name).write_text(paper(shape, size, value))
    times = []
    for _ in range(3):
        start = time.process_time()
        with redirect_stdout(io.StringIO()):
            status = trellis(["paper", f"{folder}/new.tex", f"--since={folder}/old.tex", "--json"])
        assert status == 0
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=200, help="definitions in the smaller paper")
    parser.add_argument("--shape", choices=SHAPES, nargs="+", default=list(SHAPES))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for shape in args.shape:
            small, large = (_seconds(Path(folder), shape, n) for n in (args.size, args.size * 10))
            verdict = "within" if large <= small * _MOST_TIMES else "MISSES"
            print(f"{shape:12}{small:6.2f} s{large:7.2f} s{large / small:6.1f} times", end=" ")
            print(f" {verdict} {_MOST_TIMES}", flush=True)


if __name__ == "__main__":
    main()
