role: worker
subject: FibonacciDivides
answer:
  outcome: valid
  report: Restated FibonacciDivides with the converse, and added the closed helper FibonacciIncreasing.
  coverage: []
files:
  Tablet/FibonacciDivides.lean: |
    import Tablet.Fibonacci
    import Tablet.FibonacciGcd
    import Tablet.FibonacciIncreasing

    -- [TABLET NODE: FibonacciDivides]
    theorem FibonacciDivides (m n : Nat) :
        (m ∣ n → Fibonacci m ∣ Fibonacci n) ∧ (3 ≤ m → Fibonacci m ∣ Fibonacci n → m ∣ n) := by
    -- BODY
      sorry
  Tablet/FibonacciDivides.tex: |
    \begin{theorem}[Divisibility of Fibonacci numbers]\label{thm:divides}
    For all $m, n \in \N = \{0, 1, 2, \dots\}$, if $m$ divides $n$, then $F_m$ divides $F_n$, with $F$ as in
    \noderef{Fibonacci}. If $m \ge 3$, then the converse holds too.
    \end{theorem}
    \begin{proof}
    If $m$ divides $n$, we have $\gcd(m, n) = m$; this holds also for $m = 0$, where $n = 0$. So by
    \noderef{FibonacciGcd}, $F_m = F_{\gcd(m, n)} = \gcd(F_m, F_n)$, which divides $F_n$.

    Now let $m \ge 3$, and let $F_m$ divide $F_n$. Put $d = \gcd(m, n)$, so that $d \le m$. By
    \noderef{FibonacciGcd}, $F_d = \gcd(F_m, F_n) = F_m$. By \noderef{FibonacciIncreasing} for $k = m - 3$, this
    rules out $d < m$. So $m = d$, which divides $n$.
    \end{proof}
  Tablet/FibonacciIncreasing.lean: |
    import Tablet.Fibonacci

    -- [TABLET NODE: FibonacciIncreasing]
    theorem FibonacciIncreasing (k : Nat) :
        0 < Fibonacci (k + 2) ∧ ∀ d, d < k + 3 → Fibonacci d < Fibonacci (k + 3) := by
    -- BODY
      induction k with
      | zero => decide
      | succ k ih =>
        obtain ⟨positive, smaller⟩ := ih
        have step : Fibonacci (k + 1 + 3) = Fibonacci (k + 2) + Fibonacci (k + 3) := rfl
        refine ⟨Nat.zero_lt_of_lt (smaller 0 (by omega)), fun d below => ?_⟩
        by_cases is_last : d = k + 3
        · rw [is_last]
          omega
        · have := smaller d (by omega)
          omega
  Tablet/FibonacciIncreasing.tex: |
    \begin{helper}[Fibonacci numbers increase]
    For all $k \in \N$ we have $F_{k+2} > 0$, and $F_d < F_{k+3}$ for every $d \in \N$ with $d < k + 3$, with $F$ as in
    \noderef{Fibonacci}.
    \end{helper}
    \begin{proof}
    Induct on $k$. The first four Fibonacci numbers are $0, 1, 1, 2$, which settles $k = 0$. If the claim holds for $k$, then
    $F_{k+3} > F_0 = 0$, and $F_{k+4} = F_{k+2} + F_{k+3} > F_{k+3}$, which is at least $F_d$ for every $d \le k + 3$.
    \end{proof}
