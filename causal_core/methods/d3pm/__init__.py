"""D³PM: a diffusion model whose reverse step runs through a learned causal graph."""
