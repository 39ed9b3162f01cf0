"""Ranking regulator → target pairs."""
