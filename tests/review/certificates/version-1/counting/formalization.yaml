status:
  main_results:
    - {declaration: Main, paper_label: "thm:main"}
    - {declaration: Halving, paper_label: "def:halving"}
    - {declaration: Side, paper_label: "thm:side"}
