"""Rows that follow one another in time, or that repeat a unit: the steps before and after any method."""
