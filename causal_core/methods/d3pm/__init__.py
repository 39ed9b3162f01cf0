"""D³PM: a diffusion model whose reverse step runs through a learned causal graph, X = f(XA) + Z.

| In the paper | Here |
|---|---|
| The forward process, posterior and loss (Eqs. 22-27, 33), and Algorithm 1 | `causal_core.diffusion` |
| The whole recipe of Appendix C | `published` |
| The default's f, denoiser g, loss and A | `mechanism` and `joint`, `noise`, `model`, `adjacency` |

`training` runs the default: one of the `starts`, then rounds of `revision`, whose changes to A a `review` suggests.
"""
