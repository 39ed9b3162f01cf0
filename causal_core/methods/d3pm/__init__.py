"""D³PM: a diffusion model whose reverse step runs through a learned causal graph, X = f(XA) + Z.

| In the paper | Here |
|---|---|
| The forward process, posterior and loss (Eqs. 22-27, 33), and Algorithm 1 | `causal_core.diffusion` |
| The whole recipe of Appendix C | `published` |
| f, the denoiser g, their loss, and A, as the default has them | `mechanism`, `noise`, `model`, `adjacency` |

`training` runs the default from one of the `starts`, and `review` tells it which changes to A to try.
"""
