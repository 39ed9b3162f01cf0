"""One-dimensional diffusion, batched across variables. Tensors are laid out as variables × rows."""
