"""Rank regulator → target pairs, for data with many genes, few samples and feedback loops."""
