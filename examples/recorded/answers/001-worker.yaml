role: worker
answer:
  outcome: valid
  report: 'Stated the paper as six nodes: the Fibonacci definition, the addition lemma, two helpers
    from the proof of thm:gcd (neighbours are coprime; shifting an index), and both targets. Every
    LaTeX proof is complete and follows the paper''s route, so there is no deviation. The five Lean
    proofs remain sorry. The definition was evaluated for n up to 18 and agrees with the paper''s
    examples; ./tablet check takes the edit.'
  coverage:
  - target: thm:gcd
    nodes:
    - FibonacciGcd
  - target: thm:divides
    nodes:
    - FibonacciDivides
files:
  Tablet/Fibonacci.lean: |
    import Tablet.Preamble

    -- [TABLET NODE: Fibonacci]
    def Fibonacci (n : Nat) : Nat :=
    -- BODY
      match n with
      | 0 => 0
      | 1 => 1
      | k + 2 => Fibonacci k + Fibonacci (k + 1)
  Tablet/Fibonacci.tex: |
    \begin{definition}[Fibonacci numbers]\label{def:fibonacci}
    The \emph{Fibonacci numbers} $F_n$, for $n \in \N = \{0, 1, 2, \dots\}$, are given by $F_0 = 0$, $F_1 = 1$ and
    $F_{n+2} = F_n + F_{n+1}$ for all $n \in \N$.
    \end{definition}
  Tablet/FibonacciAddition.lean: |
    import Tablet.Fibonacci

    -- [TABLET NODE: FibonacciAddition]
    theorem FibonacciAddition (m n : Nat) :
        Fibonacci (m + n + 1) = Fibonacci m * Fibonacci n + Fibonacci (m + 1) * Fibonacci (n + 1) := by
    -- BODY
      sorry
  Tablet/FibonacciAddition.tex: |
    \begin{lemma}[Addition formula]\label{lem:addition}
    For all $m, n \in \N$ we have $F_{m+n+1} = F_m F_n + F_{m+1} F_{n+1}$, with $F$ as in \noderef{Fibonacci}.
    \end{lemma}
    \begin{proof}
    Induct on $n$, for all $m$ at once. For $n = 0$ both sides are $F_{m+1}$, since $F_0 = 0$ and $F_1 = 1$ by
    \noderef{Fibonacci}. Suppose that the claim holds for $n$ and all $m$, and let $m \in \N$. The claim for $m + 1$
    and $n$, with the recurrences $F_{m+2} = F_m + F_{m+1}$ and $F_{n+2} = F_n + F_{n+1}$ of \noderef{Fibonacci}, gives
    \begin{align*}
      F_{m+n+2} &= F_{m+1} F_n + F_{m+2} F_{n+1} = F_{m+1} F_n + (F_m + F_{m+1}) F_{n+1} \\
      &= F_m F_{n+1} + F_{m+1} (F_n + F_{n+1}) = F_m F_{n+1} + F_{m+1} F_{n+2},
    \end{align*}
    which is the claim for $m$ and $n + 1$.
    \end{proof}
  Tablet/FibonacciDivides.lean: |
    import Tablet.Fibonacci
    import Tablet.FibonacciGcd

    -- [TABLET NODE: FibonacciDivides]
    theorem FibonacciDivides (m n : Nat) (h : m ∣ n) : Fibonacci m ∣ Fibonacci n := by
    -- BODY
      sorry
  Tablet/FibonacciDivides.tex: |
    \begin{theorem}[Divisibility of Fibonacci numbers]\label{thm:divides}
    For all $m, n \in \N = \{0, 1, 2, \dots\}$, if $m$ divides $n$, then $F_m$ divides $F_n$, with $F$ as in
    \noderef{Fibonacci}.
    \end{theorem}
    \begin{proof}
    Since $m$ divides $n$, we have $\gcd(m, n) = m$; this holds also for $m = 0$, where $n = 0$. So by
    \noderef{FibonacciGcd}, $F_m = F_{\gcd(m, n)} = \gcd(F_m, F_n)$, which divides $F_n$.
    \end{proof}
  Tablet/FibonacciGcd.lean: |
    import Tablet.Fibonacci
    import Tablet.FibonacciGcdShift

    -- [TABLET NODE: FibonacciGcd]
    theorem FibonacciGcd (m n : Nat) :
        Nat.gcd (Fibonacci m) (Fibonacci n) = Fibonacci (Nat.gcd m n) := by
    -- BODY
      sorry
  Tablet/FibonacciGcd.tex: |
    \begin{theorem}[Greatest common divisor of Fibonacci numbers]\label{thm:gcd}
    For all $m, n \in \N = \{0, 1, 2, \dots\}$ we have $\gcd(F_m, F_n) = F_{\gcd(m, n)}$, with $F$ as in
    \noderef{Fibonacci} and the convention $\gcd(0, b) = b$.
    \end{theorem}
    \begin{proof}
    First we show that for all $m, r, q \in \N$,
    \[
      \gcd(F_m, F_{r+qm}) = \gcd(F_m, F_r). \tag{$*$}
    \]
    Induct on $q$. For $q = 0$ the two sides are the same. By \noderef{FibonacciGcdShift} for $m$ and $r + qm$ we have
    $\gcd(F_m, F_{r+(q+1)m}) = \gcd(F_m, F_{r+qm})$, which is $\gcd(F_m, F_r)$ by the induction hypothesis.

    Now we prove the theorem by strong induction on $m$, for all $n$ at once. If $m = 0$, then $F_0 = 0$ by
    \noderef{Fibonacci}, so the left side is $\gcd(0, F_n) = F_n$, and the right side is $F_{\gcd(0, n)} = F_n$.
    If $m > 0$, write $n = r + qm$ with $q, r \in \N$ and $r < m$. Then $\gcd(m, n) = \gcd(r, m)$, which is the step of
    Euclid's algorithm. By $(*)$, the symmetry of $\gcd$, and the induction hypothesis for $r < m$ with $m$ in the place of $n$,
    \[
      \gcd(F_m, F_n) = \gcd(F_m, F_r) = \gcd(F_r, F_m) = F_{\gcd(r, m)} = F_{\gcd(m, n)}.
    \]
    \end{proof}
  Tablet/FibonacciGcdShift.lean: |
    import Tablet.Fibonacci
    import Tablet.FibonacciAddition
    import Tablet.FibonacciNeighboursCoprime

    -- [TABLET NODE: FibonacciGcdShift]
    theorem FibonacciGcdShift (m n : Nat) :
        Nat.gcd (Fibonacci m) (Fibonacci (n + m)) = Nat.gcd (Fibonacci m) (Fibonacci n) := by
    -- BODY
      sorry
  Tablet/FibonacciGcdShift.tex: |
    \begin{helper}[Shifting an index]
    For all $m, n \in \N$ we have $\gcd(F_m, F_{n+m}) = \gcd(F_m, F_n)$, with $F$ as in \noderef{Fibonacci} and
    the convention $\gcd(0, b) = b$.
    \end{helper}
    \begin{proof}
    If $m = 0$, then $n + m = n$ and the two sides are the same. Otherwise write $m = k + 1$ with $k \in \N$.
    By \noderef{FibonacciAddition} for the indices $n$ and $k$,
    \[
      F_{n+m} = F_{n+k+1} = F_n F_k + F_{n+1} F_m.
    \]
    Adding a multiple of $a$ to $b$ does not change $\gcd(a, b)$, so $\gcd(F_m, F_{n+m}) = \gcd(F_m, F_n F_k)$.
    By \noderef{FibonacciNeighboursCoprime} for $k$ we have $\gcd(F_k, F_m) = 1$. Whenever $\gcd(c, a) = 1$ we have
    $\gcd(a, bc) = \gcd(a, b)$. Hence $\gcd(F_m, F_n F_k) = \gcd(F_m, F_n)$, and the claim follows.
    \end{proof}
  Tablet/FibonacciNeighboursCoprime.lean: |
    import Tablet.Fibonacci

    -- [TABLET NODE: FibonacciNeighboursCoprime]
    theorem FibonacciNeighboursCoprime (n : Nat) : Nat.gcd (Fibonacci n) (Fibonacci (n + 1)) = 1 := by
    -- BODY
      sorry
  Tablet/FibonacciNeighboursCoprime.tex: |
    \begin{helper}[Neighbouring Fibonacci numbers are coprime]
    For every $n \in \N$ we have $\gcd(F_n, F_{n+1}) = 1$, with $F$ as in \noderef{Fibonacci}.
    \end{helper}
    \begin{proof}
    Induct on $n$. By \noderef{Fibonacci}, $\gcd(F_0, F_1) = \gcd(0, 1) = 1$. Suppose that $\gcd(F_n, F_{n+1}) = 1$.
    By the recurrence of \noderef{Fibonacci}, the identity $\gcd(a, b + a) = \gcd(a, b)$ and the symmetry of $\gcd$,
    \[
      \gcd(F_{n+1}, F_{n+2}) = \gcd(F_{n+1}, F_n + F_{n+1}) = \gcd(F_{n+1}, F_n) = \gcd(F_n, F_{n+1}) = 1.
    \]
    \end{proof}
