instance : Mul Bool := ⟨and⟩
