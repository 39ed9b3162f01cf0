"""Fit a model on a graph, draw rows from it, and intervene."""
