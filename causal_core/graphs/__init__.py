"""Graphs, their equivalence classes, prior knowledge and layout."""
