role: worker
subject: FibonacciGcd
answer:
  outcome: valid
  report: Closed FibonacciGcd by one induction along Euclid's algorithm, and split its inner induction
    off as the new closed helper FibonacciGcdShiftMultiple. The LaTeX proof of FibonacciGcd now cites
    that helper. Each of the two has a single induction, as root asked. They rest on FibonacciGcdShift,
    which is still open.
  coverage: []
files:
  Tablet/FibonacciGcd.lean: |
    import Tablet.Fibonacci
    import Tablet.FibonacciGcdShiftMultiple

    -- [TABLET NODE: FibonacciGcd]
    theorem FibonacciGcd (m n : Nat) :
        Nat.gcd (Fibonacci m) (Fibonacci n) = Fibonacci (Nat.gcd m n) := by
    -- BODY
      -- Follow Euclid's algorithm, which goes from the pair (m, n) to (n % m, m) until m = 0.
      induction m, n using Nat.gcd.induction with
      | H0 n => rw [Fibonacci, Nat.gcd_zero_left, Nat.gcd_zero_left]
      | H1 m n _ ih =>
        calc Nat.gcd (Fibonacci m) (Fibonacci n)
          _ = Nat.gcd (Fibonacci m) (Fibonacci (n % m + n / m * m)) := by rw [Nat.mod_add_div']
          _ = Nat.gcd (Fibonacci m) (Fibonacci (n % m)) := FibonacciGcdShiftMultiple m (n % m) (n / m)
          _ = Nat.gcd (Fibonacci (n % m)) (Fibonacci m) := Nat.gcd_comm _ _
          _ = Fibonacci (Nat.gcd (n % m) m) := ih
          _ = Fibonacci (Nat.gcd m n) := by rw [Nat.gcd_rec m n]
  Tablet/FibonacciGcd.tex: |
    \begin{theorem}[Greatest common divisor of Fibonacci numbers]\label{thm:gcd}
    For all $m, n \in \N = \{0, 1, 2, \dots\}$ we have $\gcd(F_m, F_n) = F_{\gcd(m, n)}$, with $F$ as in
    \noderef{Fibonacci} and the convention $\gcd(0, b) = b$.
    \end{theorem}
    \begin{proof}
    We follow Euclid's algorithm, that is, we use strong induction on $m$, for all $n$ at once. If $m = 0$, then $F_0 = 0$ by
    \noderef{Fibonacci}, so the left side is $\gcd(0, F_n) = F_n$, and the right side is $F_{\gcd(0, n)} = F_n$.
    If $m > 0$, write $n = r + qm$ with $q, r \in \N$ and $r < m$. Then $\gcd(m, n) = \gcd(r, m)$, which is the step of
    Euclid's algorithm. By \noderef{FibonacciGcdShiftMultiple}, the symmetry of $\gcd$, and the induction hypothesis for
    $r < m$ with $m$ in the place of $n$,
    \[
      \gcd(F_m, F_n) = \gcd(F_m, F_r) = \gcd(F_r, F_m) = F_{\gcd(r, m)} = F_{\gcd(m, n)}.
    \]
    \end{proof}
  Tablet/FibonacciGcdShiftMultiple.lean: |
    import Tablet.Fibonacci
    import Tablet.FibonacciGcdShift

    -- [TABLET NODE: FibonacciGcdShiftMultiple]
    theorem FibonacciGcdShiftMultiple (m r q : Nat) :
        Nat.gcd (Fibonacci m) (Fibonacci (r + q * m)) = Nat.gcd (Fibonacci m) (Fibonacci r) := by
    -- BODY
      induction q with
      | zero => rw [Nat.zero_mul, Nat.add_zero]
      | succ q ih =>
        have index : r + (q + 1) * m = (r + q * m) + m := by
          rw [Nat.add_one_mul, Nat.add_assoc]
        rw [index, FibonacciGcdShift, ih]
  Tablet/FibonacciGcdShiftMultiple.tex: |
    \begin{helper}[Shifting an index by a multiple]
    For all $m, r, q \in \N$ we have $\gcd(F_m, F_{r+qm}) = \gcd(F_m, F_r)$, with $F$ as in \noderef{Fibonacci} and
    the convention $\gcd(0, b) = b$.
    \end{helper}
    \begin{proof}
    Induct on $q$. For $q = 0$ the two sides are the same. Suppose that the claim holds for $q$. Since
    $r + (q+1)m = (r + qm) + m$, \noderef{FibonacciGcdShift} for $m$ and $r + qm$ gives
    $\gcd(F_m, F_{r+(q+1)m}) = \gcd(F_m, F_{r+qm})$, which is $\gcd(F_m, F_r)$ by the induction hypothesis.
    \end{proof}
