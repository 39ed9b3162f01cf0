"""The formats of expression data."""
