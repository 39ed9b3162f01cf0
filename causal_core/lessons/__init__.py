"""Guided lessons, each a text file with a scenario, and the challenge."""
