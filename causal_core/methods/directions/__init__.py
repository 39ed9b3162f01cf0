"""The shared step that says which way each edge runs, and how surely."""
