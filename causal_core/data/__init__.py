"""Data sets: column types, what cells mean, and preparation."""
