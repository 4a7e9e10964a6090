version: "v0.3"

project:
  name: "Four theorems of elementary arithmetic"
  authors:
    - "The Trellis project"

sources:
  - title: "Four theorems of elementary arithmetic"
    authors:
      - "The Trellis project"

environment:
  lean_toolchain: "leanprover/lean4:v4.33.0"

status:
  scope: >-
    All four theorems of the paper, in core Lean without Mathlib. The irrationality of the square
    root of two is stated for natural numbers, as it is in the paper. A language model wrote the
    paper, the LaTeX of the nodes and the Lean.
  sorry_count: 0
  axioms: ["propext", "Classical.choice", "Quot.sound"]
  main_results:
    - declaration: "InfinitelyManyPrimes"
      file: "Tablet/InfinitelyManyPrimes.lean"
      paper_label: "thm:primes"
    - declaration: "PrimeFactorization"
      file: "Tablet/PrimeFactorization.lean"
      paper_label: "thm:factorization"
    - declaration: "SqrtTwoIrrational"
      file: "Tablet/SqrtTwoIrrational.lean"
      paper_label: "thm:sqrt-two"
    - declaration: "SumOfCubes"
      file: "Tablet/SumOfCubes.lean"
      paper_label: "thm:cubes"
