"""The panels for expression data: one gene's regulators, regulons, and a network for each group."""
